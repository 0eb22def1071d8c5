"""Runs whole programs against the installed wheel."""

import importlib.metadata
import importlib.resources
import re
import subprocess
import sys
from pathlib import Path

from orrery_client import World, connect
from servers import PATIENCE, ROOT, Daemon


def python(*words: str | Path, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=PATIENCE)


def test_the_wheel_is_typed_and_has_the_daemons_version(world: World) -> None:
    assert importlib.resources.files("orrery_client").joinpath("py.typed").is_file()
    assert importlib.metadata.version("orrery-client") == world.status()["version"]


def test_the_manuals_code_prints_what_its_comments_say(tmp_path: Path) -> None:
    page = (ROOT / "docs/python.md").read_text()
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    expected = re.findall(r"print\(.*\)  # (.*)", code)
    with Daemon(tmp_path, "--plugin", "bank") as daemon:
        result = python("-c", code.replace("127.0.0.1:7460", daemon.address))
    assert (result.stderr, result.stdout.splitlines()) == ("", expected)
    assert expected


def test_the_example_joins_watches_its_squad_march_and_leaves(tmp_path: Path) -> None:
    # The battle is so small that the squad survives.
    with Daemon(tmp_path, "--plugin", "skirmish", "--set", "skirmish.units=40") as daemon:
        example = ("-P", ROOT / "examples/python/client.py", daemon.address)
        result = python(*example, "--frames", "2")
        assert result.returncode == 0, result.stderr
        assert result.stdout.startswith("Ada is commander")
        first, second = re.findall(r"10 units around x = (.*)", result.stdout)
        assert float(second) > float(first)
        with connect(daemon.address, connect_timeout=PATIENCE) as world:
            assert world.count(has="Commander") == 0

        nameless = python(*example, "--name", "")
        assert nameless.returncode == 1 and "a name has 1 to 64 bytes" in nameless.stderr


def test_a_program_can_also_import_its_own_generated_code(tmp_path: Path, daemon: Daemon) -> None:
    # It is from another version of the API, as a program's own may be.
    proto = tmp_path / "orrery/v1/types.proto"
    proto.parent.mkdir(parents=True)
    proto.write_text('syntax = "proto3"; package orrery.v1; message Stamp { string own = 1; }')
    subprocess.run(["protoc", "--python_out=.", "orrery/v1/types.proto"], cwd=tmp_path, check=True)
    code = f"""
import orrery_client
from orrery.v1 import types_pb2
view = orrery_client.connect("{daemon.address}", connect_timeout={PATIENCE}).watch("Weather")
print(types_pb2.Stamp(own="mine").own, list(view.resources))
"""
    # It also exits although it closes nothing.
    result = python("-c", code, folder=tmp_path)
    assert (result.returncode, result.stdout) == (0, "mine ['Weather']\n"), result.stderr
