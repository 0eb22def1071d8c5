import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from orrery_client import DeadlineExceeded, Unavailable, World, connect
from servers import PATIENCE, SMALL_BANK, Daemon, Etcd, Relay, address_of, reserve_port, until


def patient(target: str | list[str]) -> World:
    return connect(target, timeout=PATIENCE, connect_timeout=PATIENCE)


def test_a_write_whose_answer_a_crash_lost_is_applied_once(tmp_path: Path) -> None:
    with (
        Daemon(tmp_path, *SMALL_BANK, "--data-dir", tmp_path / "data") as daemon,
        Relay(daemon) as relay,
        patient(daemon.address) as direct,
        patient(relay.address) as world,
        ThreadPoolExecutor() as pool,
    ):
        a, b = world.query()["entity"]
        relay.loses_answers = True
        spawn = pool.submit(world.spawn, {"Account.gold": 7})
        transfer = pool.submit(world.emit, "Transfer", {"to": b, "gold": 1}, sender=a)
        golds = [7, 999_999, 1_000_001]
        until(lambda: sorted(direct.query("Account")["Account.gold"]) == golds)
        # Its answer says that all before it is on disk.
        direct.spawn()
        daemon.kill()
        relay.cut()
        daemon.start()

        assert world.get(spawn.result()) == {"Account": {"gold": 7}}
        assert transfer.result() == {}
        assert sorted(world.query("Account")["Account.gold"]) == golds


def test_a_step_whose_answer_is_lost_is_not_sent_again(world: World, daemon: Daemon) -> None:
    start = world.pause().tick
    with Relay(daemon) as relay, patient(relay.address) as remote, ThreadPoolExecutor() as pool:
        step = pool.submit(remote.step, 2**31)
        until(lambda: world.status()["stamp"]["tick"] > start)
        relay.cut()
        with pytest.raises(Unavailable, match="may have been applied") as failure:
            step.result(PATIENCE)
    assert failure.value.maybe_applied


def test_a_write_that_timed_out_can_be_repeated_with_its_id(world: World, daemon: Daemon) -> None:
    a, b = world.spawn_many({"Account.gold": [5, 0]})
    world.pause()
    with connect(daemon.address, timeout=0.3, connect_timeout=PATIENCE) as hasty:
        with pytest.raises(DeadlineExceeded) as failure:
            hasty.emit("Transfer", {"to": b, "gold": 1}, sender=a)
    assert failure.value.maybe_applied
    world.resume()
    world.emit("Transfer", {"to": b, "gold": 1}, sender=a, request_id=failure.value.request_id)
    assert world.get(b) == {"Account": {"gold": 1}}


def test_connecting_to_nobody_names_the_address() -> None:
    with reserve_port() as port, pytest.raises((Unavailable, DeadlineExceeded)) as failure:
        address = address_of(port)
        connect(address, connect_timeout=0.3)
    assert address in str(failure.value)


def test_a_client_follows_the_leader_of_a_cluster(tmp_path: Path) -> None:
    with ExitStack() as stack:
        etcd = stack.enter_context(Etcd(tmp_path))
        flags = [*SMALL_BANK, "--cluster", f"etcd://{etcd.address}/world", "--data-dir"]
        a, b = (
            stack.enter_context(
                Daemon(tmp_path, *flags, tmp_path / name, ORRERY_CLUSTER_TIMEOUT_SECONDS="4")
            )
            for name in "ab"
        )

        def is_settled() -> bool:
            roles = [member["role"] for member in world.call("GetCluster")["members"]]
            return roles == ["ROLE_LEADER", "ROLE_IN_SYNC"]

        # It is given only the standby.
        world = stack.enter_context(patient(b.address))
        ids = [world.spawn()]
        until(is_settled)
        observer = world.observe(spawned=True)
        assert world.call("Switchover")["leader"] == b.address
        ids.append(world.spawn())
        assert next(observer).entity == ids[1]
        until(is_settled)

        view = world.watch(without="Account")
        b.process.send_signal(signal.SIGSTOP)
        ids.append(world.spawn())
        view.sync()
        assert view.entities.keys() == set(ids)
        with patient([b.address, a.address]) as late:
            assert late.count(without="Account") == 3
