"""The calls that a program makes."""

import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self, SupportsIndex, TypeVar, Unpack

import numpy as np
from numpy.typing import NDArray

from ._columns import Columns, encode_columns, to_lists
from ._credentials import Credentials, FilePath, read_tls, read_token
from ._entities import (
    Values,
    decode_entity,
    decode_struct,
    encode_changes,
    encode_spawn,
    encode_struct,
    encode_structs,
)
from ._errors import Error, InvalidArgument
from ._messages import from_dict, to_dict
from ._observe import Observer
from ._protocol import Message, method_named
from ._query import QueryResult, read_query
from ._schema import Catalog, Catalogs, type_in
from ._selector import (
    Comparison,
    Entities,
    Names,
    Selection,
    Selector,
    encode_comparisons,
    to_id,
    to_ids,
    to_names,
)
from ._stamp import Stamp, stamp_of
from ._transport import Transport
from ._verdict import Verdict, decode_verdict, require_accepted
from ._watch import Region, View, encode_region

T = TypeVar("T")


def connect(
    target: str | Sequence[str] = "127.0.0.1:7460",
    *,
    token: str | None = None,
    token_file: FilePath | None = None,
    tls: bool = False,
    tls_ca: FilePath | None = None,
    tls_cert: FilePath | None = None,
    tls_key: FilePath | None = None,
    tls_server_name: str | None = None,
    insecure: bool = False,
    timeout: float = 30,
    connect_timeout: float = 5,
) -> "World":
    """Connects to the daemon at HOST:PORT, or to a cluster's members, in a list or with commas.

    Any `tls_*` argument turns TLS on. `insecure` lets a token leave this machine without it.
    `timeout` is the seconds that each call may take with its retries, and that a stream may take to
    reconnect.
    """
    uses_tls = tls or tls_ca or tls_cert or tls_key or tls_server_name
    credentials = Credentials(
        read_token(token, token_file),
        read_tls(tls_ca, tls_cert, tls_key) if uses_tls else None,
        tls_server_name,
        insecure,
    )
    addresses = target.split(",") if isinstance(target, str) else target
    transport = Transport([address.strip() for address in addresses], credentials)
    try:
        return World(transport, Catalogs(transport, timeout, connect_timeout), timeout)
    except BaseException:
        transport.close()
        raise


