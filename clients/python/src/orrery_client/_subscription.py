"""Keeps a stream open through lost connections, and reads it on a thread of its own."""

import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from ._errors import DeadlineExceeded, Error
from ._members import Member
from ._protocol import Effect, Message, Method
from ._schema import Catalog, Catalogs
from ._transport import FAILURES, Retries, Transport


@dataclass(frozen=True)
class Batch:
    """Some partial responses, and the one that completes them."""

    responses: list[Message]
    catalog: Catalog
    #: What its call was started with, and whether it is that call's first.
    request: Any
    is_first: bool


class Subscription:
    """`request` is given the last complete response, if any, and gives the next call's request."""

    def __init__(
        self,
        transport: Transport,
        catalogs: Catalogs,
        method: Method,
        timeout: float,
        request: Callable[[Message | None], AbstractContextManager[Any]],
    ) -> None:
        self._transport = transport
        self._catalogs = catalogs
        self._method = method
        self._timeout = timeout
        self._request = request
        self._changed = threading.Condition()
        # Holding one batch at most lets the daemon notice a slow reader.
        self._batch: Batch | None = None
        self._error: Exception | None = None
        self._closed = False
        self._call: Any = None
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def closed(self) -> bool:
        return self._closed or self._transport.closed.is_set()

    def take(self, deadline: float | None) -> Batch | None:
        """Returns None at the deadline, and once the stream has been closed."""
        timeout = None if deadline is None else deadline - time.monotonic()
        with self._changed:
            self._changed.wait_for(lambda: self._batch or self._error or self.closed, timeout)
            if self.closed:
                return None
            batch, self._batch = self._batch, None
            self._changed.notify_all()
            if batch is None and self._error:
                raise self._error
            return batch

    def take_first(self) -> Batch:
        try:
            batch = self.take(deadline_after(self._timeout))
            self._transport.require_open()
            if batch is None:
                raise DeadlineExceeded(f"the stream did not start within {self._timeout} s")
        except BaseException:
            self.close()
            raise
        return batch

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            call = self._call
        if call:
            call.cancel()

    def _run(self) -> None:
        try:
            self._follow()
        except Exception as error:
            self._error = error
        with self._changed:
            self._changed.notify_all()

    def _follow(self) -> None:
        retries = Retries(self._transport, Effect.READ, self._timeout)
        last: Message | None = None
        source: Member | None = None
        while not self.closed:
            # Only the member that sent a stamp is sure to have the history after it.
            member = retries.choose(preferred=source)
            before = last
            try:
                with (
                    self._request(last) as request,
                    self._transport.attempt(member, self._method, request, None) as call,
                ):
                    self._call = call
                    responses = []
                    for response in () if self.closed else call:
                        responses.append(response)
                        if not response.partial:
                            catalog = self._catalogs.of(response)
                            self._put(Batch(responses, catalog, request, last is before))
                            responses, last, source = [], response, member
                raise Error("the daemon ended the stream")
            except FAILURES as failure:
                if self.closed:
                    return
                if last is not before:
                    retries = Retries(self._transport, Effect.READ, self._timeout)
                retries.on_failure(member, failure)

    def _put(self, batch: Batch) -> None:
        with self._changed:
            # Closing the whole connection does not notify, hence the timeout.
            while self._batch and not self.closed:
                self._changed.wait(1)
            self._batch = batch
            self._changed.notify_all()


def deadline_after(timeout: float | None) -> float | None:
    return None if timeout is None else time.monotonic() + min(timeout, 1e9)
