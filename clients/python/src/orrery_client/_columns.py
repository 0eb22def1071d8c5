"""Converts between the wire's columns and NumPy's arrays."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InvalidArgument
from ._protocol import Message
from ._schema import Catalog, Shape
from ._values import decode_enum, decode_message, encode, encode_key, to_plain

Array: TypeAlias = NDArray[Any]
#: A list, an array or the like for each column, by its name.
Columns: TypeAlias = Mapping[str, Iterable[Any]]

# The dtype of each type of field, and the list of a Column that holds it.
_SCALARS = {
    "bool": ("bool", "bools"),
    "f32": ("float32", "floats"),
    "f64": ("float64", "doubles"),
    "entity": ("uint64", "entities"),
    "string": ("object", "strings"),
    "bytes": ("object", "blobs"),
    **{f"i{bits}": (f"int{bits}", "ints") for bits in (8, 16, 32, 64)},
    **{f"u{bits}": (f"uint{bits}", "uints") for bits in (8, 16, 32, 64)},
}
_FIXED_WIDTH = {"floats": "<f4", "doubles": "<f8", "entities": "<u8", "bools": "bool"}


def dtype_of(catalog: Catalog, column: str) -> str:
    shape = catalog.shape_of(column)
    is_number = shape.type in _SCALARS and not shape.enumeration
    return _SCALARS[shape.type][0] if is_number and not catalog.may_be_missing(column) else "object"


def decode_ids(packed: Sequence[bytes]) -> Array:
    return np.frombuffer(b"".join(packed), "<u8")


def _decode_varints(packed: bytes) -> Array:
    data = np.frombuffer(packed, np.uint8)
    ends = np.flatnonzero(data < 0x80)
    numbers = data[ends].astype(np.uint64)
    if len(ends) == len(data):
        return numbers
    # A varint's last byte is its highest. Each pass takes one byte more of those that have one.
    lengths = np.diff(ends, prepend=-1)
    for back in range(1, int(lengths.max())):
        longer = numbers << np.uint64(7) | data[ends - np.minimum(back, lengths - 1)] & 0x7F
        numbers = np.where(lengths > back, longer, numbers)
    return numbers


def _objects(values: Iterable[Any], count: int) -> Array:
    return np.fromiter(values, object, count)


def decode_column(shape: Shape, column: Message) -> Array:
    """Decodes a column that has rows. Integers come in 64 bits."""
    name, cells = next((f.name, cells) for f, cells in column.ListFields() if f.name != "field")
    if name in _FIXED_WIDTH:
        return np.frombuffer(b"".join(cells), _FIXED_WIDTH[name])
    if name == "values":
        return _objects((decode_message(shape, cell) for cell in cells), len(cells))
    if name in ("strings", "blobs"):
        return _objects(cells, len(cells))
    numbers = _decode_varints(b"".join(cells))
    if name == "ints":
        numbers = (numbers >> np.uint64(1)).view(np.int64) ^ -(numbers.view(np.int64) & 1)
    if not shape.enumeration:
        return numbers
    distinct, indices = np.unique(numbers, return_inverse=True)
    names = [decode_enum(shape.enumeration, number) for number in distinct.tolist()]
    return _objects(names, len(names))[indices]


def to_list(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise InvalidArgument(f"{name} takes a list or an array, not {type(values).__name__}")
    if hasattr(values, "tolist") and getattr(values, "dtype", "object") != "object":
        return list(values.tolist())
    return [to_plain(value) for value in values]


def to_lists(columns: Columns) -> dict[str, list[Any]]:
    lists = {name: to_list(values, name) for name, values in columns.items()}
    lengths = {name: len(values) for name, values in lists.items()}
    if len(set(lengths.values())) > 1:
        raise InvalidArgument(f"the columns differ in length: {lengths}")
    return lists


def _encode_column(shape: Shape, name: str, values: list[Any]) -> dict[str, Any]:
    if shape.type not in _SCALARS:
        return {"field": name, "values": [encode(shape, value, name) for value in values]}
    if shape.enumeration:
        return {"field": name, "strings": [encode_key(shape, value, name) for value in values]}
    # Protobuf would take these for one another without a word.
    kinds = set(map(type, values))
    mistaken = kinds - {bool} if shape.type == "bool" else kinds & {bool}
    if shape.type == "string":
        mistaken = kinds & {bytes}
    if mistaken:
        raise InvalidArgument(
            f"{name} is of type {shape.type}, and takes no {mistaken.pop().__name__}"
        )
    return {"field": name, _SCALARS[shape.type][1]: values}


def encode_columns(catalog: Catalog, columns: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [_encode_column(catalog.shape_of(name), name, cells) for name, cells in columns.items()]
