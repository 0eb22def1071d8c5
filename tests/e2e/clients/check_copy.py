"""Stirs the plugin `smallholding`, and compares the Python example's copy of it with Get."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[3] / "examples/python"))

from client import emit
from google.protobuf.json_format import MessageToDict
from members import Members
from orrery.v1 import world_pb2
from view_copy import Copy


def row_of(type_name, struct):
    return {f"{type_name}.{field}": value for field, value in MessageToDict(struct).items()}


members = Members(sys.argv[1])
world = members.stub
ids = world.Spawn(world_pb2.SpawnRequest(count=4)).entities
view = world_pb2.View(fields=["Shed"], relations=["Lends"], resources=["Market", "Annals.books"])
responses = world.Watch(iter([world_pb2.WatchRequest(set=[view])]))
copy = Copy()
emit(members, "Chore", what="write", number=4_400_000)
for seed in range(20):
    emit(members, "Stir", seed=seed)
    got = world.Get(world_pb2.GetRequest(entities=ids, resources=["Market"]))
    for response in responses:
        for delta in response.deltas:
            copy.apply(delta)
        if not response.partial and response.stamp.revision >= got.stamp.revision:
            break
    assert copy.resources["Market"] == row_of("Market", got.resources["Market"])
    assert copy.entities == {e.id: row_of("Shed", e.components["Shed"]) for e in got.entities}
    assert copy.relations == {
        ("Lends", e.id, link.target): row_of("Lends", link.value)
        for e in got.entities
        for link in e.relations
    }
assert copy.resources["Annals"]["Annals.books"]["saga"][1] == "a€" * 1_100_000
responses.cancel()
