"""Keeps a client's copy of a view equal to the world."""

from collections.abc import Sequence
from typing import Any

from google.protobuf import json_format

from orrery.v1 import types_pb2, world_pb2

# Values by the name of their column: row["Position.at.x"].
Row = dict[str, Any]


def cells_of(c: types_pb2.Column) -> Sequence[Any]:
    """A column fills only the list that fits its field's type."""
    lists: list[Sequence[Any]] = [c.floats, c.doubles, c.ints, c.uints, c.bools, c.entities]
    values = [json_format.MessageToDict(value) for value in c.values]
    return max([*lists, c.strings, c.blobs, values], key=len)


def write_rows(rows: dict[Any, Row], keys: Sequence[Any], table: types_pb2.Table) -> None:
    """Overwrites the table's columns in these rows, and adds the rows that are missing."""
    columns = {column.field: cells_of(column) for column in table.columns}
    for index, key in enumerate(keys):
        row = rows.setdefault(key, {})
        row.update({field: cells[index] for field, cells in columns.items()})
        for field in table.omitted:
            row.pop(field, None)


def relation_keys(table: types_pb2.Table) -> list[tuple[str, int, int]]:
    pairs = zip(table.entities, table.targets, strict=True)
    return [(table.components[0], source, target) for source, target in pairs]


def apply_edit(row: Row, field: str, edit: world_pb2.Edit) -> None:
    parent: Any = row
    key: Any = field
    for step in edit.path:
        parent = parent[key]
        key = int(step) if isinstance(parent, list) else step
    if edit.HasField("set"):
        parent[key] = json_format.MessageToDict(edit.set)
    elif edit.HasField("splice"):
        inserted = [json_format.MessageToDict(value) for value in edit.splice.insert]
        parent[key][edit.splice.index : edit.splice.index + edit.splice.remove] = inserted
    elif edit.erase:
        del parent[key]
    else:
        parent[key] += edit.append


class Copy:
    """All that a client holds of one view."""

    def __init__(self) -> None:
        self.entities: dict[int, Row] = {}
        # By type, source and target.
        self.relations: dict[tuple[str, int, int], Row] = {}
        self.resources: dict[str, Row] = {}

    def apply(self, delta: world_pb2.ViewDelta) -> None:
        for entity in delta.left:
            del self.entities[entity]
        for table in delta.entered:
            self.entities.update({entity: {} for entity in table.entities})
            write_rows(self.entities, table.entities, table)
        for table in delta.updated:
            write_rows(self.entities, table.entities, table)
        for table in delta.unrelated:
            for key in relation_keys(table):
                del self.relations[key]
        for table in delta.related:
            write_rows(self.relations, relation_keys(table), table)
        for name in delta.resources_left:
            del self.resources[name]
        for table in delta.resources:
            write_rows(self.resources, table.components, table)
        for edited in delta.edited:
            row = self._row_of(edited.field.partition(".")[0], edited.entity, edited.target)
            for edit in edited.edits:
                apply_edit(row, edited.field, edit)
        if delta.error:
            raise SystemExit(f"view {delta.view} was dropped: {delta.error}")

    def _row_of(self, type_name: str, entity: int, target: int) -> Row:
        if not entity:
            return self.resources[type_name]
        return self.relations[type_name, entity, target] if target else self.entities[entity]
