"""Answering a repeated question with its stored report, for as long as that is still right."""

import json
import re
import unicodedata
from dataclasses import astuple
from datetime import date

from pkb.clock import hours_since
from pkb.document import QUOTABLE, digest
from pkb.paths import within
from pkb.reports import StoredReport
from tools.evidence.periods import periods_in
from tools.evidence.selection import BEARS, best_match
from tools.run.job import Job

# After one of these, a question is a question with or without its capital and its mark.
_OPENER = re.compile(
    r"(?:[Ww](?:hat|hen|here|hich|ho|hom|hose|hy|as|ere)|[Hh](?:ow|as|ave)|[Ii]s|[Aa]re"
    r"|[Dd](?:o|oes|id)|[Cc](?:an|ould)|[Ss]hould)(?= )"
)


def replay_key(job: Job) -> str | None:
    """What a report is looked up by. It is loose: `replayable` compares the questions closely."""
    request = job.request
    if request.attached or request.follows:
        return None
    words = unicodedata.normalize("NFC", request.text).casefold().rstrip(" \n?!.…？！。").split()
    key = [" ".join(words), job.model, request.offline, request.deep]
    if request.papers:
        key.append("papers")
    if request.scope:  # and what is in it: a note that is moved or dated anew may enter or leave
        key += [astuple(request.scope), digest(str(sorted(job.library.ids or ())))]
    return json.dumps(key, ensure_ascii=False)


def _wording(question: str) -> str:
    """The question less only what cannot carry meaning: "1 Mb" is not "1 MB", nor "6?" "6!"."""
    text = unicodedata.normalize("NFC", question)
    if not re.search(r"[\n`\"“]|(?<!\w)['‘]", text):  # spacing counts in code and quotations
        text = " ".join(text.split())
    if opener := _OPENER.match(text):
        return opener[0].lower() + re.sub(r"(?<=\w)\?$", "", text[opener.end() :])
    return text.removesuffix("？")


def replayable(job: Job) -> StoredReport | None:
    """The user's files must be in sync first."""
    pkb, question, key = job.pkb, job.request.text, replay_key(job)
    if key is None or job.request.fresh or not job.request.replay:
        return None
    if periods_in(question, date.today()):  # any new note of that month may change the answer
        return None
    same = (
        s for s in pkb.reports.with_key(key) if _wording(s.report.question) == _wording(question)
    )
    stored = next(same, None)
    if not stored or stored.outdated or stored.report.status != "answered":
        return None
    report = stored.report
    if hours_since(report.created) >= stored.valid_hours or pkb.citations.retractions_changed(
        stored.id
    ):
        return None
    for citation in report.citations:
        if within(citation.source, job.missing_folders):
            return None
        if citation.kind != "question":
            source = pkb.documents.at(citation.source)
            if source is None or source.snapshot != citation.snapshot:
                return None
    written = pkb.documents[stored.id].changed
    if not pkb.documents.changed_since(written, QUOTABLE):
        return stored
    newer = job.library.rank(report.question, since=written)
    return stored if best_match(newer) < BEARS else None
