"""Other tools to measure beside Quoth, each in an environment of its own."""

import os
import subprocess
import sys
from pathlib import Path

VERSIONS = {
    "hyperresearch": "0.12.0",
    "basic-memory": "0.24.1",
    "gpt-researcher": "0.16.1",
    "paper-qa": "2026.8.12",
}
PYTHON = ">=3.12"  # two of them need it
# An installer may run a package's code, so it is told where packages are and nothing else.
_FOR_INSTALLER = ("PATH", "HOME", "UV_", "SSL_CERT_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


def named(peer: str) -> str:
    return f"{peer} {VERSIONS[peer]}"


def installed(peer: str, folder: Path) -> Path:
    """The folder of the peer's programs. The first call installs it, with uv."""
    home = folder.absolute() / f"{peer}-{VERSIONS[peer]}"
    if not (home / "installed").exists():
        print(f"Installing {named(peer)} in {home}", file=sys.stderr)
        env = {name: value for name, value in os.environ.items() if name.startswith(_FOR_INSTALLER)}
        uv = ["uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "-p", PYTHON, home], env=env, check=True)
        # Without bytecode, the peer's first timed run would pay for compiling it.
        install = ["pip", "install", "--compile-bytecode", f"{peer}=={VERSIONS[peer]}"]
        subprocess.run([*uv, *install, "-p", home], env=env, check=True)
        (home / "installed").touch()
    return home / "bin"
