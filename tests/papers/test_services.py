"""Each service's rules: its pace, its pauses and its key. And what its records can be like."""

import asyncio
import json
import os
import random
import time
from email.utils import formatdate
from pathlib import Path

import httpx2
import pytest

from agent import agent
from eval.fakes.literature import FEED, TAVILY_KEY, Answer
from eval.fakes.papers import FakePaper
from pkb.papers.description import Description
from pkb.papers.reference import Reference
from tools.web.errors import ServiceFailed
from tools.web.http import retry_after
from tools.web.memory import WebMemory
from tools.web.papers import arxiv, crossref, europepmc, openalex
from tools.web.papers.paper import Paper
from tools.web.papers.query import words_of
from tools.web.papers.services import Services

PAPER = FakePaper("Limes", doi="10.1234/a", arxiv_id="2304.05376", abstract="It does not work.")


def test_processes_at_once_keep_to_arxivs_three_seconds(web, spawn, tmp_path):
    web.literature.add(FakePaper("Limes", arxiv_id="2304.05376", abstract="Limes keep."))
    os.environ["QUOTH_EMBEDDING_MODEL"] = "none"
    runs = [spawn("doctor", "--db", tmp_path / f"{n}.db") for n in range(2)]
    assert all("ok   arxiv" in run.communicate()[0] for run in runs)
    assert len(web.literature.paths("arxiv")) == 2 and not web.literature.refused


@pytest.mark.parametrize("has_cache_folder", [True, False])
def test_runs_at_once_take_turns(literature, tmp_path, has_cache_folder):
    if not has_cache_folder:
        (tmp_path / "file").touch()
        os.environ["XDG_CACHE_HOME"] = str(tmp_path / "file")

    async def together():
        services = (arxiv.Arxiv(os.environ, WebMemory()) for _ in range(5))
        await asyncio.gather(*(service.search(["limes"], 1) for service in services))

    asyncio.run(together())
    assert len(literature.asked) == 5 and not literature.refused


def test_a_pdf_at_arxivs_own_address_takes_its_turn():
    services = Services({}, WebMemory())
    paper = Paper(Description("Limes", Reference(arxiv_id="2304.05376")))
    [copy] = services.with_copies(paper).copies
    assert copy.url == "https://arxiv.org/pdf/2304.05376"
    for url in (copy.url, "http://www.arxiv.org/pdf/1", "https://export.arxiv.org/pdf/1"):
        assert services.serving(url) is services.arxiv
    assert services.serving("https://arxiv.org.example.org/pdf/1") is None


def test_a_short_pause_is_waited_out_and_a_long_one_is_remembered(literature, lind):
    def search():
        return asyncio.run(europepmc.EuropePmc(os.environ, WebMemory()).search(["scurvy"], 1))

    literature.faults["europepmc"] = [Answer(429, "", {"Retry-After": "0.3"})]
    assert len(search()) == 1
    literature.faults["europepmc"] = [Answer(503, "", {"Retry-After": "600"})]
    for message in ("answered 503", "left alone for 10 minutes"):
        with pytest.raises(ServiceFailed, match=message):
            search()
    assert len(literature.asked) == 3 and not literature.refused


def test_a_pause_may_be_given_as_a_date():
    def seconds(value):
        return retry_after(httpx2.Response(429, headers={"Retry-After": value}))

    assert 3500 < seconds(formatdate(time.time() + 3600, usegmt=True)) <= 3600
    assert (seconds(formatdate(0)), seconds("soon"), seconds("-1")) == (0, None, None)


def test_keys_go_to_their_own_service_and_are_kept_nowhere(literature, lind, bridge, tmp_path):
    os.environ |= {"OPENALEX_API_KEY": "oa-secret", "TAVILY_API_KEY": "tvly-wrong-secret"}
    literature.faults["openalex"] = [Answer(401, "oa-secret is wrong")]
    results = [
        agent.run("Does citrus cure scurvy?", papers=True),
        agent.run("When did the Arden Bridge open?"),
    ]
    assert "check OPENALEX_API_KEY" in results[0].report.gaps[0]
    assert "check TAVILY_API_KEY" in results[1].report.gaps[0] and results[1].status == "answered"
    assert {(a.service, a.authorization) for a in literature.asked if a.authorization} == {
        ("openalex", "Bearer oa-secret"),
        ("tavily", "Bearer tvly-wrong-secret"),
    }
    assert "secret" not in str([result.as_dict() for result in results])
    assert not [f for f in tmp_path.rglob("*") if f.is_file() and b"-secret" in f.read_bytes()]


