"""Each part of the set-up, checked, with how to mend it."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pkb import PKB, QuothError
from pkb.errors import UsageError
from pkb.papers.reference import Reference
from pkb.paths import short_path
from pkb.settings import env_files, read_settings
from pkb.threads import in_thread
from tools.model import converse
from tools.model.role import Role
from tools.run.budget import Limits, count
from tools.run.job import Job
from tools.run.outcome import Failed
from tools.run.providers import how_to_turn_on
from tools.run.request import Request
from tools.run.run import Run
from tools.web.errors import SearchUnavailable
from tools.web.memory import WebMemory
from tools.web.search import load_provider, provider_names, search

if TYPE_CHECKING:
    from tools.web.service import Service

WELL_KNOWN_PAPER = Reference(doi="10.1038/171737a0")  # Watson and Crick
ONE_REQUEST = Limits(steps=1, dollars=0.01, seconds=30)


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str


async def examine(db: str | Path | None, *, offline: bool, model: str | None) -> list[Check]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # The other checks must not depend on the user's database, which may be the broken part.
        try:
            scratch = PKB(Path(folder, "pkb.db"), offline=offline)
        except QuothError as error:
            return [Check("database", False, str(error))]
        checks: dict[str, Callable[[], Awaitable[str]]] = {
            "database": lambda: in_thread(_database, db),
            "embedding": lambda: in_thread(_embedding, scratch),
            "search": lambda: _search(offline),
            "model": lambda: _model(scratch, model),
        }
        results = [await _checked(name, check()) for name, check in checks.items()]
    services = (_checked(name, check) for name, check in ({} if offline else _services()).items())
    return results + await asyncio.gather(*services)


async def _checked(name: str, check: Awaitable[str]) -> Check:
    try:
        return Check(name, True, await check)
    except QuothError as error:
        return Check(name, False, str(error))


def _services() -> dict[str, Awaitable[str]]:
    """One small request to each, which says nothing of the user."""
    from tools.web.papers.services import Services
    from tools.web.search.tavily import Tavily

    async def answers(service: "Service", request: Awaitable[object]) -> str:
        try:
            await request
        except SearchUnavailable as error:
            raise QuothError(f"{error}. Research goes on without it.") from error
        keyed = f", with {service.key_setting}" if service.key_setting in settings else ""
        return f"{service.name} answered{keyed}."

    settings, memory = read_settings(), WebMemory()
    each, tavily = Services(settings, memory), Tavily(settings, memory)
    checks: dict[str, Awaitable[str]] = {
        "openalex": answers(each.openalex, each.openalex.search(["encyclopedia"], 1)),
        "crossref": answers(each.crossref, each.crossref.look_up(WELL_KNOWN_PAPER)),
        "arxiv": answers(each.arxiv, each.arxiv.search(["electron"], 1)),
        "europepmc": answers(each.europepmc, each.europepmc.search(["malaria"], 1)),
    }
    if tavily.key_setting in settings:
        checks["tavily"] = answers(tavily, tavily.links("encyclopedia"))
    return checks


def _database(path: str | Path | None) -> str:
    advice = "Restore it from a backup, or name another file with QUOTH_DB."
    try:
        pkb = PKB(path)
        with pkb.db.transaction():  # which also shows that it can be written to
            verdict = pkb.db.value("PRAGMA quick_check(1)")
    except UsageError:
        raise
    except QuothError as error:
        raise QuothError(f"{error} {advice}") from error
    if verdict != "ok":
        raise QuothError(f"{pkb.path} is damaged ({verdict}). {advice}")
    documents = sum(pkb.documents.counts().values())
    return f"{short_path(str(pkb.path))} is sound, and holds {count(documents, 'document')}."


def _embedding(pkb: PKB) -> str:
    if pkb.embedding_model == "none":
        return "Turned off, so search goes by keyword only."
    if not find_spec("onnxruntime"):
        return "ONNX Runtime has no build for this platform, so search goes by keyword only."
    if not pkb.vectors:
        raise QuothError(
            f"{pkb.embedding_model} cannot be loaded, so search goes by keyword only. Run this "
            "again with huggingface.co in reach, or set QUOTH_EMBEDDING_MODEL to a local folder."
        )
    return f"{pkb.embedding_model}, {pkb.vectors.embedder.embed(['test']).shape[1]} dimensions."


async def _search(offline: bool) -> str:
    if offline:
        return "Not checked, because of --offline."
    settings = read_settings()
    searxng = settings.get("QUOTH_SEARXNG_URL")
    try:
        hits = await search(
            load_provider(settings, WebMemory(), provider_names(settings)[-1]), "encyclopedia"
        )
    except SearchUnavailable as error:
        advice = "Check" if searxng else "Check the network, wait a few minutes, or set"
        raise QuothError(f"Unavailable: {error}. {advice} QUOTH_SEARXNG_URL.") from error
    return f"{'SearXNG' if searxng else 'Web search'} answered with {count(len(hits), 'result')}."


async def _model(pkb: PKB, model: str | None) -> str:
    job = Job(Request(model=model, limits=ONE_REQUEST), pkb)
    provider = job.provider
    if provider is None:
        where = short_path(str(env_files()[0]))
        return (
            f"Reports are extractive. {how_to_turn_on(read_settings())} Settings can go in {where}."
        )
    is_check = {provider.checker: True, provider.model: False}
    names = list(dict.fromkeys([provider.model, provider.checker]))
    outcomes = await asyncio.gather(
        *(converse(Run(job), Role(("doctor",), is_check=is_check[name]), "OK?") for name in names)
    )
    for name, outcome in zip(names, outcomes, strict=True):
        if isinstance(outcome, Failed) and outcome.cause != "cost":
            part = f"{name}, which checks each answer, failed. " if is_check[name] else ""
            raise QuothError(part + outcome.message)
    return f"{' and '.join(names)} answered, through {provider.name}."
