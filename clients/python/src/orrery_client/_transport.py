"""Sends calls, and sends them again where that is safe."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import grpc

from ._credentials import Credentials
from ._errors import Error, InvalidArgument, error_for
from ._members import Member, Members
from ._protocol import Effect, Message, Method

T = TypeVar("T")

_PAUSE_SECONDS = 0.02
_WATCHDOG_SECONDS = 0.5
# A daemon keeps a request id for 300 s by default, and would apply a later repeat anew.
_REPEAT_SECONDS = 240
# The daemon gives these only after it has found that the request id is not in use.
_REFUSALS = {"INVALID_ARGUMENT", "NOT_FOUND", "ALREADY_EXISTS", "ABORTED"}

#: What gRPC raises for a call that did not succeed.
FAILURES = (grpc.RpcError, grpc.FutureCancelledError)


class Transport:
    def __init__(self, addresses: list[str], credentials: Credentials) -> None:
        self.members = Members(addresses, credentials)
        self.closed = threading.Event()
        self._metadata = credentials.metadata
        self._lock = threading.Lock()
        self._calls: dict[Any, tuple[Member, float]] = {}
        self._watchdog: threading.Thread | None = None

    def unary(self, method: Method, request: Message, timeout: float) -> Message:
        return self.run(method, request, timeout, lambda call: call.result())

    def run(self, method: Method, request: Message, timeout: float, read: Callable[[Any], T]) -> T:
        """Returns what `read` makes of the first attempt that succeeds."""
        retries = Retries(self, method.effect, timeout)
        while True:
            member = retries.choose()
            try:
                with self.attempt(member, method, request, retries.seconds_left) as call:
                    result = read(call)
            except FAILURES as failure:
                retries.on_failure(member, failure)
            else:
                self.members.on_answer(member, wrote=method.effect != Effect.READ)
                return result

    @contextmanager
    def attempt(
        self, member: Member, method: Method, request: Any, timeout: float | None
    ) -> Iterator[Any]:
        """Starts a call. For a method that takes many requests, `request` is an iterator."""
        codec = (method.path, method.request.SerializeToString, method.response.FromString)
        if isinstance(request, Iterator):
            start = member.channel.stream_stream(*codec)
        elif method.streams:
            start = member.channel.unary_stream(*codec)
        else:
            start = member.channel.unary_unary(*codec).future
        with self._lock:
            self.require_open()
            call = start(request, timeout=timeout, metadata=self._metadata)
            self._calls[call] = (member, time.monotonic())
            if self.members.in_cluster and not self._watchdog:
                self._watchdog = threading.Thread(target=self._leave_frozen_members, daemon=True)
                self._watchdog.start()
        try:
            yield call
        finally:
            call.cancel()
            with self._lock:
                del self._calls[call]

    def _leave_frozen_members(self) -> None:
        while not self.closed.wait(_WATCHDOG_SECONDS):
            with self._lock:
                calls = dict(self._calls)
            long_ago = time.monotonic() - _WATCHDOG_SECONDS
            for member in {member for member, started in calls.values() if started < long_ago}:
                if self.members.is_silent(member):
                    for call in [call for call in calls if calls[call][0] is member]:
                        call.cancel()

    def require_open(self) -> None:
        if self.closed.is_set():
            raise error_for("CANCELLED", "the connection has been closed")

    def close(self) -> None:
        with self._lock:
            self.closed.set()
            calls, watchdog = list(self._calls), self._watchdog
        for call in calls:
            call.cancel()
        if watchdog:
            watchdog.join()
        self.members.close()


def _explain(failure: Any) -> tuple[str, str, str | None]:
    """Returns a failure's code and message, and the leader that it names."""
    if isinstance(failure, grpc.FutureCancelledError) or failure.code().name == "CANCELLED":
        return "UNAVAILABLE", "the daemon has stopped answering", None
    trailers = dict(failure.trailing_metadata() or ())
    return failure.code().name, failure.details() or "", trailers.get("orrery-leader")


class Retries:
    """Decides where each attempt at one call goes, and when to give up."""

    def __init__(self, transport: Transport, effect: Effect, timeout: float) -> None:
        self._transport = transport
        self._members = transport.members
        self._effect = effect
        self._started = time.monotonic()
        self._deadline = self._started + timeout
        self._problem = "no daemon that can serve the call answers"
        self._maybe_applied = False
        self._last_chance = False
        self._failures = 0

    @property
    def seconds_left(self) -> float:
        # gRPC takes a longer timeout for one that has passed.
        return min(self._deadline - time.monotonic(), 1e9)

    def choose(self, preferred: Member | None = None) -> Member:
        while True:
            if self._transport.closed.is_set():
                raise self._error("CANCELLED", "the connection has been closed")
            member = self._members.choose(
                reads=self._effect == Effect.READ,
                probed=self._effect == Effect.UNREPEATABLE,
                preferred=preferred,
            )
            if member and self._failures == 0:
                return member
            too_late = self._maybe_applied and time.monotonic() - self._started > _REPEAT_SECONDS
            if too_late or self.seconds_left <= _PAUSE_SECONDS:
                raise self._error("UNAVAILABLE", self._problem)
            if member:
                return member
            self._transport.closed.wait(_PAUSE_SECONDS)

    def on_failure(self, member: Member, failure: Exception) -> None:
        """Raises, unless the call should be sent again."""
        code, message, leader = _explain(failure)
        if code not in ("UNAVAILABLE", "DEADLINE_EXCEEDED"):
            self._maybe_applied &= code not in _REFUSALS
            raise self._error(code, message) from None
        self._members.on_failure(member)
        if code == "DEADLINE_EXCEEDED" and self._last_chance:
            # The attempt had too little time to say anything, unlike the one before it.
            self._maybe_applied |= self._effect != Effect.READ
            raise self._error("UNAVAILABLE", self._problem) from None
        self._failures += 1
        self._last_chance = self.seconds_left < 1
        self._problem = f"{member.address}: {message}"
        if leader is None and code == "UNAVAILABLE":
            member.reconnect()
        if leader is not None:
            self._follow(leader)
        elif self._effect != Effect.READ and not message.endswith("This call was not applied"):
            self._maybe_applied = True
        unsafe = self._maybe_applied and self._effect == Effect.UNREPEATABLE
        if unsafe or code == "DEADLINE_EXCEEDED":
            raise self._error(code, self._problem) from None
        # The pause grows with the outage, so that a long one costs little.
        waited = time.monotonic() - self._started
        self._transport.closed.wait(min(max(_PAUSE_SECONDS, waited / 20), 0.25))

    def _follow(self, leader: str) -> None:
        try:
            self._members.learn(leader)
        except InvalidArgument as refusal:
            # The user's list may have the leader under another address.
            self._problem += f"; {refusal}"

    def _error(self, code: str, message: str) -> Error:
        if self._maybe_applied and "may have been applied" not in message:
            message += "; the call may have been applied"
        error = error_for(code, message)
        error.maybe_applied = self._maybe_applied
        return error
