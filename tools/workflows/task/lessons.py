"""Learning from outcomes: what went wrong in one task is put before the next one's planner."""

from pkb import PKB
from pkb.content import one_line
from pkb.search.ranking import find_passages
from tools.evidence.library import Library
from tools.evidence.presentation import inert
from tools.evidence.recall import LESSON
from tools.evidence.selection import RELATED
from tools.exports.escaping import escape_markdown
from tools.workflows.task.record import TaskRecord, subject, trouble

RECALLED = 3
BRIEF_CHARS = 300
LESSON_CHARS = 1500


def save(pkb: PKB, task_id: str, record: TaskRecord) -> None:
    """Written by code from the record, so that a lesson is neither forgotten nor made up."""
    lines = []
    for number, step in enumerate(record.steps):
        for call, mended in step.mishaps():
            later = step.observations[step.observations.index(call) :]
            sequel = mended or next((each for each in later if each.outcome == "ok"), None)
            how = "It was mended by" if mended else "The next call that worked was"
            mend = f"{how} {sequel.tool} {subject(sequel)[:200]}" if sequel else ""
            lines.append(f"{step.task} Went wrong: {trouble(call)} {mend}")
        if step.outcome in ("failed", "refused"):
            done = [s.task for s in record.steps[number + 1 :] if s.outcome == "done"]
            then = f"The next step that worked: {done[0]}" if done else ""
            lines.append(f"{step.task} This step {step.outcome}: {step.reason} {then}")
    if lines:
        about = f"The brief: {record.brief[:BRIEF_CHARS]}"
        text = "\n\n".join(escape_markdown(one_line(line)) for line in [about, *lines])
        name = f"{LESSON}{task_id[:12]}"
        pkb.notes.write_for_agent(name, f"Lesson from {record.name}", f"{text}\n\n#lesson", ())


def recall(pkb: PKB, brief: str) -> str:
    query = brief[:BRIEF_CHARS]
    passages = find_passages(pkb.db, pkb.vectors, query, kinds=["agent-note"], tag="lesson")
    notes = [pkb.documents[id] for id in dict.fromkeys(p.document_id for p in passages[:10])]
    ranked = Library(pkb).rank(query, (), also=notes, sentences=True)
    similar = list(dict.fromkeys(r.window.document for r in ranked if r.match >= RELATED))
    texts = [f"- {inert(note.text[:LESSON_CHARS])}" for note in similar[:RECALLED]]
    return "\n".join(["Lessons from similar tasks:", *texts]) if texts else ""
