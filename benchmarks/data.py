"""Reading the public data sets, and serving them as a web."""

import gzip
import json
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import regex

from eval.fakes.web import LoopbackWeb


def rows(path: Path) -> list[dict[str, Any]]:
    """The records of a gzipped JSONL file."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def data_parser(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    return parser


def serve_web(web: LoopbackWeb, data: Path, qa_set: str) -> None:
    """Serve a QA set's documents, among saved pages that have nothing to do with them."""
    for document in rows(data / "qa" / qa_set / "documents.jsonl.gz"):
        web.add(f"wiki/{document['id']}", document["title"], document["text"])
    folder = data / "html" / "article_benchmark"
    for page in rows(folder / "truth.jsonl.gz"):
        serve_saved(web, folder, page)


def serve_saved(web: LoopbackWeb, folder: Path, page: dict[str, Any]) -> str:
    """Serve a saved page, and return its address. Only its own bytes tell its encoding."""
    body = gzip.decompress((folder / page["file"]).read_bytes())
    index = page.get("text", "")
    return web.serve(f"saved/{page['id']}", body, content_type="text/html", index=index)


def has_answer(text: str, answers: Iterable[str]) -> bool:
    """Whether an answer is in the text as whole words, whatever the case and punctuation."""
    words = f" {_words(text)} "
    return any(f" {answer} " in words for answer in map(_words, answers) if answer)


def _words(text: str) -> str:
    return " ".join(regex.findall(r"[\p{L}\p{N}]+", text.casefold()))
