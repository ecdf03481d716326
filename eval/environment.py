"""An environment for runs against the stand-ins: no key, no settings, no way out of loopback."""

import os
from pathlib import Path

_KEPT = ("PATH", "LANG", "SYSTEMROOT", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR")
_CLOSED_PORT = "http://127.0.0.1:9"


def sealed_environment(home: Path) -> dict[str, str]:
    """Variables from an allowlist, with `home` as the home folder.

    The embedding model is read from the real cache, and never downloaded. Native programs, which
    Python cannot watch, are sent to a proxy that is not there for every host but this one.
    """
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return {name: os.environ[name] for name in _KEPT if name in os.environ} | {
        "HOME": str(home),
        "HF_HOME": os.environ.get("HF_HOME", str(cache / "huggingface")),
        "HF_HUB_OFFLINE": "1",
        "HTTP_PROXY": _CLOSED_PORT,
        "HTTPS_PROXY": _CLOSED_PORT,
        "NO_PROXY": "127.0.0.1,localhost",
        "QUOTH_ENV_FILE": os.devnull,
    }
