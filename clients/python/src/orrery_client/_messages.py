"""Converts between protobuf's messages and dicts. Unlike in JSON, integers and bytes stay so."""

from collections.abc import Mapping
from typing import Any

from ._errors import InvalidArgument
from ._protocol import Message

#: Stands for a Value of no kind, which no field takes.
NO_KIND = object()


def read_json(value: Message) -> Any:
    """Reads a google.protobuf.Value."""
    kind = value.WhichOneof("kind")
    if kind == "struct_value":
        return read_struct(value.struct_value)
    if kind == "list_value":
        return [read_json(element) for element in value.list_value.values]
    return None if kind in (None, "null_value") else getattr(value, kind)


def read_struct(struct: Message) -> dict[str, Any]:
    fields = struct.fields
    # Protobuf's maps have no order, and this one is at least the same in each run.
    return {key: read_json(fields[key]) for key in sorted(fields)}


def _write_json(out: Message, value: Any) -> None:
    if value is NO_KIND:
        out.SetInParent()
    elif value is None:
        out.null_value = 0
    elif isinstance(value, bool):
        out.bool_value = value
    elif isinstance(value, str):
        out.string_value = value
    elif isinstance(value, int) and abs(value) >= 2**53:
        out.string_value = str(value)
    elif isinstance(value, Mapping):
        _write(out.struct_value, value)
    elif isinstance(value, list | tuple):
        out.list_value.SetInParent()
        for element in value:
            _write_json(out.list_value.values.add(), element)
    else:
        out.number_value = value


def _is_map(field: Any) -> bool:
    return field.message_type is not None and field.message_type.GetOptions().map_entry


def _is_list(content: Any) -> bool:
    return hasattr(content, "extend")


def _write(out: Message, value: Any) -> None:
    kind = out.DESCRIPTOR.full_name
    if kind == "google.protobuf.Value":
        return _write_json(out, value)
    out.SetInParent()
    for name, given in value.items():
        if kind == "google.protobuf.Struct":
            _write_json(out.fields[name], given)
        else:
            _write_field(out, name, given)


def _write_field(out: Message, name: str, given: Any) -> None:
    fields = out.DESCRIPTOR.fields_by_name
    if name not in fields:
        known = ", ".join(fields) or "none"
        raise InvalidArgument(f'{out.DESCRIPTOR.name} has no field "{name}"; it has {known}')
    field, content = fields[name], getattr(out, name)
    try:
        if _is_map(field):
            for key, entry in given.items():
                _write(content[key], entry)
        elif _is_list(content) and isinstance(given, str | bytes | Mapping):
            raise TypeError("it takes a list")
        elif _is_list(content) and field.message_type is not None:
            for element in given:
                _write(content.add(), element)
        elif _is_list(content):
            content.extend(given)
        elif field.message_type is not None:
            _write(content, given)
        elif field.enum_type is not None and isinstance(given, str):
            setattr(out, name, _enum_number(field.enum_type, given))
        else:
            setattr(out, name, given)
    except InvalidArgument:
        raise
    except (AttributeError, TypeError, ValueError) as error:
        owner = getattr(out, "field", "") or f"{out.DESCRIPTOR.name}.{name}"
        raise InvalidArgument(f"{owner}: {error}") from None


def _enum_number(enum: Any, name: str) -> Any:
    if name not in enum.values_by_name:
        raise ValueError(f'it takes one of {", ".join(enum.values_by_name)}, not "{name}"')
    return enum.values_by_name[name].number


def from_dict(kind: Any, fields: Mapping[str, Any]) -> Message:
    message = kind()
    for name, given in fields.items():
        _write_field(message, name, given)
    return message


def _read(field: Any, content: Any) -> Any:
    if field.enum_type is not None and content in field.enum_type.values_by_number:
        return field.enum_type.values_by_number[content].name
    if field.message_type is None:
        return content
    if field.message_type.full_name == "google.protobuf.Value":
        return read_json(content)
    if field.message_type.full_name == "google.protobuf.Struct":
        return read_struct(content)
    return to_dict(content)


def to_dict(message: Message) -> dict[str, Any]:
    """Gives every field, with None for a message that is not set."""
    result: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        content = getattr(message, field.name)
        if _is_map(field):
            entry = field.message_type.fields_by_name["value"]
            result[field.name] = {key: _read(entry, content[key]) for key in sorted(content)}
        elif _is_list(content):
            result[field.name] = [_read(field, element) for element in content]
        elif field.message_type is not None and not message.HasField(field.name):
            result[field.name] = None
        else:
            result[field.name] = _read(field, content)
    return result
