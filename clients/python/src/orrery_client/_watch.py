"""Keeps a copy of a part of a world."""

import queue
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self, SupportsIndex

from ._copy import Copy
from ._errors import DeadlineExceeded, InvalidArgument, error_for
from ._protocol import Message, method_named
from ._schema import Catalogs
from ._selector import to_id
from ._stamp import Stamp, stamp_of
from ._subscription import Batch, Subscription, deadline_after
from ._transport import Transport


@dataclass(frozen=True)
class Region:
    """A circle or a sphere, around either a `center` or an entity to `follow`."""

    #: Two or three float fields, such as "Transform.position.x".
    axes: Sequence[str]
    radius: float
    center: Sequence[float] = ()
    follow: SupportsIndex = 0
    #: Keeps only so many of the nearest entities. 0 keeps all.
    nearest: int = 0


def encode_region(region: Region) -> dict[str, Any]:
    return {**vars(region), "follow": to_id(region.follow)}


@dataclass(frozen=True)
class Frame:
    """The ids of the entities that changed in a view."""

    stamp: Stamp
    entered: set[int]
    updated: set[int]
    left: set[int]
    #: Whether the copy was made afresh, after a lost connection. All that it held have then left,
    #: and all that it holds have entered, since an id may now be that of another entity.
    reset: bool


class _Requests:
    """Sends a view on each new call, and after it the requests for a fresh frame."""

    def __init__(self, first: Message) -> None:
        self._first = first
        self._lock = threading.Lock()
        self._queue: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._call: Iterator[Message] = iter(())
        self._count = 1

    @contextmanager
    def start(self, _: Message | None) -> Iterator[Iterator[Message]]:
        requests: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        with self._lock:
            self._queue = requests
            self._call = call = iter(requests.get, None)
            self._count = 1
            requests.put(self._first)
        try:
            yield call
        finally:
            requests.put(None)

    def ask_for_frame(self) -> tuple[Iterator[Message], int]:
        """Returns the call that was asked, and the `requests_applied` of that frame."""
        with self._lock:
            self._queue.put(type(self._first)())
            self._count += 1
            return self._call, self._count


class View:
    """A copy that equals the world at `stamp`. See `World.watch`.

    It changes, in place, only within `poll`, `sync` and a loop over its frames.
    """

    stamp: Stamp

    def __init__(
        self, transport: Transport, catalogs: Catalogs, request: Message, timeout: float
    ) -> None:
        view = request.set[0]
        self._copy = Copy([*view.fields, *view.relations, *view.resources])
        #: Each entity's values by its id, in the form that `World.get` gives.
        self.entities = self._copy.entities
        #: Each resource's value by its name.
        self.resources = self._copy.resources
        self._timeout = timeout
        self._requests = _Requests(request)
        self._dropped: set[int] | None = None
        self._error: InvalidArgument | None = None
        method = method_named("Watch")
        self._subscription = Subscription(
            transport, catalogs, method, timeout, self._requests.start
        )
        self._apply(self._subscription.take_first())
        self._end_frame()

    def poll(self, timeout: float | None = None) -> Frame | None:
        """Waits for the next frame and applies it. Returns None at a timeout."""
        batch = self._take(deadline_after(timeout))
        if batch is None:
            return None
        self._apply(batch)
        return self._end_frame()

    def sync(self) -> Frame:
        """Brings the copy up to the present, and returns all that changed as one frame."""
        deadline = deadline_after(self._timeout)
        call, wanted = self._requests.ask_for_frame()
        while batch := self._take(deadline):
            self._apply(batch)
            if batch.request is call and batch.responses[-1].requests_applied >= wanted:
                return self._end_frame()
            if batch.request is not call and batch.is_first:
                # The request went to a call that was lost.
                call, wanted = self._requests.ask_for_frame()
        if self._subscription.closed:
            raise error_for("CANCELLED", "the view has been closed")
        raise DeadlineExceeded(f"the view did not catch up within {self._timeout} s")

    def close(self) -> None:
        """Ends the stream, and any loop over it. Any thread may call this."""
        self._subscription.close()

    def _take(self, deadline: float | None) -> Batch | None:
        if self._error:
            raise self._error
        return self._subscription.take(deadline)

    def _apply(self, batch: Batch) -> None:
        deltas = [delta for response in batch.responses for delta in response.deltas]
        for message in filter(None, (delta.error for delta in deltas)):
            self.close()
            self._error = InvalidArgument(message)
            raise self._error
        if batch.is_first:
            self._reset()
        for delta in deltas:
            self._copy.apply(batch.catalog, delta)
        self.stamp = stamp_of(batch.responses[-1])

    def _reset(self) -> None:
        touched = self._copy.touched
        if self._dropped is None:
            self._dropped = {one for one in [*self.entities, *touched] if touched.get(one, True)}
        self.entities.clear()
        self.resources.clear()
        touched.clear()

    def _end_frame(self) -> Frame:
        frame = Frame(self.stamp, set(), set(), self._dropped or set(), self._dropped is not None)
        for entity, was_held in self._copy.touched.items():
            if entity in self.entities:
                (frame.updated if was_held else frame.entered).add(entity)
            elif was_held:
                frame.left.add(entity)
        self._copy.touched.clear()
        self._dropped = None
        return frame

    def __iter__(self) -> Iterator[Frame]:
        return iter(self.poll, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
