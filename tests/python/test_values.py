"""Values go in and come out unchanged, by every way that there is."""

from typing import Any

import numpy as np
import pytest

from conftest import define, field
from orrery_client import Aborted, InvalidArgument, NotAccepted, NotFound, World, connect
from servers import PATIENCE, Daemon

ODD = 2**53 + 1
SCALARS = {
    "a_bool": True,
    **{f"a_i{bits}": -(2 ** (bits - 1)) for bits in (8, 16, 32, 64)},
    **{f"a_u{bits}": 2**bits - 1 for bits in (8, 16, 32, 64)},
    "a_f32": 1.5,
    "a_f64": 0.1,
    "a_entity": 2**63 + 1,
    "a_string": "007",
    "a_bytes": b"\xff\x00?>",
}
BAG = {
    "item": "potion",
    "moves": frozenset({"swims", "flies"}),
    "skin": 7,
    "slots": [{"item": "potion", "serial": ODD, "seal": b"\xfe"}],
    "prices": {"0": -ODD, "a.b\\c": 1, "é": 2},
    "counts": {"potion": 2.0},
    "friends": {ODD: True},
    "sides": {False: 5},
    "hand": None,
    "corners": [{"item": "sword", "serial": 1}, {"item": "potion", "serial": ODD}],
    "cells": [ODD, 2],
}


def assert_same(found: Any, expected: Any) -> None:
    """Unlike ==, this tells 1 from 1.0 and from True."""
    assert type(found) is type(expected) and found == expected
    if isinstance(expected, dict | list):
        for key in expected if isinstance(expected, dict) else range(len(expected)):
            assert_same(found[key], expected[key])


def test_every_kind_of_value_comes_back_as_it_was_given(world: World, daemon: Daemon) -> None:
    other = world.spawn()
    values = {"Scalars": SCALARS, "Bag": BAG, "Marked": {}, "Owes": {other: {"gold": ODD}}}
    with world.observe(added=["Scalars", "Bag"]) as observer:
        entity = world.spawn(values)
        added = [next(observer), next(observer)]
    assert_same(world.get(entity), values)
    assert_same({one.type: one.value for one in added}, {"Scalars": SCALARS, "Bag": BAG})
    with world.watch(*values) as view:
        assert_same(view.entities, {entity: values})
    # Another client shows that the two directions do not share a mistake.
    stored = str(daemon.ctl("get", str(entity)))
    assert all(text in stored for text in (str(ODD), str(2**63 + 1), "/wA/Pg=="))


def test_columns_have_their_fields_types_and_can_be_written_back(world: World) -> None:
    entity = world.spawn({"Scalars": SCALARS, "Bag": BAG})
    columns = world.query("Scalars", "Bag")
    assert_same({name: columns[f"Scalars.{name}"].tolist()[0] for name in SCALARS}, SCALARS)
    assert [columns[f"Scalars.a_{kind}"].dtype for kind in ("i8", "u64", "f32", "string")] == [
        np.dtype(name) for name in ("int8", "uint64", "float32", "object")
    ]
    empty = world.query("Scalars", "Bag", entities=[])
    assert [(name, array.dtype, 0) for name, array in columns.items()] == [
        (name, array.dtype, len(array)) for name, array in empty.items()
    ]

    blank = world.spawn()
    world.update_many({**columns, "entity": [blank]})
    del columns["entity"]
    for one in world.get_many([entity, blank, *world.spawn_many(columns)]):
        assert_same(one, {"Bag": BAG, "Scalars": SCALARS})


def test_paths_change_and_read_parts(world: World) -> None:
    entity = world.spawn({"Bag": BAG})
    changes = {"slots.1.seal": b"new", "prices.a\\.b\\\\c": None, "corners": {0: {"serial": ODD}}}
    world.update(entity, {"Bag": changes, "Bag.hand": np.int64(ODD), "Bag.moves": "swims"})
    parts = ["Bag.slots.1.seal", "Bag.slots.2", "Bag.prices", "Bag.hand", "Bag.moves"]
    parts.append("Bag.corners.1.serial")
    expected = {
        "slots": {1: {"seal": b"new"}, 2: None},
        "prices": {"0": -ODD, "é": 2},
        "hand": ODD,
        "moves": frozenset({"swims"}),
        "corners": {1: {"serial": ODD}},
    }
    assert_same(world.get(entity, *parts), {"Bag": expected})
    with world.watch(*parts) as view:
        assert_same(view.entities[entity], {"Bag": expected})
    assert world.query("Bag.slots.2.serial")["Bag.slots.2.serial"].tolist() == [None]
    assert world.count(where=[("Bag.corners.0.serial", "==", ODD)]) == 1
    assert world.count(where=[("Bag.corners.0.serial", "==", ODD - 1)]) == 0


