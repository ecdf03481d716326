"""What a sync did."""

from dataclasses import dataclass, field

FORGOTTEN = "it was forgotten; add the file by name to bring it back"


@dataclass
class Changes:
    """What a sync did, by path."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    renamed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: int = 0
    skipped: dict[str, str] = field(default_factory=dict)  # could not be read, and why
    warnings: dict[str, str] = field(default_factory=dict)  # kept, but with something amiss
    missing: list[str] = field(default_factory=list)  # folders out of reach; nothing is dropped
    passed_over: dict[str, str] = field(default_factory=dict)  # not opened, and why
    unread_pages: dict[str, list[int]] = field(default_factory=dict)  # pictures, which need OCR
    outdated: int = 0  # files that an older reader read, and that are yet to be read again

    def recognised(self, path: str, unread: list[int], problem: str | None) -> None:
        """Record what OCR made of a file."""
        self.unread_pages[path] = unread
        if not unread:
            del self.unread_pages[path]
        if problem:
            self.skipped[path] = problem
        elif self.skipped.pop(path, None):
            self.added.append(path)
