"""Converts between the wire and an entity's dict, which has its values by the name of their type.

A relation's entry has a value for each target, as in {"Owes": {7: {"gold": 3}}}.
"""

from collections.abc import Mapping
from typing import Any, TypeAlias

from ._errors import InvalidArgument
from ._messages import read_struct
from ._protocol import Message
from ._schema import Catalog
from ._selector import to_id
from ._values import decode, encode

Values: TypeAlias = Mapping[str, Any]


def decode_struct(catalog: Catalog, name: str, struct: Message) -> dict[str, Any]:
    value: dict[str, Any] = decode(catalog.root.child(name), read_struct(struct))
    return value


def decode_entity(catalog: Catalog, entity: Message) -> dict[str, Any]:
    structs = entity.components
    values: dict[str, Any] = {n: decode_struct(catalog, n, structs[n]) for n in sorted(structs)}
    for link in entity.relations:
        values.setdefault(link.type, {})[link.target] = decode_struct(
            catalog, link.type, link.value
        )
    return values


def _require_dict(name: str, value: Any) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise InvalidArgument(f"{name} takes a dict, not {type(value).__name__}")
    return value


def encode_struct(catalog: Catalog, name: str, value: Any) -> Any:
    return encode(catalog.root.child(name), _require_dict(name, value), name)


def encode_structs(catalog: Catalog, values: Values) -> dict[str, Any]:
    """Takes keys such as "Health", and such as "Health.current"."""
    structs: dict[str, dict[str, Any]] = {}
    for key, value in values.items():
        name, _, path = key.partition(".")
        struct = encode_struct(catalog, name, {path: value} if path else value)
        for repeated in struct.keys() & structs.setdefault(name, {}).keys():
            raise InvalidArgument(f"{name}.{repeated} is given twice")
        structs[name].update(struct)
    return structs


def encode_changes(catalog: Catalog, values: Values) -> dict[str, Any]:
    """Returns the fields of an UpdateRequest. None removes a component or a relation."""
    components: dict[str, Any] = {}
    changes: dict[str, Any] = {"remove": [], "relate": [], "unrelate": []}
    for name, value in _require_dict("an entity", values).items():
        is_relation = catalog.kind_of(name) == "relation" and "." not in name
        if is_relation and value is None:
            changes["unrelate"].append({"type": name, "any_target": True})
        elif is_relation:
            for target, link in _require_dict(name, value).items():
                pattern = {"type": name, "target": to_id(target)}
                if link is None:
                    changes["unrelate"].append(pattern)
                else:
                    changes["relate"].append(
                        {**pattern, "value": encode_struct(catalog, name, link)}
                    )
        elif value is None and "." not in name:
            changes["remove"].append(name)
        else:
            components[name] = value
    return {**changes, "set": encode_structs(catalog, components)}


def encode_spawn(catalog: Catalog, values: Values | None, bundle: str) -> dict[str, Any]:
    changes = encode_changes(catalog, {} if values is None else values)
    if changes["remove"] or changes["unrelate"]:
        raise InvalidArgument("a new entity has nothing to remove; a type's defaults are {}")
    return {"bundle": bundle, "components": changes["set"], "relations": changes["relate"]}
