"""Follows what happens in a world."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, Self

from ._errors import Error, Gap
from ._protocol import Message, method_named
from ._rows import Place
from ._schema import Catalog, Catalogs, enum_name
from ._stamp import Stamp, stamp_of
from ._subscription import Batch, Subscription, deadline_after
from ._transport import Transport


@dataclass(frozen=True, slots=True)
class Notification:
    """One thing that happened. What does not apply to its kind is None."""

    #: One of "spawned", "added", "removed", "despawned" and "event".
    kind: str
    tick: int
    type: str | None
    entity: int | None
    #: A relation's target.
    target: int | None
    #: The value just after an add, or just before a removal, or an event's.
    value: dict[str, Any] | None
    #: Why it was removed: "removed", "despawned" or "target_despawned".
    cause: str | None
    #: The fields that are None in `value` because they were too large to send.
    omitted: tuple[str, ...]


def _decode(catalog: Catalog, rows: Message, with_values: bool) -> Iterator[Notification]:
    kind = enum_name(rows, "kind", "KIND_")
    cause = enum_name(rows, "cause", "CAUSE_") if kind == "removed" else None
    nothing = [None] * rows.rows
    values: list[Any] = nothing
    if kind == "event" or (with_values and rows.type):
        values = [{} for _ in nothing]
    for column in rows.columns:
        Place(catalog, column.field).write(values, column)
    for field in rows.omitted:
        Place(catalog, field).forget(values[0])
    tick, name, omitted = rows.tick, rows.type or None, tuple(rows.omitted)
    for row in zip(rows.entities or nothing, rows.targets or nothing, values, strict=True):
        yield Notification(kind, tick, name, *row, cause, omitted)


@contextmanager
def _reporting_gaps() -> Iterator[None]:
    try:
        yield
    except Error as error:
        if error.code != Gap.code:
            raise
        raise Gap(f"notifications were missed: {error}") from None


class Observer:
    """Gives each notification once and in order, or raises `Gap`. See `World.observe`."""

    #: All notifications up to here have been handed out, so a new observer can start `after` it.
    #: It is None until the caller has had all that `existing` reports.
    stamp: Stamp | None

    def __init__(
        self, transport: Transport, catalogs: Catalogs, request: Message, timeout: float
    ) -> None:
        def resume(last: Message | None) -> nullcontext[Message]:
            if last is not None:
                # This also clears `include_existing`, which is in the same oneof.
                request.after.ParseFromString(last.stamp.SerializeToString())
            return nullcontext(request)

        self._with_values = request.include_values
        self._pending: deque[Notification] = deque()
        self.stamp = None
        method = method_named("Observe")
        self._subscription = Subscription(transport, catalogs, method, timeout, resume)
        with _reporting_gaps():
            self._accept(self._subscription.take_first())

    def poll(self, timeout: float | None = None) -> list[Notification]:
        """Waits for notifications, and returns all up to the new `stamp`, or none at a timeout."""
        self._wait(timeout)
        notifications = list(self._pending)
        self._pending.clear()
        self.stamp = self._pending_stamp
        return notifications

    def close(self) -> None:
        """Ends the stream, and any loop over it. Any thread may call this."""
        self._subscription.close()

    def _accept(self, batch: Batch) -> None:
        for response in batch.responses:
            for rows in response.notifications:
                self._pending.extend(_decode(batch.catalog, rows, self._with_values))
        self._pending_stamp = stamp_of(batch.responses[-1])
        if not self._pending:
            self.stamp = self._pending_stamp

    def _wait(self, timeout: float | None) -> None:
        deadline = deadline_after(timeout)
        with _reporting_gaps():
            while not self._pending and (batch := self._subscription.take(deadline)):
                self._accept(batch)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Notification:
        if not self._pending:
            self._wait(None)
        if not self._pending:
            raise StopIteration
        if len(self._pending) == 1:
            self.stamp = self._pending_stamp
        return self._pending.popleft()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
