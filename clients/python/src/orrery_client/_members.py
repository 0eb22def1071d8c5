"""Holds the connections to a daemon or to a cluster's members, and finds the leader."""

import queue
import re
import threading
import time
from typing import Any

import grpc

from ._credentials import Credentials, is_loopback
from ._errors import InvalidArgument

_PROBE_SECONDS = 1.0
_CHANNEL_RENEWAL_SECONDS = 0.5
_MAX_LEARNED = 8
# A HealthCheckRequest for the service "leader", and the response SERVING.
_CHECK_LEADER = b"\n\x06leader"
_SERVING = b"\x08\x01"


class Member:
    def __init__(
        self, address: str, credentials: Credentials, *, in_cluster: bool, learned: bool = False
    ) -> None:
        self.address = address
        self.learned = learned
        self._tls = credentials.tls
        self._options: list[tuple[str, Any]] = [
            ("grpc.use_local_subchannel_pool", 1),
            ("grpc.enable_http_proxy", 0),
            # Without pings, an idle stream would wait for ever on an unreachable daemon.
            ("grpc.keepalive_time_ms", 15_000),
            ("grpc.http2.max_pings_without_data", 0),
            # A daemon may come back at another address. By default gRPC asks DNS at most every
            # 30 s, and waits up to 2 minutes between attempts to connect.
            ("grpc.dns_min_time_between_resolutions_ms", 500),
            ("grpc.initial_reconnect_backoff_ms", 100),
            ("grpc.max_reconnect_backoff_ms", 100 if in_cluster else 2000),
        ]
        # That name is about the addresses that the user gave.
        if credentials.tls_server_name and not learned:
            self._options.append(("grpc.ssl_target_name_override", credentials.tls_server_name))
        self._open()

    def _open(self) -> None:
        self._opened = time.monotonic()
        target = f"dns:///{self.address}" if self.learned else self.address
        # Probes have their own connection, so that they never queue behind a large call.
        self.channel, self._probe_channel = (
            grpc.secure_channel(target, self._tls, self._options)
            if self._tls
            else grpc.insecure_channel(target, self._options)
            for _ in range(2)
        )

    def probe(self, timeout: float) -> Any:
        check = self._probe_channel.unary_unary("/grpc.health.v1.Health/Check")
        return check.future(_CHECK_LEADER, timeout=timeout)

    def reconnect(self) -> None:
        """Opens new channels, which try at once. Calls on the old ones go on.

        A failed channel backs off from a name that does not resolve, and in older versions of gRPC
        takes up to 5 s to notice that its daemon is back.
        """
        if time.monotonic() - self._opened > _CHANNEL_RENEWAL_SECONDS:
            self._open()

    def close(self) -> None:
        self.channel.close()
        self._probe_channel.close()


def _probe(members: list[Member], *, until_leader: bool) -> dict[Member, bool]:
    """Returns the members that answer in time, and whether each of them leads."""
    ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
    probes = {member.probe(_PROBE_SECONDS): member for member in members}
    for probe in probes:
        probe.add_done_callback(ended.put)
    answers = {}
    for _ in members:
        probe = ended.get()
        member = probes[probe]
        if probe.code() == grpc.StatusCode.UNAVAILABLE:
            member.reconnect()
        if probe.code() != grpc.StatusCode.OK:
            continue
        answers[member] = probe.result() == _SERVING
        if until_leader and answers[member]:
            break
    return answers


class Members:
    def __init__(self, addresses: list[str], credentials: Credentials) -> None:
        if not addresses or not all(addresses):
            raise InvalidArgument("an address is empty; give HOST:PORT")
        for address in addresses:
            credentials.require_safe_for(address)
        self.in_cluster = len(addresses) > 1
        self._credentials = credentials
        self._lock = threading.Lock()
        # The member that failed last is at the end.
        self._all = [Member(one, credentials, in_cluster=self.in_cluster) for one in addresses]
        self._current: Member | None = None
        self._writer: Member | None = None

    def choose(self, *, reads: bool, probed: bool, preferred: Member | None) -> Member | None:
        """Returns the member for the next attempt, or None if it is better to wait.

        With `probed`, the member has just answered, so that a call which cannot be repeated is not
        lost on one that was already dead.
        """
        with self._lock:
            members, current, writer = list(self._all), self._current, self._writer
        if not probed and not self.in_cluster:
            return members[0]
        if preferred and _probe([preferred], until_leader=False):
            return preferred
        if not probed and current:
            return current
        answers = _probe(members, until_leader=True)
        leaders = [member for member in answers if answers[member]]
        # A standby may not show this client's writes yet. A write to one learns of the leader.
        others = [m for m in members if m in answers and (not reads or writer in (None, m))]
        # An attempt on a member that is down at least tells why it is.
        fallback = None if probed or answers else members[0]
        return next(iter(leaders + others), fallback)

    def is_silent(self, member: Member) -> bool:
        """Returns whether the member answers no probe while another does."""
        if _probe([member], until_leader=False):
            return False
        with self._lock:
            others = [other for other in self._all if other is not member]
        return bool(_probe(others, until_leader=True))

    def on_answer(self, member: Member, *, wrote: bool) -> None:
        with self._lock:
            if wrote:
                self._writer = member
            # Another thread's read may end on a standby after a write has gone to the leader.
            if wrote or self._current is None:
                self._current = member

    def on_failure(self, member: Member) -> None:
        with self._lock:
            if self._current is member:
                self._current = None
            self._all.sort(key=lambda other: other is member)

    def learn(self, leader: str) -> None:
        """Takes a standby's word on who leads. Raises if that address must not be dialled."""
        with self._lock:
            self.in_cluster = True
            if not leader or any(member.address == leader for member in self._all):
                return
            if not re.fullmatch(r"[\w.:\[\]-]+:\d+", leader, re.ASCII):
                raise InvalidArgument("the leader's address is not HOST:PORT")
            if is_loopback(leader) and not any(is_loopback(one.address) for one in self._all):
                raise InvalidArgument(f"the leader advertises {leader}, which is this machine")
            self._credentials.require_safe_for(leader)
            learned = [member for member in self._all if member.learned]
            if len(learned) == _MAX_LEARNED:
                self._all.remove(learned[-1])
            self._all.insert(0, Member(leader, self._credentials, in_cluster=True, learned=True))

    def close(self) -> None:
        with self._lock:
            members = list(self._all)
        for member in members:
            member.close()
