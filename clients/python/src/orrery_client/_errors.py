"""The exceptions, which are named after gRPC's status codes."""

from typing import Any


class Error(Exception):
    """A call failed. Its text is the daemon's own message, where there is one."""

    #: The name of the gRPC status code.
    code = "UNKNOWN"
    #: Whether a write may have taken effect all the same, because its answer was lost.
    maybe_applied = False
    #: The failed write's id. Repeating the call with this `request_id` cannot apply it twice.
    request_id: str | None = None


class InvalidArgument(Error, ValueError):
    """A name is unknown, or a value does not fit its field."""

    code = "INVALID_ARGUMENT"


class NotFound(Error):
    """An entity is not alive, or something else that the call names does not exist."""

    code = "NOT_FOUND"


class AlreadyExists(Error):
    """Another entity has that value of a unique field, or another type has that name."""

    code = "ALREADY_EXISTS"


class Aborted(Error):
    """An expectation does not hold."""

    code = "ABORTED"


class FailedPrecondition(Error):
    """The call does not fit the daemon's state, as a step does not fit a running world."""

    code = "FAILED_PRECONDITION"


class Unauthenticated(Error):
    """The token is missing or unknown."""

    code = "UNAUTHENTICATED"


class PermissionDenied(Error):
    """The token's role does not allow the call."""

    code = "PERMISSION_DENIED"


class ResourceExhausted(Error):
    """The call passes one of the daemon's limits."""

    code = "RESOURCE_EXHAUSTED"


class Unavailable(Error):
    """No daemon could serve the call in time."""

    code = "UNAVAILABLE"


class DeadlineExceeded(Error):
    """The daemon did not answer in time."""

    code = "DEADLINE_EXCEEDED"


class Gap(Error):
    """An observer cannot go on without missing notifications."""

    code = "OUT_OF_RANGE"


class NotAccepted(Error):
    """An input reached the game, which did not accept it."""

    code = "OK"
    #: These three are as in `Verdict`.
    outcome: str
    reason: str
    reply: dict[str, Any] | None


_BY_CODE = {
    kind.code: kind
    for kind in (
        InvalidArgument,
        NotFound,
        AlreadyExists,
        Aborted,
        FailedPrecondition,
        Unauthenticated,
        PermissionDenied,
        ResourceExhausted,
        Unavailable,
        DeadlineExceeded,
    )
}


def error_for(code: str, message: str) -> Error:
    error = _BY_CODE.get(code, Error)(message)
    error.code = code
    return error
