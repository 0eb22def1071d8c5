"""Converts between Python's values and the JSON form in which a Struct holds them."""

import base64
from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np

from ._errors import InvalidArgument
from ._messages import NO_KIND, read_json
from ._protocol import Message
from ._schema import FLOATS, INTEGERS, Enumeration, Shape, split_path


def decode_enum(enumeration: Enumeration, number: int) -> Any:
    if not enumeration.is_flags:
        return enumeration.names.get(number, number)
    # Single bits come first, so a name for several counts only if some bit has none of its own.
    flags: set[str | int] = set()
    unnamed = number
    for bits in sorted(enumeration.names, key=int.bit_count):
        if bits & number == bits and bits & unnamed:
            flags.add(enumeration.names[bits])
            unnamed &= ~bits
    return frozenset(flags | {unnamed} if unnamed else flags)


def decode_key(container: Shape, step: str) -> Any:
    """Returns what a step of a path is in Python: an index, a map's key or a member's name."""
    content = container.content
    if content.key:
        return step == "true" if content.key.type == "bool" else decode(content.key, step)
    return int(step) if content.element or content.length else step


def decode(shape: Shape, value: Any) -> Any:
    shape = shape.content
    if value is None or shape.type in ("unknown", "string", "bool"):
        return value
    if isinstance(value, list):
        return [decode(shape.element or shape.child(str(i)), one) for i, one in enumerate(value)]
    if isinstance(value, dict):
        # Members come in the order of their declaration.
        steps = [*(name for name in shape.members if name in value), *value]
        return {
            decode_key(shape, step): decode(shape.child(step), value[step])
            for step in dict.fromkeys(steps)
        }
    if shape.type in INTEGERS or shape.type == "entity":
        return decode_enum(shape.enumeration, int(value)) if shape.enumeration else int(value)
    if shape.type in FLOATS:
        return float(value)
    return base64.b64decode(value) if shape.type == "bytes" else value


def decode_message(shape: Shape, value: Message) -> Any:
    return decode(shape, read_json(value))


def to_plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def encode_key(shape: Shape, key: Any, name: str) -> str:
    key = encode(shape, key, name)
    return str(key).lower() if isinstance(key, bool) else str(key)


def _encode_flags(enumeration: Enumeration, flags: Set[Any], name: str) -> str:
    bits = 0
    for flag in map(to_plain, flags):
        if not isinstance(flag, int) and flag not in enumeration.numbers:
            raise InvalidArgument(f"{name} takes {', '.join(enumeration.numbers)}, not {flag!r}")
        bits |= flag if isinstance(flag, int) else enumeration.numbers[flag]
    return str(bits)


def _encode_parts(shape: Shape, value: Mapping[Any, Any], name: str) -> dict[str, Any]:
    encoded = {}
    for key, part in value.items():
        step = encode_key(shape.key, key, f"a key of {name}") if shape.key else str(key)
        # A map's keys are literal, and any others may be paths.
        inner = shape.child(step) if shape.key else shape.at(split_path(step))
        encoded[step] = encode(inner, part, f"{name}.{step}")
    return encoded


def encode(shape: Shape, value: Any, name: str) -> Any:
    """Refuses only what the wire would disguise, and leaves other mistakes to the daemon."""
    shape, value = shape.content, to_plain(value)
    if shape.type == "unknown" and not isinstance(value, Mapping):
        # The daemon refuses this by its name, or else by its kind if the catalog is out of date.
        return NO_KIND
    if value is None or isinstance(value, bool | float):
        return value
    if isinstance(value, int) and shape.type not in ("string", "bytes"):
        if shape.type in FLOATS:
            return float(value)
        return str(int(value)) if shape.type == "entity" else int(value)
    if isinstance(value, str) and shape.type != "bytes":
        return value
    if isinstance(value, bytes | bytearray | memoryview):
        if shape.type == "bytes":
            return base64.b64encode(value).decode()
    elif isinstance(value, Mapping):
        return _encode_parts(shape, value, name)
    elif isinstance(value, Set) and shape.enumeration and shape.enumeration.is_flags:
        return _encode_flags(shape.enumeration, value, name)
    elif isinstance(value, Sequence) and not isinstance(value, str):
        return [encode(shape.child(str(i)), one, f"{name}.{i}") for i, one in enumerate(value)]
    raise InvalidArgument(f"{name} is of type {shape.type}, and takes no {type(value).__name__}")
