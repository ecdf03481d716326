"""An environment for runs against the stand-ins: no key, no settings, no way out of loopback."""

import os
import socket
from functools import cache
from pathlib import Path

SERVICES = ("openalex", "crossref", "arxiv", "europepmc", "tavily")

_KEPT = ("PATH", "LANG", "SYSTEMROOT", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR")


@cache
def _unlistening() -> socket.socket:
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    return held


def closed_port() -> str:
    """An address that refuses connections: this process holds its port, and never listens."""
    return f"http://127.0.0.1:{_unlistening().getsockname()[1]}"


def sealed_environment(home: Path) -> dict[str, str]:
    """Variables from an allowlist, with `home` as the home folder.

    The embedding model is read from the real cache, and never downloaded. Native programs, which
    Python cannot watch, are sent to a proxy that is not there for every host but this one.
    """
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return {name: os.environ[name] for name in _KEPT if name in os.environ} | {
        **{f"QUOTH_{service.upper()}_URL": closed_port() for service in SERVICES},
        "HOME": str(home),
        "HF_HOME": os.environ.get("HF_HOME", str(caches / "huggingface")),
        "HF_HUB_OFFLINE": "1",
        "HTTP_PROXY": closed_port(),
        "HTTPS_PROXY": closed_port(),
        "NO_PROXY": "127.0.0.1,localhost",
        "QUOTH_ENV_FILE": os.devnull,
    }
