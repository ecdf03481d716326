"""A task's status report. Code writes it from the record; the model adds only the summary."""

from pkb.content import one_line
from tools.exports.escaping import escape_markdown
from tools.run.budget import dollars
from tools.workflows.task.record import TaskRecord, trouble


def status_report(record: TaskRecord) -> str:
    done = sum(step.outcome == "done" for step in record.steps)
    parts = [
        f"# Status of {_text(record.name)}",
        f"{done} of {len(record.steps)} steps done. Total: {dollars(record.cost_usd)}.",
        facts(record),
    ]
    if record.summary:
        parts += ["## Summary, in the model's words", _text(record.summary)]
    return "\n\n".join(parts) + "\n"


def facts(record: TaskRecord) -> str:
    sections = []
    for number, step in enumerate(record.steps, 1):
        lines = [". ".join(filter(None, [f"Outcome: **{step.outcome}**", _text(step.reason)]))]
        for action in record.actions:
            if action.step == number:
                verb = "Wrote" if action.tool == "write_file" else "Ran"
                note = f" ({_text(action.note)})" if action.note else ""
                lines.append(f"{verb}: {_text(action.subject)}{note}")
        for call, mended in step.mishaps():
            if trouble(call) != step.reason:
                lines.append(f"{'Mended' if mended else 'Also'}: {_text(trouble(call))}")
        lines.append(f"Cost: {dollars(step.cost_usd)}")
        heading = f"## {number}. {_text(step.task)} ({step.role})"
        sections.append("\n".join([heading, "", *(f"- {line}" for line in lines)]))
    return "\n\n".join(sections)


def _text(text: str) -> str:
    return escape_markdown(one_line(text))
