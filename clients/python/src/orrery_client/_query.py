"""Joins the tables of a Query's responses into one array for each field."""

from collections.abc import Iterable

import numpy as np

from ._columns import Array, decode_column, decode_ids, dtype_of
from ._protocol import Message
from ._rows import apply_edit
from ._schema import Catalog, Catalogs, is_within, type_in
from ._selector import Selection
from ._stamp import Stamp, stamp_of


class QueryResult(dict[str, Array]):
    """An array for each field, by its full name, and the ids as "entity"."""

    #: The one state of the world that all rows show.
    stamp: Stamp
    #: The number of entities that match, regardless of the limit.
    matched: int
    #: The arrays of each relation that was asked for, with a row for each "entity" and "target".
    relations: dict[str, dict[str, Array]]


class _Table:
    def __init__(self, catalog: Catalog, table: Message) -> None:
        self.types = set(table.components)
        self.columns = {"entity": decode_ids(table.entities), "target": decode_ids(table.targets)}
        self.count = len(self.columns["entity"])
        for column in table.columns if self.count else ():
            self.columns[column.field] = decode_column(catalog.shape_of(column.field), column)

    def find(self, edits: Message) -> int | None:
        if edits.field not in self.columns:
            return None
        matches = self.columns["entity"] == np.uint64(edits.entity)
        if edits.target:
            matches &= self.columns["target"] == np.uint64(edits.target)
        return int(matches.argmax()) if matches.any() else None


def _apply_edits(catalog: Catalog, tables: list[_Table], edits: Message) -> None:
    for table in reversed(tables):
        row = table.find(edits)
        if row is not None:
            for edit in edits.edits:
                apply_edit(catalog.shape_of(edits.field), table.columns[edits.field], row, edit)
            return


def _join(tables: list[_Table], name: str, dtype: str, *, masked: bool = False) -> Array:
    count = sum(table.count for table in tables)
    values, missing = np.zeros(count, dtype), np.zeros(count if masked else 0, bool)
    start = 0
    for table in tables:
        if name in table.columns:
            values[start : start + table.count] = table.columns.pop(name)
        else:
            missing[start : start + table.count] = True
        start += table.count
    return np.ma.MaskedArray(values, missing) if masked else values


def _join_fields(
    catalog: Catalog, tables: list[_Table], names: list[str], required: list[str]
) -> dict[str, Array]:
    sent = list(dict.fromkeys(column for table in tables for column in table.columns))
    arrays = {}
    for name in names:
        optional = type_in(name) not in required
        columns = [one for one in sent if is_within(one, name)] or catalog.columns_of(name)
        for column in columns:
            arrays[column] = _join(tables, column, dtype_of(catalog, column), masked=optional)
        if optional and not columns:
            has_tag = np.array([name in table.types for table in tables], bool)
            arrays[name] = has_tag.repeat([table.count for table in tables] or 0)
    return arrays


def read_query(catalogs: Catalogs, selection: Selection, call: Iterable[Message]) -> QueryResult:
    result = QueryResult()
    tables: list[_Table] = []
    links: list[_Table] = []
    for response in call:
        catalog = catalogs.of(response)
        result.stamp, result.matched = stamp_of(response), response.matched
        tables += [_Table(catalog, table) for table in response.tables]
        links += [_Table(catalog, table) for table in response.relations]
        for edits in response.edited:
            _apply_edits(catalog, links if edits.target else tables, edits)

    relations = [name for name in selection.names if catalog.kind_of(name) == "relation"]
    fields = [name for name in selection.names if name not in relations]
    result["entity"] = _join(tables, "entity", "uint64")
    result.update(_join_fields(catalog, tables, fields, selection.required))
    result.relations = {}
    for relation in dict.fromkeys(map(type_in, relations)):
        own = [table for table in links if relation in table.types]
        names = [name for name in relations if type_in(name) == relation]
        result.relations[relation] = {
            "entity": _join(own, "entity", "uint64"),
            "target": _join(own, "target", "uint64"),
            **_join_fields(catalog, own, names, [relation]),
        }
    return result
