"""`quoth verify`."""

import difflib
from argparse import Namespace
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from driver.cli import DONE, FAILED
from driver.cli.rendering import warning_part
from driver.cli.terminal import NUMBER, Part, print_json, remark, say
from pkb import PKB
from pkb.table import is_table
from pkb.threads import run_blocking
from tools.checks.verify import SOUND
from tools.workflows.verify import Verification, verify_file, verify_stored, with_live_findings

_COLOURS = {
    "verified": "green",
    "stands": "green",
    "self-consistent": "yellow",
    "private": "yellow",
}


def verify(arguments: Namespace) -> int:
    pkb, name = PKB(arguments.db), arguments.report
    if name and Path(name).suffix:
        checked = [verify_file(pkb, name)]
    else:
        stored = [pkb.reports.named(name)] if name else pkb.reports.all()
        checked = [verify_stored(pkb, each) for each in stored]
    if arguments.live:
        checked = run_blocking(with_live_findings(pkb, checked))

    if arguments.json:
        print_json([_as_json(each) for each in checked])
    elif checked:
        for each in checked:
            _print(each)
        say(("This shows where the words came from, not that they are true.", "dim"))
    else:
        remark("There is no report to verify yet.")
    return DONE if all(each.ok for each in checked) else FAILED


def _as_json(checked: Verification) -> dict[str, object]:
    pairs = enumerate(zip(checked.report.citations, checked.findings, strict=True))
    return {
        "report": checked.name,
        "question": checked.report.question,
        "ok": checked.ok,
        "unchecked": checked.unchecked,
        "altered": checked.altered or [],
        "bullets": [
            {"text": citation.text, "source": citation.source, **asdict(finding)}
            | ({"warnings": citation.warnings} if citation.reference else {})
            | {"live": asdict(checked.live[index]) if checked.live else None}
            for index, (citation, finding) in pairs
        ],
        "unsupported_in_intro": checked.unbacked,
    }


def _print(checked: Verification) -> None:
    say((checked.report.question, "bold"), (f" · {checked.name}", "dim"))
    if in_a_table := is_table(checked.report):  # it has too many quotations to list the sound ones
        tally = Counter(finding.verdict for finding in checked.findings + (checked.live or []))
        say(
            ", ".join(f"{n:,} {verdict}" for verdict, n in tally.items()) or "none",
            lead="Quotations: ",
        )
    words = "Answers: " if in_a_table else "Introduction: "
    for index, citation in enumerate(checked.report.citations):
        findings = [checked.findings[index], *(checked.live or [])[index : index + 1]]
        parts: list[Part] = []
        for finding in findings:
            detail = f" ({finding.detail})" if finding.detail else ""
            parts += [(finding.verdict, _COLOURS.get(finding.verdict, "red")), f"{detail} · "]
        if (
            in_a_table
            and all(finding.verdict in SOUND for finding in findings)
            and not citation.warnings
        ):
            continue
        lead = f"[{index + 1}] "
        say(*parts, (citation.title, "dim"), warning_part(citation), lead=(lead, NUMBER))
        if now := findings[-1].now:
            say(*_difference(citation.text, now), lead=" " * len(lead))
        elif any(finding.verdict not in SOUND for finding in findings):
            say(f"“{citation.text}”", lead=" " * len(lead))
    if checked.unbacked:
        say(("Not in the quotations: ", "red"), ", ".join(checked.unbacked), lead=words)
    elif checked.report.citations:
        owner = "their" if in_a_table else "its"
        say(f"{owner} figures, links and quoted phrases are all backed.", lead=words)
    if checked.altered:
        say(("Changed since this PKB wrote it: ", "red"), f"its {', '.join(checked.altered)}.")
    if not checked.ok:
        say(("Failed.", "bold red"))
    elif checked.unchecked:
        is_whole = len(checked.unchecked) == len(checked.unasked)
        verdict = "Verified, but " if is_whole else "Self-consistent only: "
        say((verdict, "bold yellow"), f"{'; and '.join(checked.unchecked)}.")
    elif checked.quotes_a_retracted_paper:
        say(("Verified, but ", "bold yellow"), "it quotes a paper that has been retracted.")
    else:
        say(("Verified.", "bold green"))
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
