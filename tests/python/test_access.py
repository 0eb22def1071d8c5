import subprocess
from functools import partial
from pathlib import Path

import pytest

from orrery_client import (
    Error,
    InvalidArgument,
    PermissionDenied,
    Unauthenticated,
    connect,
)
from servers import PATIENCE, SMALL_BANK, Daemon, address_of, reserve_port

ADMIN, READER = "a" * 32, "r" * 32


def test_tls_certificates_and_tokens(tmp_path: Path) -> None:
    cert, key, tokens, token = (tmp_path / name for name in ("crt", "key", "tokens", "token"))
    request = "openssl req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=world"
    name = ["-addext", "subjectAltName=DNS:world.test", "-keyout", str(key), "-out", str(cert)]
    subprocess.run([*request.split(), *name], check=True, capture_output=True)
    tokens.write_text(f"admin {ADMIN}\nreader {READER}\n")
    token.write_bytes(f"\ufeff# operations\r\n{ADMIN}\r\n".encode())
    flags = ("--tls-cert", cert, "--tls-key", key, "--tls-client-ca", cert, "--tokens-file", tokens)

    with Daemon(tmp_path, *SMALL_BANK, *flags) as daemon:
        dial = partial(connect, daemon.address, tls_ca=cert, tls_cert=cert, tls_key=key)
        verified = partial(dial, tls_server_name="world.test", connect_timeout=PATIENCE)
        with verified(token_file=token) as admin, verified(token=READER) as reader:
            view = reader.watch("Account")
            entity = admin.spawn({"Account": {}})
            assert view.sync().entered == {entity}
            with pytest.raises(PermissionDenied, match="reader"):
                reader.despawn(entity)
        with pytest.raises(Unauthenticated):
            verified(token="unknown")
        # The certificate is not for this address.
        with pytest.raises(Error) as failure:
            dial(token=ADMIN, connect_timeout=0.3)
        assert failure.value.code in ("UNAVAILABLE", "DEADLINE_EXCEEDED")


def test_a_token_goes_in_plain_text_only_to_a_loopback_address(tmp_path: Path) -> None:
    (tmp_path / "tokens").write_text(f"admin {ADMIN}\n")
    with Daemon(tmp_path, *SMALL_BANK, "--tokens-file", tmp_path / "tokens") as daemon:
        # This spelling reaches the same daemon, but the client cannot tell that it is loopback.
        disguised = f"ipv4:{daemon.address}"
        with pytest.raises(InvalidArgument, match="plain text"):
            connect(disguised, token=ADMIN)
        for target, insecure in ((disguised, True), (daemon.address, False)):
            with connect(target, token=ADMIN, insecure=insecure, connect_timeout=PATIENCE) as world:
                assert world.count() == 2


def test_an_error_quotes_no_token() -> None:
    with reserve_port() as port:
        with pytest.raises(InvalidArgument) as as_path:
            connect(address_of(port), token_file=ADMIN)
        with pytest.raises(InvalidArgument) as with_role:
            connect(address_of(port), token=f"admin {ADMIN}")
    assert ADMIN not in f"{as_path.value} {with_role.value}"