def test_with_its_key_tavily_is_the_search_engine(web, bridge, quoth):
    os.environ["TAVILY_API_KEY"] = TAVILY_KEY
    report = agent.run("When did the Arden Bridge open?").report
    assert "1932" in report.bullets[0] and not report.gaps and not web.searches
    assert "ok   tavily" in quoth("doctor").out


def test_doctor_names_the_service_that_fails(literature, quoth):
    literature.faults["crossref"] = [Answer(200, "Maintenance")]
    assert [each["check"] for each in quoth("doctor", "--json").json if not each["ok"]] == [
        "crossref"
    ]
    literature.asked.clear()
    assert quoth("doctor", "--offline").status == 0 and not literature.asked


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("What do studies say of vitamin A and COVID-19?", "vitamin a covid-19"),
        ('cancer* AND (title:"p53") OR NOT il-6, 2.5|x', "cancer title p53 il-6 2.5 x"),
        ("???", ""),
    ],
)
def test_a_query_keeps_its_words_and_loses_its_syntax(query, words):
    assert words_of(query) == words.split()


def test_an_abstract_with_a_word_missing_is_not_rebuilt():
    work = PAPER.as_openalex("", 1)
    assert openalex.papers_in(json.dumps(work))[0].abstract == ("It does not work.",)
    del work["abstract_inverted_index"]["not"]
    assert openalex.papers_in(json.dumps(work))[0].abstract == ()


def test_an_abstracts_markup_goes_and_its_signs_stay():
    markup = "<h4>Results</h4>Risk fell (p<0.05; n>10) in 10<sup>6</sup> <i>E. coli</i> &amp; R&D."
    result = PAPER.as_europepmc(1) | {"abstractText": markup}
    [paper] = europepmc.papers_in(json.dumps({"resultList": {"result": [result]}}))
    assert paper.abstract == ("Results", "Risk fell (p<0.05; n>10) in 10⁶ E. coli & R&D.")


def test_arxivs_error_entry_is_no_paper_and_its_mojibake_is_mended():
    error = "<entry><id>https://arxiv.org/api/errors#x</id><title>Error</title></entry>"
    with pytest.raises(ValueError):
        arxiv.papers_in(FEED.format(error).encode())
    entry = PAPER.as_arxiv().replace("Lind", "Ramírez".encode().decode("latin-1"))
    assert arxiv.papers_in(FEED.format(entry).encode())[0].reference.authors[0].family == "Ramírez"


def test_a_null_or_a_stray_value_anywhere_in_a_record_spares_its_neighbour():
    def spoiled(value, rng):
        if rng.random() < 0.08:
            return rng.choice([None, [], {}, [[None]], 7, "x", True])
        if isinstance(value, dict):
            return {key: spoiled(each, rng) for key, each in value.items()}
        return [spoiled(each, rng) for each in value] if isinstance(value, list) else value

    forms = [
        (openalex, PAPER.as_openalex("", 1), lambda records: {"results": records}),
        (crossref, PAPER.as_crossref(), lambda records: {"message": {"items": records}}),
        (europepmc, PAPER.as_europepmc(1), lambda records: {"resultList": {"result": records}}),
    ]
    for seed in range(100):
        for module, record, answer in forms:
            papers = module.papers_in(
                json.dumps(answer([spoiled(record, random.Random(seed)), record]))
            )
            assert papers[-1].reference.short_name == "Lind et al. 2011"
            assert all(each.description.without_full_text(each.abstract).blocks for each in papers)


def test_the_sealed_environment_names_no_real_service():
    source = "".join(path.read_text() for path in Path(openalex.__file__).parents[1].rglob("*.py"))
    settings = [line.split('"')[1] for line in source.splitlines() if ' setting = "' in line]
    assert len(settings) == 5
    assert all(os.environ[name].startswith("http://127.0.0.1:") for name in settings)
