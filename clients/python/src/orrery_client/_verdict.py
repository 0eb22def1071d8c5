from dataclasses import dataclass
from typing import Any

from ._errors import NotAccepted
from ._messages import read_struct
from ._protocol import Message
from ._schema import Catalog, Shape, enum_name
from ._values import decode


@dataclass(frozen=True)
class Verdict:
    """What the game made of one input."""

    #: One of "accepted", "cancelled", "failed", "unread" and "invalid".
    outcome: str = "accepted"
    reason: str = ""
    reply: dict[str, Any] | None = None
    #: Whether the reason and the reply were left out for their size.
    omitted: bool = False

    @property
    def accepted(self) -> bool:
        return self.outcome == "accepted"


def decode_verdict(catalog: Catalog, input_type: str, verdict: Message) -> Verdict:
    reply = None
    if verdict.HasField("reply"):
        reply = decode(catalog.replies.get(input_type, Shape()), read_struct(verdict.reply))
    return Verdict(
        enum_name(verdict, "outcome", "OUTCOME_"), verdict.reason, reply, verdict.omitted
    )


def require_accepted(input_type: str, verdict: Verdict) -> None:
    if not verdict.accepted:
        error = NotAccepted(f"{input_type} was not accepted: {verdict.reason or verdict.outcome}")
        error.outcome, error.reason, error.reply = verdict.outcome, verdict.reason, verdict.reply
        raise error
