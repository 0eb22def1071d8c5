"""Encodes which entities a call is about, and which of their parts."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsIndex, TypeAlias, TypedDict

from ._columns import to_list
from ._errors import InvalidArgument
from ._schema import Catalog, is_within, type_in
from ._values import encode

#: One name, or several.
Names: TypeAlias = str | Sequence[str]
#: One entity's id, or several.
Entities: TypeAlias = SupportsIndex | Iterable[SupportsIndex]
#: A field, one of == != < <= > >=, and a value.
Comparison: TypeAlias = tuple[str, str, Any]

_OPERATORS = {"==": "EQ", "!=": "NE", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE"}


class Selector(TypedDict, total=False):
    """The keywords that choose entities. An entity must meet all that are given."""

    #: Components that it has, or relations that it has to any target.
    has: Names
    without: Names
    where: Sequence[Comparison]
    #: The target of a relation that it has, by the relation's name.
    related: Mapping[str, SupportsIndex]
    not_related: Mapping[str, SupportsIndex]
    entities: Entities


def to_names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def to_id(entity: Any) -> int:
    # A float has lost the low bits of a large id, and may name another entity.
    if isinstance(entity, bool) or not isinstance(entity, SupportsIndex):
        raise InvalidArgument(f"an entity's id is an integer, not {entity!r}")
    return operator.index(entity)


def to_ids(entities: Entities) -> list[int]:
    if not isinstance(entities, Iterable):
        return [to_id(entities)]
    return [one if type(one) is int else to_id(one) for one in to_list(entities, "entities")]


def encode_comparisons(catalog: Catalog, comparisons: Sequence[Comparison]) -> list[dict[str, Any]]:
    encoded = []
    for comparison in comparisons:
        if isinstance(comparison, str) or len(comparison) != 3 or comparison[1] not in _OPERATORS:
            raise InvalidArgument(
                f'give a list of comparisons such as [("Health.current", "<", 10)], with one of '
                f"{' '.join(_OPERATORS)}, and not {comparison!r}"
            )
        field, symbol, value = comparison
        value = encode(catalog.shape_of(field), value, field)
        encoded.append({"field": field, "op": f"OP_{_OPERATORS[symbol]}", "value": value})
    return encoded


class Selection:
    """A selector, and the parts to send. An entity must have each part that is not optional."""

    def __init__(self, selector: Selector, fields: Names = (), optional: Names = ()) -> None:
        for keyword in selector.keys() - Selector.__optional_keys__:
            raise TypeError(f"got an unexpected keyword argument '{keyword}'")
        self._selector = selector
        self._entities = to_ids(selector["entities"]) if "entities" in selector else None
        self.required = list(dict.fromkeys(type_in(name) for name in to_names(fields)))
        names = list(dict.fromkeys([*to_names(fields), *to_names(optional)]))
        #: No one of these is within another.
        self.names = [a for a in names if not any(is_within(a, b) for b in names if b != a)]

    def encode_selector(self, catalog: Catalog) -> dict[str, Any]:
        given = self._selector
        required = [name for name in self.required if catalog.kind_of(name) != "resource"]
        all_of, related = _split(catalog, required + to_names(given.get("has", ())))
        none_of, not_related = _split(catalog, to_names(given.get("without", ())))
        terms: dict[str, Any] = {
            "all_of": all_of,
            "none_of": none_of,
            "related": related + _patterns(given.get("related", {})),
            "not_related": not_related + _patterns(given.get("not_related", {})),
            "where": encode_comparisons(catalog, given.get("where", ())),
            "entities": None if self._entities is None else {"ids": self._entities},
        }
        return {name: term for name, term in terms.items() if term}

    def encode(self, catalog: Catalog, *, with_resources: bool = False) -> dict[str, Any]:
        """Returns the fields that a QueryRequest and a View share."""
        lists = {"relation": "relations", "resource": "resources" if with_resources else "fields"}
        request: dict[str, Any] = {}
        for name in self.names:
            request.setdefault(lists.get(catalog.kind_of(name) or "", "fields"), []).append(name)
        selector = self.encode_selector(catalog)
        return {**request, "selector": selector} if selector else request


def _split(catalog: Catalog, names: list[str]) -> tuple[list[str], list[dict[str, Any]]]:
    names = list(dict.fromkeys(names))
    relations = [name for name in names if catalog.kind_of(name) == "relation"]
    components = [name for name in names if name not in relations]
    return components, [{"type": name, "any_target": True} for name in relations]


def _patterns(targets: Mapping[str, SupportsIndex]) -> list[dict[str, Any]]:
    return [{"type": name, "target": to_id(target)} for name, target in targets.items()]
