"""Builds and changes the nested dicts that hold an entity's or a resource's values."""

import base64
from collections.abc import Iterable, Sequence
from typing import Any

from ._columns import decode_column
from ._protocol import Message
from ._schema import Catalog, Shape, is_within, split_path
from ._values import decode_key, decode_message


class Place:
    """Says where a column's value goes within the value of its type."""

    def __init__(self, catalog: Catalog, column: str, requested: Iterable[str] = ()) -> None:
        type_name, *steps = split_path(column)
        outer = next((name for name in requested if is_within(column, name)), type_name)
        named_steps = len(split_path(outer)) - 1
        self.shape = catalog.root.child(type_name)
        self._keys, self._lengths = [], []
        for depth, step in enumerate(steps):
            self._keys.append(decode_key(self.shape, step))
            # An array of which only some elements were asked for is a dict by index, as in Get.
            self._lengths.append(self.shape.length if depth >= named_steps else 0)
            self.shape = self.shape.child(step)
        self.key = self._keys.pop()

    def parent_in(self, value: Any) -> Any:
        """Returns the dict or list that holds the column's value, and makes it if need be."""
        for key, length in zip(self._keys, self._lengths[1:], strict=True):
            inner = value[key] if isinstance(value, list) else value.get(key)
            if inner is None:
                inner = value[key] = [None] * length if length else {}
            value = inner
        return value

    def write(self, values: Sequence[dict[str, Any]], column: Message) -> None:
        for value, cell in zip(values, decode_column(self.shape, column).tolist(), strict=True):
            self.parent_in(value)[self.key] = cell

    def forget(self, value: dict[str, Any]) -> None:
        self.parent_in(value)[self.key] = None


def apply_edit(shape: Shape, parent: Any, key: Any, edit: Message) -> None:
    """Applies one edit to `parent[key]`, which has this shape."""
    for step in edit.path:
        parent, key, shape = parent[key], decode_key(shape, step), shape.child(step)
    change = edit.WhichOneof("change")
    if change == "set":
        parent[key] = decode_message(shape, edit.set)
    elif change == "erase":
        del parent[key]
    elif change == "splice":
        start, element = edit.splice.index, shape.child("0")
        inserted = [decode_message(element, value) for value in edit.splice.insert]
        parent[key][start : start + edit.splice.remove] = inserted
    elif shape.content.type == "bytes":
        # The daemon cuts base64 at multiples of four characters, so each piece decodes alone.
        parent[key] += base64.b64decode(edit.append)
    else:
        parent[key] += edit.append
