from collections.abc import Iterator
from typing import Any

import pytest

from orrery_client import World, connect
from servers import PATIENCE, SMALL_BANK, SMALLHOLDING, Daemon


def field(name: str, kind: str, **parts: Any) -> dict[str, Any]:
    return {"name": name, "type": f"FIELD_TYPE_{kind.upper()}", **parts}


def enum(kind: str, **numbers: int) -> dict[str, Any]:
    members = [{"name": name, "value": number} for name, number in numbers.items()]
    return {"name": kind.title(), "kind": f"KIND_{kind.upper()}", "members": members}


def define(world: World, name: str, *fields: dict[str, Any], kind: str = "component") -> None:
    schema = {"name": name, "kind": f"KIND_{kind.upper()}", "fields": fields}
    world.call("DefineType", schema=schema)


def define_types(world: World) -> None:
    kinds = "bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 entity string bytes".split()
    define(world, "Scalars", *(field(f"a_{kind}", kind) for kind in kinds))
    item = enum("closed", sword=0, potion=1)
    slot = [field("item", "u8", enumeration=item), field("serial", "u64"), field("seal", "bytes")]
    define(
        world,
        "Bag",
        field("item", "u8", enumeration=item),
        field("moves", "u64", enumeration=enum("flags", swims=1, flies=-(2**63))),
        field("skin", "i16", enumeration=enum("open", plain=-1)),
        field("slots", "list", element=field("", "struct", members=slot)),
        field("prices", "map", key=field("", "string"), element=field("", "i64")),
        field("counts", "map", key=field("", "u8", enumeration=item), element=field("", "f64")),
        field("friends", "map", key=field("", "entity"), element=field("", "bool")),
        field("sides", "map", key=field("", "bool"), element=field("", "entity")),
        field("hand", "optional", element=field("", "i64")),
        field("corners", "array", length=2, element=field("", "struct", members=slot[:2])),
        field("cells.0", "i64"),
        field("cells.1", "i64"),
    )
    define(world, "Place", field("at.x", "f32"), field("at.y", "f32"))
    define(world, "Scrolls", field("all", "list", element=field("", "bytes")))
    define(world, "Marked")
    define(world, "Owes", field("gold", "i64"), kind="relation")
    define(world, "Weather", field("seed", "u64"), field("sky", "string"), kind="resource")


@pytest.fixture(scope="session")
def daemon(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Daemon]:
    limits = {"ORRERY_LIMITS_STRING_BYTES": "8388608", "ORRERY_LIMITS_VALUE_BYTES": "16777216"}
    with Daemon(tmp_path_factory.mktemp("daemon"), *SMALL_BANK, *SMALLHOLDING, **limits) as daemon:
        with connect(daemon.address, connect_timeout=PATIENCE) as world:
            define_types(world)
        yield daemon


@pytest.fixture
def world(daemon: Daemon) -> Iterator[World]:
    """An empty, running world."""
    with connect(daemon.address, timeout=PATIENCE, connect_timeout=PATIENCE) as world:
        world.call("Despawn", all=True)
        world.resume()
        yield world
