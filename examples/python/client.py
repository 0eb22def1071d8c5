"""Joins a skirmish, sends a squad to the middle of the field, and watches it march."""

import argparse
import uuid
from typing import Any

import grpc
from google.protobuf import json_format, struct_pb2

from members import Members
from orrery.v1 import types_pb2, world_pb2, world_pb2_grpc
from view_copy import Copy


def emit(world: Members, input_type: str, **value: Any) -> dict[str, Any]:
    """Sends one input, and returns the game's reply.

    A Struct's numbers are doubles, so entity ids and 64-bit integers travel as decimal strings.
    """
    struct = json_format.ParseDict(value, struct_pb2.Struct())
    request = world_pb2.EmitRequest(inputs=[world_pb2.Input(type=input_type, value=struct)])
    request.options.request_id = str(uuid.uuid4())
    verdict = world.persist(lambda stub: stub.Emit(request, timeout=world.timeout)).verdicts[0]
    if verdict.outcome != world_pb2.Verdict.OUTCOME_ACCEPTED:
        raise SystemExit(f"{input_type} was not accepted: {verdict.reason}")
    return json_format.MessageToDict(verdict.reply)


def watch(stub: world_pb2_grpc.WorldServiceStub, squad: str, frames: int) -> None:
    members = types_pb2.RelationPattern(type="MemberOf", target=int(squad))
    view = world_pb2.View(selector=types_pb2.Selector(related=[members]), fields=["Position"])
    responses = stub.Watch(iter([world_pb2.WatchRequest(set=[view], every_ticks=15)]))
    copy = Copy()
    while frames > 0:
        response = next(responses)
        for delta in response.deltas:
            copy.apply(delta)
        # The copy is of one revision only once the whole frame is in.
        if not response.partial:
            units = copy.entities.values()
            mean_x = sum(unit["Position.at.x"] for unit in units) / max(len(units), 1)
            print(f"tick {response.stamp.tick}: {len(units)} units around x = {mean_x:.1f}")
            frames -= 1


def play(world: Members, name: str, frames: int) -> None:
    commander = emit(world, "Join", name=name, team=0)["commander"]
    at = {"x": -15, "y": 0}
    squad = emit(world, "Recruit", commander=commander, name="Scouts", size=10, at=at)["squad"]
    emit(world, "MoveOrder", commander=commander, squad=squad, to={"x": 0, "y": 0})
    print(f"{name} is commander {commander} of squad {squad}")
    world.persist(lambda stub: watch(stub, squad, frames))
    emit(world, "Leave", commander=commander)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", default="127.0.0.1:7460", help="HOST:PORT,...")
    parser.add_argument("--name", default="Ada")
    parser.add_argument("--frames", type=int, default=20)
    options = parser.parse_args()
    try:
        play(Members(options.target), options.name, options.frames)
    except grpc.RpcError as error:
        raise SystemExit(f"{error.code().name}: {error.details()}") from None


if __name__ == "__main__":
    main()
