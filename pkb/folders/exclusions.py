"""What lies in people's folders without being part of their library, and why it is passed over."""

import json
import os
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pkb.readers import SUFFIXES

HIDDEN = "hidden"
OTHER_FORMAT = "in a format that Quoth does not read"
BIBLIOGRAPHY = "a bibliography"
CREDENTIALS = "named like a store of credentials"
PACKAGES = "installed packages"
CONFLICT = "a sync-conflict copy"
BACKUP = "Logseq’s backups"
OBSIDIAN = "excluded in Obsidian"
GIT = "named in .gitignore"

# People have git ignore these for their size, not because they are private or generated.
_DOCUMENTS = tuple(".pdf .doc .docx .epub .odp .ods .odt .pptx .rtf .xls .xlsx".split())  # noqa: SIM905
_PACKAGE_FOLDERS = {"node_modules", "bower_components", "site-packages", "__pycache__"}
_CREDENTIALS = re.compile(
    r"(?:[^\W_]+[ _.-]+){0,2}(?:credentials?|creds|passwords?|passwd|secrets|logins"
    r"|(?:api|access|auth|private|secret|ssh)[ _-]?(?:key|token)s?"
    r"|(?:recovery|backup)[ _-]?(?:code|key)s?|(?:seed|recovery)[ _-]?phrase)[\W\d_]*"
)
# Syncthing; Dropbox, Nextcloud and Obsidian Sync; ownCloud; Seafile; Google Drive.
_CONFLICT = re.compile(
    r"\.sync-conflict-\d|conflicted copy|[_-]conflict-\d{8}|\(sfconflict |\[conflict[ \d]*\]"
)

# Given a path and whether it is a folder: True to leave it out, False to take it after all.
Matcher = Callable[[str, bool], bool | None]


@dataclass(frozen=True)
class Exclusions:
    """The rules in force in one folder."""

    git: tuple[Matcher, ...] = ()  # the nearest `.gitignore` first
    obsidian: tuple[Matcher, ...] = ()

    @classmethod
    def above(cls, root: str) -> "Exclusions":
        """Those of the repository or vault around `root`, less any that name `root` itself."""
        parents = Path(root).parents
        repository = next((p for p in (Path(root), *parents) if os.path.exists(p / ".git")), None)
        rules = cls()
        for parent in reversed(parents):
            in_repository = repository is not None and parent.is_relative_to(repository)
            names = [".obsidian", ".gitignore"] if in_repository else [".obsidian"]
            rules = rules.entering(str(parent), names)
        return cls(
            tuple(rule for rule in rules.git if not rule(root, True)),
            tuple(rule for rule in rules.obsidian if not rule(root, True)),
        )

    def entering(self, folder: str, names: Collection[str]) -> "Exclusions":
        """These rules, and those that `folder` brings. `names` are its entries."""
        git = _gitignore(folder) if ".gitignore" in names else ()
        obsidian = _obsidian_filters(folder) if ".obsidian" in names else ()
        return Exclusions(git + self.git, obsidian + self.obsidian)

    def of_folder(self, entry: os.DirEntry[str]) -> str | None:
        name = entry.name.lower()
        if _is_hidden(entry):
            return HIDDEN
        if name in _PACKAGE_FOLDERS or os.path.exists(os.path.join(entry.path, "pyvenv.cfg")):
            return PACKAGES
        if entry.path.replace(os.sep, "/").endswith(("/logseq/bak", "/logseq/version-files")):
            return BACKUP
        if name in ("credentials", "secrets", "passwords"):
            return CREDENTIALS
        if _CONFLICT.search(name):
            return CONFLICT
        return OBSIDIAN if _excludes(self.obsidian, entry.path, True) else None

    def of_file(self, entry: os.DirEntry[str]) -> str | None:
        stem, suffix = os.path.splitext(entry.name.lower())
        if _is_hidden(entry):
            return HIDDEN
        if suffix not in SUFFIXES:
            return BIBLIOGRAPHY if suffix in (".bib", ".ris") else OTHER_FORMAT
        if _CREDENTIALS.fullmatch(stem):
            return CREDENTIALS
        if _CONFLICT.search(stem):
            return CONFLICT
        if self.obsidian and _excludes(self.obsidian, entry.path, False):
            return OBSIDIAN
        if self.git and suffix not in _DOCUMENTS and _excludes(self.git, entry.path, False):
            return GIT
        return None


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith((".", "~$")):  # "~$" marks Office's lock files
        return True
    if not entry.is_symlink():
        return False
    # A hidden folder that holds the link as well as its target hides neither from the other.
    here, target = Path(os.path.dirname(entry.path)).resolve(), Path(os.path.realpath(entry.path))
    return any(
        p.name.startswith(".") for p in (target, *target.parents) if not here.is_relative_to(p)
    )


def _excludes(rules: tuple[Matcher, ...], path: str, is_folder: bool) -> bool:
    verdicts = (rule(path, is_folder) for rule in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _relative(path: str, folder: str, is_folder: bool) -> str:
    return path[len(folder) :].replace(os.sep, "/").lstrip("/") + ("/" if is_folder else "")


def _gitignore(folder: str) -> tuple[Matcher, ...]:
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in _settings_file(folder, ".gitignore").splitlines():
        try:
            patterns += GitIgnoreSpec.from_lines([line]).patterns
        except (ValueError, re.error):  # git skips a line that it cannot read, too
            continue
    spec = GitIgnoreSpec(patterns)
    return (lambda path, is_folder: spec.check_file(_relative(path, folder, is_folder)).include,)


def _obsidian_filters(vault: str) -> tuple[Matcher, ...]:
    """Its "Excluded files": each the start of a path, or a regular expression between slashes."""
    try:
        filters = json.loads(_settings_file(vault, ".obsidian/app.json"))["userIgnoreFilters"]
        texts = [each.strip() for each in filters if each.strip()]
    except (ValueError, LookupError, TypeError, AttributeError):
        return ()
    patterns = []
    for text in texts:
        is_pattern = len(text) > 2 and text[0] == text[-1] == "/"
        try:
            patterns.append(re.compile(text[1:-1] if is_pattern else f"^{re.escape(text)}", re.I))
        except re.error:
            continue
    return (
        lambda path, is_folder: any(p.search(_relative(path, vault, is_folder)) for p in patterns),
    )


def _settings_file(folder: str, name: str) -> str:
    path = Path(folder, name)
    try:
        return path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    except OSError:
        return ""
