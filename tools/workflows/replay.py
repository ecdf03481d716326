"""Answering a repeated question with its stored report, for as long as that is still right."""

import json
import re
import unicodedata

from pkb.clock import hours_since
from pkb.document import QUOTABLE
from pkb.paths import within
from pkb.reports import StoredReport
from tools.evidence.recall import rank_stored
from tools.evidence.selection import BEARS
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
    return json.dumps(
        [" ".join(words), job.model, request.offline, request.deep], ensure_ascii=False
    )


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
    same = (
        s for s in pkb.reports.with_key(key) if _wording(s.report.question) == _wording(question)
    )
    stored = next(same, None)
    if not stored or stored.outdated or stored.report.status != "answered":
        return None
    report = stored.report
    if hours_since(report.created) >= stored.valid_hours:
        return None
    for citation in report.citations:
        if within(citation.source, job.missing_folders):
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
