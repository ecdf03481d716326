"""Where settings come from."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

import platformdirs

from pkb.errors import UsageError
from pkb.paths import absolute

EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"

_CHECKOUT = Path(__file__).resolve().parent.parent


def env_files() -> list[Path]:
    """The files that may hold settings, the strongest first.

    The current folder is never among them: a stranger's `.env` could send the user's notes to
    an endpoint of its own.
    """
    if named := os.environ.get("QUOTH_ENV_FILE"):
        return [Path(named).expanduser()]
    files = [platformdirs.user_config_path("quoth") / ".env"]
    if (_CHECKOUT / "pyproject.toml").is_file() and (_CHECKOUT / ".env.example").is_file():
        files.append(_CHECKOUT / ".env")
    return files


def read_settings() -> dict[str, str]:
    """The environment over the `.env` files. A blank value leaves a setting unset."""
    merged: dict[str, str | None] = {}
    for path in filter(Path.is_file, reversed(env_files())):
        from dotenv import dotenv_values

        try:
            values = dotenv_values(path, encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise UsageError(f"Cannot read {path}, which must be UTF-8 text: {error}") from error
        merged |= {name: value for name, value in values.items() if value}
    merged |= os.environ
    return {name: value.strip() for name, value in merged.items() if value and value.strip()}


def save_key(name: str, key: str | None) -> Path:
    """Put a key in the user's config file, which only they can then read. None takes it out."""
    from dotenv import set_key, unset_key

    if key is not None and not re.fullmatch(r"[\w.~+/=:-]{8,500}", key, re.ASCII):
        raise UsageError("That is not a key. Paste all of it, with no spaces or quotation marks.")
    path = env_files()[0].resolve()
    if path.exists() and not path.is_file():
        raise UsageError(f"Cannot save a key in {path}, which is not a file. See QUOTH_ENV_FILE.")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.chmod(0o600)  # before the key is in it
        if key is None:
            unset_key(path, name)
        else:
            set_key(path, name, key)
    except (OSError, UnicodeError) as error:
        raise UsageError(f"Cannot write {path}: {error}") from error
    return path


def database_path(named: str | Path | None, settings: Mapping[str, str]) -> Path:
    path = named or settings.get("QUOTH_DB") or platformdirs.user_data_path("quoth") / "pkb.db"
    return Path(absolute(path, resolve=False))


def mend_proxy_variables() -> None:
    """GNOME writes `socks://`, which each of the HTTP libraries in use refuses."""
    for name, value in list(os.environ.items()):
        if name.lower().endswith("_proxy") and value.startswith("socks://"):
            os.environ[name] = value.replace("socks://", "socks5://", 1)
