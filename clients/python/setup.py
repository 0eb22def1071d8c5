"""Adds the API's descriptors to the wheel, compiled from the repository's proto folder."""

import shutil
import subprocess
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

PROTO = Path(__file__).resolve().parents[2] / "proto"
SERVICES = ["world", "control", "cluster", "players", "worlds"]


class BuildWithDescriptors(build_py):
    def run(self) -> None:
        if not shutil.which("protoc"):
            raise SystemExit("building needs protoc on PATH; Debian has it in protobuf-compiler")
        if not PROTO.is_dir():
            raise SystemExit("building needs Orrery's whole repository, for its proto folder")
        super().run()
        output = Path(self.build_lib, "orrery_client", "api.binpb")
        output.parent.mkdir(parents=True, exist_ok=True)
        flags = [f"--proto_path={PROTO}", "--include_imports", f"--descriptor_set_out={output}"]
        files = [f"orrery/v1/{name}.proto" for name in SERVICES]
        subprocess.run(["protoc", *flags, *files], check=True)


setup(cmdclass={"build_py": BuildWithDescriptors})
