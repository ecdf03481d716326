"""`quoth verify`."""

import difflib
from argparse import Namespace
from dataclasses import asdict, dataclass
from pathlib import Path

from driver.cli import DONE, FAILED
from driver.rendering import NUMBER
from driver.terminal import Part, print_json, remark, say
from pkb import PKB, QuothError
from pkb.errors import UsageError
from pkb.report import Report
from tools import formats
from tools.desk import errand
from tools.threads import run_blocking
from tools.verification import SOUND, Finding, check_intro, check_live, check_quotation

LIMIT = "This proves where the words came from, not that they are true."
SELF_CONSISTENT = (
    "Self-consistent only: this PKB has no copy of that source, so the file was checked against "
    "itself. --live checks it against the web."
)


@dataclass
class Checked:
    name: str
    report: Report
    stored_id: int | None
    findings: list[Finding]
    invented: list[str]
    live: list[Finding]

    @property
    def ok(self) -> bool:
        return not self.invented and all(f.verdict in SOUND for f in self.findings + self.live)


def verify(arguments: Namespace) -> int:
    pkb, name = PKB(arguments.db), arguments.report
    if name and Path(name).suffix:
        shared = _read(Path(name))
        checked = [_check(pkb, name, shared.report, None, shared.excerpts)]
    else:
        stored = [pkb.reports.named(name)] if name else pkb.reports.all()
        checked = [_check(pkb, each.ref, each.report, each.id) for each in stored]
    if arguments.live:
        run_blocking(_check_live(pkb, checked))

    if arguments.json:
        print_json([_as_json(each) for each in checked])
    elif checked:
        for each in checked:
            _print(each)
        if any(f.verdict == "self-consistent" for each in checked for f in each.findings):
            say(SELF_CONSISTENT)
        say((LIMIT, "dim"))
    else:
        remark("There is no report to verify yet.")
    return DONE if all(each.ok for each in checked) else FAILED


def _read(path: Path) -> formats.Shared:
    format = formats.format_of(path)
    try:
        return formats.parse(path.read_bytes().decode(), format)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise QuothError(
            f"{path} fails verification. It is not UTF-8, as Quoth wrote it."
        ) from error
    except QuothError as error:
        raise QuothError(f"{path} fails verification. {error}") from error


def _check(
    pkb: PKB, name: str, report: Report, id: int | None, excerpts: list[str] | None = None
) -> Checked:
    findings = [
        check_quotation(pkb, citation, excerpts[index] if excerpts else None, report.question)
        for index, citation in enumerate(report.citations)
    ]
    return Checked(name, report, id, findings, check_intro(report), [])


async def _check_live(pkb: PKB, checked: list[Checked]) -> None:
    async with errand(pkb) as desk:
        desk.sync()
        citations = [citation for each in checked for citation in each.report.citations]
        findings = iter(await check_live(desk, citations))
    for each in checked:
        each.live = [next(findings) for _ in each.report.citations]
        verdicts = {finding.verdict for finding in each.live}
        outdated = bool(verdicts & {"changed", "gone"})
        if each.stored_id and (outdated or "unreachable" not in verdicts):
            pkb.reports.mark(each.stored_id, outdated=outdated)


def _as_json(checked: Checked) -> dict[str, object]:
    bullets = [
        {"text": citation.text, "source": citation.source, **asdict(finding)}
        | {"live": asdict(checked.live[index]) if checked.live else None}
        for index, (citation, finding) in enumerate(
            zip(checked.report.citations, checked.findings, strict=True)
        )
    ]
    about = {"report": checked.name, "question": checked.report.question, "ok": checked.ok}
    return about | {"bullets": bullets, "unsupported_in_intro": checked.invented}


def _print(checked: Checked) -> None:
    say((checked.report.question, "bold"), (f" · {checked.name}", "dim"))
    for index, citation in enumerate(checked.report.citations):
        parts: list[Part] = []
        for finding in [checked.findings[index], *checked.live[index : index + 1]]:
            colour = "green" if finding.verdict in SOUND else "red"
            parts += [
                (finding.verdict, colour),
                f" ({finding.detail})" * bool(finding.detail),
                " · ",
            ]
        lead = f"[{index + 1}] "
        say(*parts, (citation.title, "dim"), lead=(lead, NUMBER))
        if finding.now:
            say(*_difference(citation.text, finding.now), lead=" " * len(lead))
        elif finding.verdict not in SOUND:
            say(f"“{citation.text}”", lead=" " * len(lead))
    if checked.invented:
        say(("Not in the quotations: ", "red"), ", ".join(checked.invented), lead="Introduction: ")
    elif checked.report.citations:
        say("its figures, links and quoted phrases are all backed.", lead="Introduction: ")
    say()


def _difference(old: str, new: str) -> list[Part]:
    """Word by word, as `git diff --word-diff` shows it."""
    before, after = old.split(), new.split()
    parts: list[Part] = []
    for change, a, b, c, d in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if change == "equal":
            parts.append(" ".join(before[a:b]))
        if change in ("replace", "delete"):
            parts.append((f"[-{' '.join(before[a:b])}-]", "red"))
        if change in ("replace", "insert"):
            parts.append((f"{{+{' '.join(after[c:d])}+}}", "green"))
        parts.append(" ")
    return parts