def test_none_removes_and_an_expectation_guards(world: World) -> None:
    a, b = world.spawn_many(2).tolist()
    entity = world.spawn({"Marked": {}, "Account.gold": 5, "Owes": {a: {}, b: {"gold": 2}}})
    changes = {"Marked": None, "Owes": {a: None}}
    with pytest.raises(Aborted, match="Account.gold"):
        world.update(entity, changes, expect=[("Account.gold", ">", 5)])
    world.update(
        entity, changes, resources={"Weather.seed": ODD}, expect=[("Account.gold", "==", 5)]
    )
    assert world.get(entity) == {"Account": {"gold": 5}, "Owes": {b: {"gold": 2}}}
    assert world.resource("Weather") == {"seed": ODD, "sky": ""}
    assert world.despawn_matching(related={"Owes": b}) == 1
    assert world.despawn([a, entity], missing_ok=True) == 1
    with pytest.raises(NotFound, match=str(entity)):
        world.get(entity)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("Scalars.a_u8", 300, "takes 0 to 255, not 300"),
        ("Scalars.a_u64", float(ODD), "Scalars.a_u64"),
        ("Scalars.a_u64", 2**64, "Scalars.a_u64"),
        ("Scalars.a_i32", True, "Scalars.a_i32"),
        ("Scalars.a_entity", 2.0**32, "Scalars.a_entity"),
        ("Scalars.a_string", ODD, "Scalars.a_string"),
        ("Scalars.a_string", b"text", "takes no bytes"),
        ("Scalars.a_bytes", "dGV4dA==", "Scalars.a_bytes"),
        ("Scalars.a_f64", float("nan"), "finite"),
        ("Bag.item", "swrod", "sword"),
        ("Bag.moves", {"digs"}, "swims, flies"),
        ("Bag.itme", 1, "did you mean"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(
    world: World, name: str, value: Any, message: str
) -> None:
    with pytest.raises(InvalidArgument, match=message):
        world.spawn({name: value})
    with pytest.raises(InvalidArgument, match=message):
        world.spawn_many({name: [value]})
    assert world.count() == 0


def test_what_is_empty_or_misspelt_never_means_everything(world: World) -> None:
    world.spawn()
    assert len(world.spawn_many(0)) == len(world.spawn_many({"Account.gold": []})) == 0
    assert world.despawn([]) == world.despawn_matching(entities=[]) == 0
    assert world.emit_many("Transfer", {"to": [], "gold": []}) == []
    with pytest.raises(InvalidArgument, match="selector|term"):
        world.despawn_matching(where=[])
    with pytest.raises(TypeError, match="wehre"):
        world.despawn_matching(has="Marked", wehre=[])  # type: ignore[call-arg]
    with pytest.raises(InvalidArgument, match="integer"):
        world.despawn(np.array([2.0**32]))
    with pytest.raises(InvalidArgument, match="entities"):
        world.update(None, {"Marked": {}})
    with pytest.raises(InvalidArgument, match="events"):
        world.observe()
    assert world.count() == 1


def test_inputs_get_their_verdicts(world: World) -> None:
    a, b = world.spawn_many({"Account.gold": [ODD + 3, 0]})
    assert world.emit("Transfer", {"to": b, "gold": ODD}, sender=a) == {}
    with pytest.raises(NotAccepted, match="not enough gold") as refusal:
        world.emit("Transfer", {"to": b, "gold": 4}, sender=a)
    assert (refusal.value.outcome, refusal.value.reason) == ("cancelled", "not enough gold")
    verdicts = world.emit_many("Transfer", {"to": [b] * 3, "gold": [2, 2, 1]}, senders=[a] * 3)
    assert [verdict.accepted for verdict in verdicts] == [True, False, True]

    paused = world.pause()
    world.emit("Transfer", {"to": a, "gold": 3}, sender=b, wait=False)
    assert world.step(2).tick == paused.tick + 2
    assert world.status()["paused"] is True
    assert [one["Account"]["gold"] for one in world.get_many([a, b])] == [3, ODD]


def test_a_type_that_another_client_defines_is_picked_up(world: World, daemon: Daemon) -> None:
    with connect(daemon.address, connect_timeout=PATIENCE) as other:
        define(other, "Pet", field("owner", "entity"))
        pet = world.spawn({"Pet": {"owner": 5}})
        define(other, "Wage", field("gold", "u64"))
        other.update(pet, {"Wage.gold": 7})
        define(other, "Note", field("text", "string"))
        with pytest.raises(InvalidArgument, match="takes no bytes"):
            world.spawn({"Note.text": b"not to be stored as base64"})
    assert_same(world.get(pet), {"Pet": {"owner": 5}, "Wage": {"gold": 7}})
