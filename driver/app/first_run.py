"""The documents that a first run offers, and what to try on them."""

from pathlib import Path
from urllib.parse import urlencode

from pkb.uploads import Uploads

NOTES, TRIALS = "Example notes", "Example trials"
_QUESTIONS = {
    "How do tool-heavy agents differ from chatbots?": NOTES,
    "Why does the LLM need docstrings on its tools?": NOTES,
    "What does late coffee do to deep sleep?": TRIALS,
}
_COLUMNS = ("Population", "Sample size", "Main result")

# A wheel carries them in this package, and a checkout has them at its top.
_PLACES = (Path(__file__).with_name("examples"), Path(__file__).parents[2] / "examples")


def copy_examples(uploads: Uploads) -> list[Path]:
    """As uploads, so that they outlast an upgrade, and can be forgotten like any others."""
    examples, kept = next(filter(Path.is_dir, _PLACES)), []
    for folder, name in (("notes", NOTES), ("trials", TRIALS)):
        for path in sorted(examples.glob(f"{folder}/*")):
            with path.open("rb") as file:
                kept.append(uploads.keep(f"{name}/{path.name}", file))
    return kept


def questions(uploads: Uploads) -> list[str]:
    """Those that the examples in the library answer."""
    return [text for text, name in _QUESTIONS.items() if (uploads.folder / name).is_dir()]


def table_address(uploads: Uploads) -> str | None:
    trials = uploads.folder / TRIALS
    query = urlencode({"in": trials, "columns": "\n".join(_COLUMNS)})
    return f"/tables/new?{query}" if trials.is_dir() else None
