"""The world's types, which say what each number and string on the wire stands for."""

import re
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ._protocol import Message, method_named
from ._transport import Transport

INTEGERS = {"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"}
FLOATS = {"f32", "f64"}
_MAX_COLUMNS = 1024


@dataclass(frozen=True)
class Enumeration:
    numbers: dict[str, int]
    names: dict[int, str]
    is_flags: bool


@dataclass
class Shape:
    """A type, or a part of one. One that the catalog lacks has the type "unknown"."""

    type: str = "unknown"
    members: dict[str, "Shape"] = field(default_factory=dict)
    element: "Shape | None" = None
    key: "Shape | None" = None
    #: An array's length, or that of a struct whose members are named 0, 1 and so on.
    length: int = 0
    enumeration: Enumeration | None = None

    @property
    def content(self) -> "Shape":
        """The shape that an optional holds, or else this one."""
        return self.element.content if self.type == "optional" and self.element else self

    def child(self, step: str) -> "Shape":
        content = self.content
        return content.element or content.members.get(step) or Shape()

    def at(self, steps: Iterable[str]) -> "Shape":
        shape = self
        for step in steps:
            shape = shape.child(step)
        return shape

    def count_leaves(self) -> int:
        if self.type == "array":
            return self.length * self.child("0").count_leaves()
        return sum(one.count_leaves() for one in self.members.values()) if self.members else 1

    def leaves(self, name: str, with_arrays: bool) -> Iterator[str]:
        if self.type == "struct":
            for step, member in self.members.items():
                yield from member.leaves(f"{name}.{step}", with_arrays)
        elif self.type == "array" and with_arrays:
            for index in range(self.length):
                yield from self.child("0").leaves(f"{name}.{index}", with_arrays)
        else:
            yield name


def split_path(path: str) -> list[str]:
    if "\\" not in path:
        return path.split(".")
    steps = re.findall(r"(?:^|\.)((?:\\.|[^.])*)", path, re.DOTALL)
    return [re.sub(r"\\(.)", r"\1", step, flags=re.DOTALL) for step in steps]


def type_in(path: str) -> str:
    return path.partition(".")[0]


def is_within(path: str, outer: str) -> bool:
    return path == outer or path.startswith(outer + ".")


def enum_name(message: Message, name: str, prefix: str) -> str:
    """Returns a protobuf enum's value without its prefix, in lower case."""
    values = message.DESCRIPTOR.fields_by_name[name].enum_type.values_by_number
    number = getattr(message, name)
    return str(values[number].name).removeprefix(prefix).lower() if number in values else "unknown"


def _shape_of(described: Message) -> Shape:
    kind = enum_name(described, "type", "FIELD_TYPE_")
    if kind == "struct":
        return _struct_of(described.members)
    shape = Shape(kind, length=described.length)
    if described.HasField("element"):
        shape.element = _shape_of(described.element)
    if described.HasField("key"):
        shape.key = _shape_of(described.key)
    if described.HasField("enumeration"):
        listed = described.enumeration
        numbers = {m.name: m.value % 2**64 if kind == "u64" else m.value for m in listed.members}
        names = {number: name for name, number in reversed(numbers.items())}
        shape.enumeration = Enumeration(
            numbers, names, enum_name(listed, "kind", "KIND_") == "flags"
        )
    return shape


def _struct_of(fields: Iterable[Message]) -> Shape:
    root = Shape("struct")
    structs = []
    for described in fields:
        *groups, name = described.name.split(".")
        parent = root
        for group in groups:
            if group not in parent.members:
                parent.members[group] = Shape("struct")
                structs.append(parent.members[group])
            parent = parent.members[group]
        parent.members[name] = _shape_of(described)
    for struct in structs:
        if all(str(index) in struct.members for index in range(len(struct.members))):
            struct.length = len(struct.members)
    return root


class Catalog:
    def __init__(self, described: Message) -> None:
        self.described = described
        types = described.types
        #: A struct with a member for each type.
        self.root = Shape("struct", {one.name: _struct_of(one.fields) for one in types})
        self.replies = {one.name: _struct_of(one.reply_fields) for one in types}
        self._kinds = {one.name: enum_name(one, "kind", "KIND_") for one in types}

    def kind_of(self, path: str) -> str | None:
        return self._kinds.get(type_in(path))

    def shape_of(self, path: str) -> Shape:
        return self.root.at(split_path(path))

    def may_be_missing(self, path: str) -> bool:
        """Returns whether the path passes a list, a map or an optional."""
        steps = split_path(path)
        parents = (self.root.at(steps[:count]) for count in range(len(steps)))
        return any(parent.type not in ("struct", "array") for parent in parents)

    def columns_of(self, path: str) -> list[str]:
        """Returns the columns that a path selects, for a result with no row to show them."""
        if self.may_be_missing(path):
            return [path]
        with_arrays = self.shape_of(type_in(path)).count_leaves() <= _MAX_COLUMNS
        return list(self.shape_of(path).leaves(path, with_arrays))


class Catalogs:
    """Keeps the catalog of each recent version of the schema."""

    def __init__(self, transport: Transport, timeout: float, connect_timeout: float) -> None:
        self._transport = transport
        self._timeout = timeout
        self._lock = threading.Lock()
        self._by_version: dict[tuple[int, int], Catalog] = {}
        self.latest = self._fetch(connect_timeout)

    def _fetch(self, timeout: float) -> Catalog:
        method = method_named("Describe")
        return Catalog(self._transport.unary(method, method.request(), timeout))

    def refresh(self) -> Catalog:
        self.latest = catalog = self._fetch(self._timeout)
        return catalog

    def of(self, response: Message) -> Catalog:
        version = (response.stamp.timeline, response.stamp.schema_version)
        with self._lock:
            catalog = self._by_version.get(version)
        if catalog is None:
            catalog = self.refresh()
            with self._lock:
                self._by_version = dict([*self._by_version.items(), (version, catalog)][-8:])
        return catalog
