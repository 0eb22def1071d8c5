"""Reads tokens and certificates, and decides where a token may go."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import grpc

from ._errors import InvalidArgument

FilePath: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class Credentials:
    token: str | None = field(repr=False)
    #: gRPC's channel credentials, or None for plain text.
    tls: Any
    tls_server_name: str | None
    insecure: bool

    @property
    def metadata(self) -> list[tuple[str, str]]:
        return [("authorization", f"Bearer {self.token}")] if self.token else []

    def require_safe_for(self, address: str) -> None:
        if self.token and not (self.tls or self.insecure or is_loopback(address)):
            raise InvalidArgument(
                f"the token would go to {address} in plain text; "
                "pass tls_ca or tls=True, or allow it with insecure=True"
            )


def is_loopback(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def read_token(token: str | None, token_file: FilePath | None) -> str | None:
    if token is not None and token_file is not None:
        raise InvalidArgument("give token or token_file, and not both")
    if token_file is not None:
        try:
            token = Path(token_file).read_text("utf-8-sig", errors="replace")
        except OSError as error:
            # The message leaves out the path, because it may be the token itself.
            raise InvalidArgument(f"cannot read token_file: {error.strerror}") from None
        token = "\n".join(line for line in token.splitlines() if not line.lstrip().startswith("#"))
    if token is None:
        return None
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise InvalidArgument("a token is one word of ASCII, with no role before it")
    return token.strip()


def _read_pem(name: str, path: FilePath | None) -> bytes | None:
    if path is None:
        return None
    try:
        text = Path(path).read_bytes().replace(b"\xef\xbb\xbf", b"")
    except OSError as error:
        shown = "" if "-----BEGIN " in str(path) else f" {path}"
        raise InvalidArgument(f"cannot read {name}{shown}: {error.strerror}") from None
    if b"-----BEGIN " not in text:
        raise InvalidArgument(f"{name} {path} is not PEM")
    return text


def read_tls(ca: FilePath | None, cert: FilePath | None, key: FilePath | None) -> Any:
    if (cert is None) != (key is None):
        raise InvalidArgument("tls_cert and tls_key go together")
    return grpc.ssl_channel_credentials(
        _read_pem("tls_ca", ca), _read_pem("tls_key", key), _read_pem("tls_cert", cert)
    )
