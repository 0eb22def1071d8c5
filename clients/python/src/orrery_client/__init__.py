"""Reads, changes and follows an Orrery world. Start with `connect`."""

from ._errors import (
    Aborted,
    AlreadyExists,
    DeadlineExceeded,
    Error,
    FailedPrecondition,
    Gap,
    InvalidArgument,
    NotAccepted,
    NotFound,
    PermissionDenied,
    ResourceExhausted,
    Unauthenticated,
    Unavailable,
)
from ._observe import Notification, Observer
from ._query import QueryResult
from ._selector import Comparison, Selector
from ._stamp import Stamp
from ._verdict import Verdict
from ._watch import Frame, Region, View
from ._world import World, connect

__all__ = [
    "Aborted",
    "AlreadyExists",
    "Comparison",
    "DeadlineExceeded",
    "Error",
    "FailedPrecondition",
    "Frame",
    "Gap",
    "InvalidArgument",
    "NotAccepted",
    "NotFound",
    "Notification",
    "Observer",
    "PermissionDenied",
    "QueryResult",
    "Region",
    "ResourceExhausted",
    "Selector",
    "Stamp",
    "Unauthenticated",
    "Unavailable",
    "Verdict",
    "View",
    "World",
    "connect",
]
