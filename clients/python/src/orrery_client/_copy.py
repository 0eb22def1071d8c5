"""Applies a Watch stream's deltas to a copy of its view."""

from typing import Any

from ._columns import decode_ids
from ._protocol import Message
from ._rows import Place, apply_edit
from ._schema import Catalog, type_in


def _ids(packed: Any) -> list[int]:
    ids: list[int] = decode_ids(packed).tolist()
    return ids


def _pairs(table: Message) -> list[tuple[int, int]]:
    return list(zip(_ids(table.entities), _ids(table.targets), strict=True))


class Copy:
    def __init__(self, requested: list[str]) -> None:
        self.entities: dict[int, dict[str, Any]] = {}
        self.resources: dict[str, dict[str, Any]] = {}
        #: Whether each entity that was touched since this was cleared was in the copy before.
        self.touched: dict[int, bool] = {}
        self._requested = requested
        self._relations: set[str] = set()
        self._places: dict[str, Place] = {}
        self._catalog: Catalog

    def apply(self, catalog: Catalog, delta: Message) -> None:
        if not self._places or catalog is not self._catalog:
            self._catalog, self._places = catalog, {}
        for entity in delta.left:
            self._touch(entity)
            del self.entities[entity]
        for table in delta.entered:
            self._enter(table)
        for table in delta.updated:
            self._write_entities(table)
        for table in delta.unrelated:
            self._unrelate(table)
        for table in delta.related:
            name = table.components[0]
            self._relations.add(name)
            links = [
                self._touch(a).setdefault(name, {}).setdefault(b, {}) for a, b in _pairs(table)
            ]
            self._write([{name: link} for link in links], table)
        for name in delta.resources_left:
            del self.resources[name]
        for table in delta.resources:
            self.resources.setdefault(table.components[0], {})
            self._write([self.resources], table)
        for edits in delta.edited:
            self._edit(edits)

    def _touch(self, entity: int) -> dict[str, Any]:
        self.touched.setdefault(entity, entity in self.entities)
        return self.entities.setdefault(entity, {})

    def _place(self, column: str) -> Place:
        if column not in self._places:
            self._places[column] = Place(self._catalog, column, self._requested)
        return self._places[column]

    def _enter(self, table: Message) -> None:
        components = list(table.components)
        for entity in _ids(table.entities):
            row = self._touch(entity)
            # The daemon does not send an entity's relations again when it enters again.
            for name in row.keys() - self._relations:
                del row[name]
            row.update({name: {} for name in components})
        self._write_entities(table)

    def _write_entities(self, table: Message) -> None:
        self._write([self._touch(entity) for entity in _ids(table.entities)], table)

    def _write(self, rows: list[dict[str, Any]], table: Message) -> None:
        for column in table.columns if rows else ():
            name = type_in(column.field)
            self._place(column.field).write([row[name] for row in rows], column)
        for field in table.omitted:
            self._place(field).forget(rows[0][type_in(field)])

    def _unrelate(self, table: Message) -> None:
        name = table.components[0]
        for source, target in _pairs(table):
            # The relations of an entity that has left went with it.
            if target in self.entities.get(source, {}).get(name, ()):
                row = self._touch(source)
                del row[name][target]
                if not row[name]:
                    del row[name]

    def _edit(self, edits: Message) -> None:
        value = (self._touch(edits.entity) if edits.entity else self.resources)[
            type_in(edits.field)
        ]
        place = self._place(edits.field)
        parent = place.parent_in(value[edits.target] if edits.target else value)
        for edit in edits.edits:
            apply_edit(place.shape, parent, place.key, edit)
