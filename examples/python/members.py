"""Sends calls to a daemon, or to whichever member of a cluster can serve them."""

import time
from collections.abc import Callable
from typing import TypeVar

import grpc

from orrery.v1.world_pb2_grpc import WorldServiceStub

T = TypeVar("T")

# A daemon may come back at another address, and by default DNS is asked at most every 30 s.
CHANNEL_OPTIONS = [
    ("grpc.dns_min_time_between_resolutions_ms", 500),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.keepalive_time_ms", 10_000),
]
RETRIED = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)


class Members:
    def __init__(self, targets: str) -> None:
        self.targets = [target.strip() for target in targets.split(",")]
        self.in_cluster = len(self.targets) > 1
        self._connect(self.targets[0])

    @property
    def timeout(self) -> float:
        """For one attempt. It is short in a cluster, to get past a frozen member."""
        return 1 if self.in_cluster else 30

    def persist(self, attempt: Callable[[WorldServiceStub], T]) -> T:
        """In a cluster, repeats `attempt` for up to 30 s, so a write needs a request id."""
        deadline = None
        while True:
            try:
                return attempt(self.stub)
            except grpc.RpcError as error:
                leader = dict(error.trailing_metadata() or ()).get("orrery-leader")
                self.in_cluster |= leader is not None
                deadline = deadline or time.monotonic() + 30
                if (
                    not self.in_cluster
                    or error.code() not in RETRIED
                    or time.monotonic() > deadline
                ):
                    raise
            time.sleep(0.02)
            self.targets.append(self.targets.pop(0))
            self._channel.close()
            self._connect(f"dns:///{leader!s}" if leader else self.targets[0])

    def _connect(self, target: str) -> None:
        self._channel = grpc.insecure_channel(target, CHANNEL_OPTIONS)
        self.stub = WorldServiceStub(self._channel)
