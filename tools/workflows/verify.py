"""Verifying stored and exported reports, and saying plainly what could not be checked."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from pkb import PKB, QuothError
from pkb.document import Document
from pkb.errors import UsageError
from pkb.report import Report
from pkb.reports import StoredReport
from tools import exports
from tools.checks.live import check_live
from tools.checks.retractions import check_retractions
from tools.checks.verify import (
    SOUND,
    Finding,
    check_intro,
    check_quotation,
    compare_with_original,
)
from tools.exports.attribution import is_retracted, short_name
from tools.exports.references import BY_SUFFIX
from tools.run.budget import count
from tools.run.job import Job
from tools.run.providers import EXTRACTIVE
from tools.run.request import Request


@dataclass(frozen=True)
class Verification:
    name: str
    report: Report
    stored_id: int | None  # None for a file
    findings: list[Finding]  # one a quotation
    unbacked: list[str]  # what the intro states that its quotations do not give
    altered: list[str] | None  # the parts that differ from the original; None with none to compare
    live: list[Finding] | None = None
    unasked: tuple[str, ...] = ()  # the papers whose retraction a live check could not ask about

    @property
    def ok(self) -> bool:
        """Whether nothing was found wrong, which is less than that everything was checked."""
        findings = self.findings + (self.live or [])
        return not (self.unbacked or self.altered) and all(f.verdict in SOUND for f in findings)

    @property
    def quotes_a_retracted_paper(self) -> bool:
        return any(map(is_retracted, self.report.citations))

    @property
    def unchecked(self) -> list[str]:
        pairs = list(zip(self.findings, self.live or self.findings, strict=True))
        unseen = [
            live
            for stored, live in pairs
            if stored.verdict == "self-consistent" and live.verdict != "stands"
        ]
        found = list(self.unasked)
        if unseen:
            advice = "" if self.live else "; --live checks those from the web"
            quotations = count(len(unseen), "quotation")
            found.append(f"{quotations} could be checked only against the file itself{advice}")
        if self.altered is None:
            found.append(
                "this PKB does not hold the original, so the wording of the question, "
                "introduction and gaps may have been changed"
            )
        return found


def verify_stored(pkb: PKB, stored: StoredReport) -> Verification:
    report = stored.report
    findings = [check_quotation(pkb, each, None, report.question) for each in report.citations]
    return Verification(stored.ref, report, stored.id, findings, check_intro(report), [])


def verify_file(pkb: PKB, name: str) -> Verification:
    path = Path(name)
    if path.suffix.lower() == ".csv":
        raise UsageError("A CSV file cannot be verified. Verify its table by id, or in .html.")
    format = exports.format_of(path)
    if format in BY_SUFFIX:
        raise UsageError(f"{path.name} holds references, and no quotations to verify.")
    try:
        report, excerpts = exports.parse(path.read_bytes().decode(), format)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise QuothError(
            f"{path} fails verification. It is not UTF-8, as Quoth wrote it."
        ) from error
    except QuothError as error:
        raise QuothError(f"{path} fails verification. {error}") from error
    altered, failures = compare_with_original(pkb, report)
    findings = []
    for index, (citation, excerpt) in enumerate(zip(report.citations, excerpts, strict=True)):
        finding = check_quotation(pkb, citation, "".join(excerpt), report.question)
        findings.append(finding if finding.verdict == "failed" else failures.get(index, finding))
    report = replace(report, citations=tuple(map(pkb.citations.up_to_date, report.citations)))
    return Verification(name, report, None, findings, check_intro(report), altered)


async def with_live_findings(pkb: PKB, checked: list[Verification]) -> list[Verification]:
    """A stored report is marked, and no longer replayed, if a quotation is gone or is retracted."""
    citations = [citation for each in checked for citation in each.report.citations]
    # What the PKB has not vouched for may misstate its source.
    doubted = any(finding.verdict != "verified" for each in checked for finding in each.findings)
    async with Job(Request(model=EXTRACTIVE), pkb) as job:
        records = await check_retractions(job, [*citations, *_rows_of(pkb, checked)])
        findings = iter(await check_live(job, citations, records, attribution=doubted))
    done = [
        replace(
            each,
            live=[next(findings) for _ in each.report.citations],
            unasked=_unasked(each.report, records.unasked),
        )
        for each in checked
    ]
    for each in done:
        verdicts = {finding.verdict for finding in each.live or ()}
        outdated = bool(verdicts & {"changed", "gone", "retracted"})
        if each.stored_id and (outdated or "unreachable" not in verdicts):
            pkb.reports.mark(each.stored_id, outdated=outdated)
    return done


def _rows_of(pkb: PKB, checked: list[Verification]) -> Iterator[Document]:
    """A table also says something of a paper that it does not quote."""
    for table in filter(None, (pkb.tables.get(each.stored_id or 0) for each in checked)):
        unquoted = (row for row in table.rows if not any(cell.citations for cell in row.cells))
        yield from filter(None, (pkb.documents.get(int(row.document[1:])) for row in unquoted))


def _unasked(report: Report, reasons: Mapping[str, str]) -> tuple[str, ...]:
    papers = {c.reference.identifier: short_name(c) for c in report.citations if c.reference}
    return tuple(
        f"{name} was not checked for a retraction ({reasons[id]})"
        for id, name in papers.items()
        if id in reasons
    )
