"""The API's methods and messages.

They are made from descriptors, in pools of their own. Unlike generated modules, those load under
any version of protobuf, and cannot clash with an `orrery.v1` that a program generates for itself.
"""

import enum
import functools
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from typing import Any, TypeAlias

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from ._errors import InvalidArgument

Message: TypeAlias = Any

_Field = descriptor_pb2.FieldDescriptorProto
# A packed list of numbers has the wire format of bytes. Streams read these lists as bytes, so that
# NumPy can take them with no Python object for each number.
_PACKED = {
    "Column": {"floats", "doubles", "ints", "uints", "bools", "entities"},
    "Table": {"entities", "targets"},
}


class Effect(enum.Enum):
    """What a call does, which decides whether it may be sent again after a lost answer."""

    READ = enum.auto()
    #: A write that has a request id, or that does nothing the second time.
    REPEATABLE = enum.auto()
    UNREPEATABLE = enum.auto()


@dataclass(frozen=True)
class Method:
    path: str
    request: Any
    response: Any
    effect: Effect
    streams: bool
    takes_request_id: bool


def _load_pool(packed: Mapping[str, set[str]]) -> tuple[Any, list[str]]:
    data = resources.files("orrery_client").joinpath("api.binpb").read_bytes()
    files = descriptor_pb2.FileDescriptorSet.FromString(data).file
    pool: Any = descriptor_pool.DescriptorPool()
    for file in files:
        for message in file.message_type:
            for field in message.field:
                if field.name in packed.get(message.name, ()):
                    field.type = _Field.TYPE_BYTES
        pool.AddSerializedFile(file.SerializeToString())
    return pool, [file.name for file in files]


def _class_of(pool: Any, name: str) -> Any:
    factory: Any = message_factory
    descriptor = pool.FindMessageTypeByName(name)
    if hasattr(factory, "GetMessageClass"):
        return factory.GetMessageClass(descriptor)
    return factory.MessageFactory(pool).GetPrototype(descriptor)


def _effect_of(name: str, takes_request_id: bool, streams: bool) -> Effect:
    if takes_request_id or name in ("Pause", "Resume"):
        return Effect.REPEATABLE
    reads = streams or name.startswith(("Describe", "Get", "Hash", "List"))
    return Effect.READ if reads else Effect.UNREPEATABLE


@functools.cache
def _methods() -> dict[str, Method]:
    pool, files = _load_pool({})
    packed_pool, _ = _load_pool(_PACKED)
    methods = {}
    for file in files:
        for service in pool.FindFileByName(file).services_by_name.values():
            for one in service.methods:
                streams = one.name in ("Query", "Observe", "Watch", "WatchTicks")
                takes_request_id = "options" in one.input_type.fields_by_name
                methods[one.name] = Method(
                    f"/{service.full_name}/{one.name}",
                    _class_of(pool, one.input_type.full_name),
                    _class_of(packed_pool if streams else pool, one.output_type.full_name),
                    _effect_of(one.name, takes_request_id, streams),
                    streams,
                    takes_request_id,
                )
    return methods


def method_named(name: str) -> Method:
    if name not in _methods():
        raise InvalidArgument(f'there is no method "{name}"; there are {", ".join(_methods())}')
    return _methods()[name]
