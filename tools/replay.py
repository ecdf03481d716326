"""Answering a repeated question with its stored report, for as long as that is still right."""

import json
import unicodedata

from pkb.clock import hours_since
from pkb.document import QUOTABLE
from pkb.folders import within
from pkb.reports import StoredReport
from tools.desk import Desk
from tools.recall import rank_stored
from tools.selection import BEARS


def replay_key(question: str, model: str, *, offline: bool, deep: bool) -> str:
    """The same for two askings that differ only in case, spacing and closing punctuation."""
    words = unicodedata.normalize("NFC", question).casefold().rstrip(" \n?!.…？！。").split()
    return json.dumps([" ".join(words), model, offline, deep], ensure_ascii=False)


def replayable(desk: Desk, key: str) -> StoredReport | None:
    """The user's files must be in sync first."""
    pkb = desk.pkb
    stored = pkb.reports.latest(key)
    if not stored or stored.outdated or stored.report.status != "answered":
        return None
    report = stored.report
    if hours_since(report.created) >= stored.valid_hours:
        return None
    for citation in report.citations:
        if within(citation.source, desk.missing_folders):
            return None
        if citation.kind != "question":
            source = pkb.documents.at(citation.source)
            if source is None or source.snapshot != citation.snapshot:
                return None
    written = pkb.documents[stored.id].changed
    if pkb.documents.changed_since(written, QUOTABLE):
        newer = rank_stored(pkb, report.question, since=written)
        if newer and newer[0].score >= BEARS:
            return None
    return stored
