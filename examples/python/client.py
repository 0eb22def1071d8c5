"""Joins a skirmish, sends a squad to the middle of the field, and watches it march."""

import argparse
from itertools import islice

import orrery_client


def play(world: orrery_client.World, name: str, frames: int) -> None:
    commander = world.emit("Join", {"name": name, "team": "red"})["commander"]
    recruit = {"commander": commander, "name": "Scouts", "size": 10, "at": {"x": -15, "y": 0}}
    squad = world.emit("Recruit", recruit)["squad"]
    world.emit("MoveOrder", {"commander": commander, "squad": squad, "to": {"x": 0, "y": 0}})
    print(f"{name} is commander {commander} of squad {squad}")

    with world.watch("Position", related={"MemberOf": squad}, every_ticks=15) as view:
        for frame in islice(view, frames):
            xs = [unit["Position"]["at"]["x"] for unit in view.entities.values()]
            mean_x = sum(xs) / max(len(xs), 1)
            print(f"tick {frame.stamp.tick}: {len(xs)} units around x = {mean_x:.1f}")
    world.emit("Leave", {"commander": commander})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", default="127.0.0.1:7460", help="HOST:PORT,...")
    parser.add_argument("--name", default="Ada")
    parser.add_argument("--frames", type=int, default=20)
    options = parser.parse_args()
    try:
        with orrery_client.connect(options.target) as world:
            play(world, options.name, options.frames)
    except orrery_client.Error as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
