#!/usr/bin/env bash
# Usage: install.sh FOLDER
# Builds the wheel, and installs it in a new FOLDER/venv, where pip holds Debian's libraries to the
# versions that the wheel asks for.
set -euo pipefail
wheel=$("$(dirname "${BASH_SOURCE[0]}")/../../scripts/wheel" "$1")
/usr/bin/python3 -m venv --clear --system-site-packages --without-pip "$1/venv"
"$1/venv/bin/python" -m pip install --quiet --no-index "$wheel"
