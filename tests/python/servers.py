"""Runs the real daemon and etcd on loopback, and a relay that can cut a client off."""

import contextlib
import json
import os
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeVar

T = TypeVar("T")

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD_DIR", ROOT / "build/release"))
#: Long enough for anything on a loaded machine.
PATIENCE = 60
SMALL_BANK = ("--plugin", "bank", "--set", "bank.accounts=2", "--set", "bank.gold=1000000")
SMALLHOLDING = ("--plugin", str(BUILD / "tests/e2e/plugins/smallholding.so"))

# The user's own settings must not reach the programs.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("ORRERY")}
ENVIRONMENT["PATH"] += f":{ROOT}/build/tools/bin"


def until(condition: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.005)
    return result


def reserve_port() -> socket.socket:
    """Keeps other tests off a port, which a server that sets SO_REUSEADDR can still listen on."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


def address_of(holder: socket.socket) -> str:
    return f"127.0.0.1:{holder.getsockname()[1]}"


class Server:
    """A program that keeps its addresses through restarts."""

    process: subprocess.Popen[bytes]

    def __init__(self, folder: Path, ports: int) -> None:
        self._holders = [reserve_port() for _ in range(ports)]
        self.address = address_of(self._holders[0])
        self._log = folder / f"{self.address}.log"

    def _run(self, command: list[str], ready: str, variables: dict[str, str]) -> None:
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, env={**ENVIRONMENT, **variables}
            )
        until(lambda: ready in self._log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self._log.read_text()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        for holder in self._holders:
            holder.close()


class Daemon(Server):
    def __init__(self, folder: Path, *flags: str | Path, **variables: str) -> None:
        super().__init__(folder, 1)
        self._flags, self._variables = [str(flag) for flag in flags], variables
        self.start()

    def start(self) -> None:
        command = [str(BUILD / "bin/orreryd"), "--listen", self.address, "--metrics-listen", "off"]
        command += ["--workers", "1", "--log-format", "json", *self._flags]
        self._run(command, '"message":"ready"', self._variables)

    def restart(self) -> None:
        self.kill()
        self.start()

    def ctl(self, *words: str) -> Any:
        command = [str(BUILD / "bin/orreryctl"), "--target", self.address, "--json", *words]
        return json.loads(subprocess.check_output(command, env=ENVIRONMENT))


class Etcd(Server):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, 2)
        flags = {
            "data-dir": folder / "etcd",
            "listen-client-urls": f"http://{self.address}",
            "advertise-client-urls": f"http://{self.address}",
            "listen-peer-urls": f"http://{address_of(self._holders[1])}",
            # It has only itself to elect.
            "heartbeat-interval": 40,
            "election-timeout": 200,
        }
        command = ["etcd", *(f"--{name}={value}" for name, value in flags.items())]
        self._run(command, "ready to serve client requests", {})


class Relay:
    """Passes connections on to a daemon."""

    def __init__(self, daemon: Daemon) -> None:
        self._port = int(daemon.address.rpartition(":")[2])
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = address_of(self._listener)
        self._sockets: list[socket.socket] = []
        self._lock = threading.Lock()
        #: While this is set, the daemon's bytes are lost.
        self.loses_answers = False
        #: The connection is cut once the daemon has sent so many more bytes.
        self.cut_after = float("inf")
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while self._listener.fileno() >= 0:
            with contextlib.suppress(OSError):
                client, _ = self._listener.accept()
                daemon = socket.socket()
                if daemon.connect_ex(("127.0.0.1", self._port)) != 0:
                    client.close()
                with self._lock:
                    self._sockets += [client, daemon]
                for ends in ((client, daemon, False), (daemon, client, True)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source: socket.socket, sink: socket.socket, answers: bool) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                self.cut_after -= len(data) * answers
                if self.cut_after < 0:
                    return self.cut()
                if not (answers and self.loses_answers):
                    sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def cut(self) -> None:
        with self._lock:
            sockets, self._sockets = self._sockets, []
            for one in sockets:
                with contextlib.suppress(OSError):
                    one.shutdown(socket.SHUT_RDWR)
                one.close()
            self.loses_answers, self.cut_after = False, float("inf")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()
