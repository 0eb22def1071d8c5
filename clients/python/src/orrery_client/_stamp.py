from typing import NamedTuple

from ._protocol import Message


class Stamp(NamedTuple):
    """A point in a world's history. Revisions compare only within one timeline."""

    timeline: int
    revision: int
    tick: int
    schema_version: int


def stamp_of(response: Message) -> Stamp:
    stamp = response.stamp
    return Stamp(stamp.timeline, stamp.revision, stamp.tick, stamp.schema_version)