class World:
    """A connection to a world, which threads may share. `connect` makes one.

    Each write applies whole or not at all, and at most once however often it is retried. Give a
    `request_id` of your own to extend that to your own retries.
    """

    def __init__(self, transport: Transport, catalogs: Catalogs, timeout: float) -> None:
        self._transport = transport
        self._catalogs = catalogs
        self._timeout = timeout

    def spawn(
        self, values: Values | None = None, *, bundle: str = "", request_id: str | None = None
    ) -> int:
        """Makes an entity from a bundle and from values as `get` gives them. Returns its id."""
        response = self._send("Spawn", lambda c: encode_spawn(c, values, bundle), request_id)
        return int(response.entities[0])

    def spawn_many(
        self,
        columns: Columns | int,
        values: Values | None = None,
        *,
        bundle: str = "",
        request_id: str | None = None,
    ) -> NDArray[np.uint64]:
        """Makes an entity for each row of `columns`, or so many. All get `bundle` and `values`."""
        lists = {} if isinstance(columns, int | np.integer) else to_lists(columns)
        count = columns if isinstance(columns, int | np.integer) else _count_rows(lists)
        if count == 0:
            return np.zeros(0, np.uint64)

        def build(catalog: Catalog) -> dict[str, Any]:
            shared = encode_spawn(catalog, values, bundle)
            return {**shared, "count": count, "columns": encode_columns(catalog, lists)}

        return np.fromiter(self._send("Spawn", build, request_id).entities, np.uint64)

    def get(self, entity: SupportsIndex, *fields: str) -> dict[str, Any]:
        """Returns an entity's components and relations by name, or only the `fields` given."""
        return self.get_many([entity], *fields)[0]

    def get_many(self, entities: Iterable[SupportsIndex], *fields: str) -> list[dict[str, Any]]:
        """Returns what `get` would for each entity, as of one moment."""
        response = self._unary("Get", {"entities": to_ids(entities), "fields": fields})
        catalog = self._catalogs.of(response)
        return [decode_entity(catalog, entity) for entity in response.entities]

    def resource(self, name: str) -> dict[str, Any]:
        """Returns a resource. With a name such as "Weather.sky", the dict has only that part."""
        response = self._unary("Get", {"resources": [name]})
        struct = response.resources[type_in(name)]
        return decode_struct(self._catalogs.of(response), type_in(name), struct)

    def update(
        self,
        entities: Entities | None = None,
        values: Values | None = None,
        *,
        resources: Values | None = None,
        expect: Sequence[Comparison] = (),
        request_id: str | None = None,
    ) -> Stamp:
        """Changes entities and resources, or raises `Aborted` unless all of `expect` holds.

        A component keeps the fields that are left out, and a relation gets their defaults. None
        in place of a component or a relation removes it.
        """
        if entities is None and values is not None:
            raise InvalidArgument("give the entities that get these values")
        ids = [] if entities is None else to_ids(entities)

        def build(catalog: Catalog) -> dict[str, Any]:
            return {
                **encode_changes(catalog, {} if values is None else values),
                "entities": ids,
                "resources": encode_structs(catalog, resources or {}),
                "expect": encode_comparisons(catalog, expect),
            }

        return stamp_of(self._send("Update", build, request_id))

    def update_many(
        self, columns: Columns, *, expect: Sequence[Comparison] = (), request_id: str | None = None
    ) -> Stamp:
        """Gives each entity in the column "entity" its row's values, as `query` gives them."""
        lists = to_lists(columns)
        if "entity" not in lists:
            raise InvalidArgument('the columns need one named "entity", with the ids')
        ids = to_ids(lists.pop("entity"))

        def build(catalog: Catalog) -> dict[str, Any]:
            return {
                "entities": ids,
                "columns": encode_columns(catalog, lists if ids else {}),
                "expect": encode_comparisons(catalog, expect),
            }

        return stamp_of(self._send("Update", build, request_id))

    def despawn(
        self, entities: Entities, *, missing_ok: bool = False, request_id: str | None = None
    ) -> int:
        """Returns how many entities were despawned, including those that went by cascade."""
        request = {"entities": to_ids(entities), "ignore_missing": missing_ok}
        return int(self._unary("Despawn", request, request_id).despawned)

    def despawn_matching(
        self, *, request_id: str | None = None, **selector: Unpack[Selector]
    ) -> int:
        """Despawns the entities that match. The selector needs at least one term."""
        encode = Selection(selector).encode_selector
        return int(self._send("Despawn", lambda c: {"selector": encode(c)}, request_id).despawned)

    def query(
        self,
        *fields: str,
        optional: Names = (),
        limit: int | None = None,
        **selector: Unpack[Selector],
    ) -> QueryResult:
        """Returns arrays of `fields`, with a row for each matching entity that has all of them.

        An entity need not have the `optional` ones, whose arrays are masked where it does not.
        """
        if limit is not None and limit < 1:
            raise InvalidArgument(f"limit is at least 1, or None for all rows, and not {limit}")
        method, selection = method_named("Query"), Selection(selector, fields, optional)

        def read(call: Iterable[Message]) -> QueryResult:
            return read_query(self._catalogs, selection, call)

        def run(catalog: Catalog) -> QueryResult:
            request = from_dict(method.request, {**selection.encode(catalog), "limit": limit or 0})
            return self._transport.run(method, request, self._timeout, read)

        return self._with_catalog(run)

    def count(self, **selector: Unpack[Selector]) -> int:
        """Returns how many entities match."""
        return self.query(limit=1, **selector).matched

    def emit(
        self,
        input_type: str,
        value: Values | None = None,
        *,
        sender: SupportsIndex = 0,
        wait: bool = True,
        request_id: str | None = None,
    ) -> dict[str, Any]:
        """Hands an input to the game, and returns its reply or raises `NotAccepted`.

        That takes a tick. With `wait=False` it returns an empty dict once the input is queued.
        """

        def build(catalog: Catalog) -> dict[str, Any]:
            struct = encode_struct(catalog, input_type, {} if value is None else value)
            one = {"type": input_type, "value": struct, "sender": to_id(sender)}
            return {"inputs": [one], "skip_verdicts": not wait}

        response = self._send("Emit", build, request_id)
        if not wait:
            return {}
        verdict = decode_verdict(self._catalog_after(response), input_type, response.verdicts[0])
        require_accepted(input_type, verdict)
        return verdict.reply or {}

    def emit_many(
        self,
        input_type: str,
        columns: Columns,
        *,
        senders: Iterable[SupportsIndex] = (),
        request_id: str | None = None,
    ) -> list[Verdict]:
        """Hands over an input for each row, and returns their verdicts. A column is a field."""
        lists = {
            name if type_in(name) == input_type else f"{input_type}.{name}": values
            for name, values in to_lists(columns).items()
        }
        batch = {"type": input_type, "senders": to_ids(senders)}
        if not batch["senders"] and _count_rows(lists) == 0:
            return []

        def build(catalog: Catalog) -> dict[str, Any]:
            return {"batches": [{**batch, "columns": encode_columns(catalog, lists)}]}

        response = self._send("Emit", build, request_id)
        catalog, answers = self._catalog_after(response), response.batches[0]
        verdicts = [Verdict()] * int(answers.count)
        for row, verdict in zip(answers.rows, answers.verdicts, strict=True):
            verdicts[row] = decode_verdict(catalog, input_type, verdict)
        return verdicts

    def observe(
        self,
        *,
        events: Names = (),
        added: Names = (),
        removed: Names = (),
        spawned: bool = False,
        despawned: bool = False,
        target: SupportsIndex = 0,
        values: bool = True,
        existing: bool = False,
        after: Stamp | None = None,
    ) -> Observer:
        """Follows what happens from now on, or `after` an earlier observer's stamp.

        `existing` first reports what exists, as spawned and added. `target` narrows relations.
        """
        if not (events or added or removed or spawned or despawned):
            raise InvalidArgument("give events, added, removed, spawned or despawned")
        if existing and after:
            raise InvalidArgument("give existing or after, and not both")
        fields = {
            "on_event": to_names(events),
            "on_add": to_names(added),
            "on_remove": to_names(removed),
            "on_spawned": spawned,
            "on_despawned": despawned,
            "target": to_id(target),
            "include_values": values,
            **({"include_existing": True} if existing else {}),
            **({"after": Stamp(*after)._asdict()} if after else {}),
        }
        request = from_dict(method_named("Observe").request, fields)
        return Observer(self._transport, self._catalogs, request, self._timeout)

    def watch(
        self,
        *fields: str,
        optional: Names = (),
        region: Region | None = None,
        every_ticks: int = 1,
        **selector: Unpack[Selector],
    ) -> View:
        """Returns a filled copy of what `query` would select. `fields` may name resources too."""
        selection = Selection(selector, fields, optional)

        def start(catalog: Catalog) -> View:
            view = selection.encode(catalog, with_resources=True)
            if region:
                view["region"] = encode_region(region)
            given = {"set": [view], "every_ticks": every_ticks}
            request = from_dict(method_named("Watch").request, given)
            return View(self._transport, self._catalogs, request, self._timeout)

        return self._with_catalog(start)

    def status(self) -> dict[str, Any]:
        """Returns the fields of GetStatusResponse, such as "paused", "entities" and "stamp"."""
        return self.call("GetStatus")

    def describe(self) -> dict[str, Any]:
        """Returns the world's "types" and "bundles"."""
        return to_dict(self._catalogs.refresh().described)

    def pause(self) -> Stamp:
        """Stops the ticks. Reads and writes go on."""
        return stamp_of(self._unary("Pause", {}))

    def resume(self) -> Stamp:
        """Starts the ticks again."""
        return stamp_of(self._unary("Resume", {}))

    def step(self, ticks: int = 1) -> Stamp:
        """Runs ticks on a paused world. If its answer is lost, it raises and is not sent again."""
        if ticks < 1:
            raise InvalidArgument(f"ticks is at least 1, and not {ticks}")
        return stamp_of(self._unary("Step", {"ticks": ticks}))

    def call(self, method: str, /, **request: Any) -> dict[str, Any]:
        """Calls any method that does not stream, with the fields that its proto file names."""
        if method_named(method).streams:
            raise InvalidArgument(f"{method} is a stream; use query, observe or watch")
        return to_dict(self._unary(method, request))

    def close(self) -> None:
        """Ends the connection, and its calls and streams."""
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _unary(
        self, name: str, fields: Mapping[str, Any], request_id: str | None = None
    ) -> Message:
        method = method_named(name)
        request = from_dict(method.request, fields)
        if method.takes_request_id:
            request_id = request.options.request_id or request_id or uuid.uuid4().hex
            request.options.request_id = request_id
        try:
            return self._transport.unary(method, request, self._timeout)
        except Error as error:
            error.request_id = request_id
            raise

    def _send(
        self, name: str, build: Callable[[Catalog], Mapping[str, Any]], request_id: str | None
    ) -> Message:
        request_id = request_id or uuid.uuid4().hex
        return self._with_catalog(lambda catalog: self._unary(name, build(catalog), request_id))

    def _with_catalog(self, attempt: Callable[[Catalog], T]) -> T:
        """Tries again if the types have changed since they were read. A refusal has no effect."""
        catalog = self._catalogs.latest
        try:
            return attempt(catalog)
        except InvalidArgument:
            fresh = self._catalogs.refresh()
            if fresh.described == catalog.described:
                raise
        return attempt(fresh)

    def _catalog_after(self, write: Message) -> Catalog:
        """A write that has been applied must not seem to fail because a later read does."""
        try:
            return self._catalogs.of(write)
        except Error:
            return self._catalogs.latest


def _count_rows(columns: Mapping[str, list[Any]]) -> int:
    return max(map(len, columns.values()), default=0)
