import copy
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pytest

from orrery_client import (
    DeadlineExceeded,
    Gap,
    InvalidArgument,
    Region,
    Unavailable,
    View,
    World,
    connect,
)
from servers import PATIENCE, SMALL_BANK, Daemon, Relay, until


def test_a_copy_follows_nested_values_relations_and_resources(world: World) -> None:
    ids = world.spawn_many(4).tolist()
    with world.watch("Market", "Annals.books", optional=["Shed", "Lends"]) as view:
        world.emit("Chore", {"what": "write", "number": 4_400_000})
        for seed in range(20):
            before = copy.deepcopy(view.entities)
            world.emit("Stir", {"seed": seed})
            frame = view.sync()
            assert view.entities == dict(zip(ids, world.get_many(ids), strict=True))
            assert view.resources["Market"] == world.resource("Market")
            assert frame.updated >= {one for one in ids if view.entities[one] != before[one]}
        assert view.resources["Annals"]["books"]["saga"][1] == "a€" * 1_100_000


def test_a_frame_tells_who_entered_changed_and_left(world: World) -> None:
    stays, goes, comes, rests = world.spawn_many({"Place.at.x": [0, 1, 9, 2]}).tolist()
    world.update(goes, {"Owes": {stays: {}}})
    region = Region(["Place.at.x", "Place.at.y"], radius=5, center=[0, 0])
    with world.watch("Place.at.x", optional="Owes", region=region) as view:
        world.update_many({"entity": [stays, goes, comes], "Place.at.x": [3, 9, 4]})
        frame = view.sync()
        assert (frame.entered, frame.updated, frame.left) == ({comes}, {stays}, {goes})
        assert view.entities.keys() == {stays, comes, rests} and not frame.reset
    with pytest.raises(InvalidArgument, match="did you mean"):
        world.watch("Plaec")


def test_an_observer_tells_of_relations_and_events_and_hands_on_its_stamp(world: World) -> None:
    a, b = world.spawn_many({"Account.gold": [5, 0]}).tolist()
    world.update(a, {"Owes": {b: {"gold": 2}}})
    with world.observe(added="Owes", removed="Owes", events="Transfer", existing=True) as first:
        assert first.stamp is None
        (added,) = first.poll(PATIENCE)
        assert first.poll(0) == []
    assert (added.kind, added.entity, added.target, added.value) == ("added", a, b, {"gold": 2})

    world.emit("Transfer", {"to": b, "gold": 1}, sender=a)
    world.despawn(b)
    with world.observe(removed="Owes", events="Transfer", after=first.stamp) as second:
        event, removed = islice(second, 2)
    assert (event.kind, event.type, event.value) == ("event", "Transfer", {"to": b, "gold": 1})
    assert (removed.entity, removed.cause) == (a, "target_despawned")


def test_an_observer_that_is_cut_off_misses_and_repeats_nothing(
    world: World, daemon: Daemon
) -> None:
    with Relay(daemon) as relay, connect(relay.address, connect_timeout=PATIENCE) as remote:
        observer = remote.observe(added="Scalars")
        ids = [world.spawn({"Scalars": {}})]
        assert next(observer).entity == ids[0]
        # The cut comes after the first few responses of one revision.
        relay.cut_after = 3_000_000
        ids += world.spawn_many(60, {"Scalars.a_string": "x" * 100_000}).tolist()
        assert [one.entity for one in islice(observer, 60)] == ids[1:]
        assert relay.cut_after == float("inf")

        relay.loses_answers = True
        unheard = world.spawn({"Scalars": {}})
        relay.cut()
        last = world.spawn({"Scalars": {}})
        assert [one.entity for one in islice(observer, 2)] == [unheard, last]


def test_after_a_restart_a_view_is_made_afresh_and_an_observer_has_a_gap(tmp_path: Path) -> None:
    with (
        Daemon(tmp_path, *SMALL_BANK) as daemon,
        connect(daemon.address, timeout=PATIENCE, connect_timeout=PATIENCE) as world,
    ):
        accounts = set(world.query()["entity"].tolist())
        lost = world.spawn({"Account": {}})
        view, observer = world.watch("Account"), world.observe(spawned=True)
        daemon.restart()

        frame = view.sync()
        assert (frame.reset, frame.left, frame.entered) == (True, accounts | {lost}, accounts)
        assert view.entities == {one: world.get(one) for one in accounts}
        for _ in range(2):
            with pytest.raises(Gap, match="timeline|restart"):
                next(observer)
        afresh = world.observe(spawned=True, existing=True)
        assert {one.entity for one in afresh.poll()} == accounts


def test_a_stream_gives_up_on_a_daemon_that_stays_away(daemon: Daemon) -> None:
    def watch() -> View | None:
        # A loaded machine may take several tries.
        with suppress(DeadlineExceeded, Unavailable):
            return hasty.watch("Account")
        return None

    with Relay(daemon) as relay:
        hasty = connect(relay.address, timeout=0.5, connect_timeout=PATIENCE)
        view = until(watch)
    with hasty, pytest.raises((Unavailable, DeadlineExceeded), match=relay.address):
        list(view)


def test_closing_ends_a_loop_on_another_thread(world: World) -> None:
    with ThreadPoolExecutor() as pool:
        observer, view = world.observe(spawned=True), world.watch("Account")
        notifications, frames = pool.submit(lambda: list(observer)), pool.submit(lambda: list(view))
        observer.close()
        assert notifications.result(PATIENCE) == []
        world.close()
        frames.result(PATIENCE)
