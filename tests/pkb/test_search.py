import os
import time

import numpy as np
import pytest

from pkb import PKB, settings
from pkb.search import embedding
from pkb.search import ranking as search


def titles(hits):
    return [hit.title for hit in hits]


def test_a_hit_is_one_document_with_its_best_passage(pkb, vault):
    filler = "\n\n".join(f"Paragraph {n} is about harbours." for n in range(300))
    file = vault("Log.md", f"{filler}\n\nThe narwhal surfaced in the harbour.\n\n{filler}")
    pkb.add(vault.path)
    [hit] = pkb.search("narwhals in harbours")
    assert (hit.title, hit.source, hit.kind) == ("Log", str(file), "file")
    assert "narwhal" in hit.text and len(hit.text) <= 2000 and 0 < hit.score <= 1


def test_one_long_document_does_not_crowd_the_others_out(pkb):
    os.environ["QUOTH_EMBEDDING_MODEL"] = "none"
    pkb.notes.write("Book", "\n\n".join(f"Gull {n}. " + "Gull. " * 300 for n in range(250)))
    pkb.notes.write("Aside", "A gull. " + "Other words follow. " * 50)
    assert titles(PKB().search("gull")) == ["Book", "Aside"]


def test_keywords_work_at_once_and_meaning_once_embedded(pkb):
    pkb.notes.write("Car", "The automobile needs new tyres.")
    pkb.notes.write("Soup", "Simmer the lentils.")
    assert (pkb.search("vehicle wheels"), titles(pkb.search("lentil"))) == ([], ["Soup"])
    assert len(pkb.vectors.pending()) == 1  # a search embeds what it finds by keyword
    pkb.embed()
    assert titles(pkb.search("vehicle wheels")) == ["Car"]


def test_a_large_add_returns_at_once_and_is_indexed_by_meaning_behind(
    vault, quoth, pkb, monkeypatch
):
    monkeypatch.setattr("pkb.base.WAITED_FOR", 1)
    vault("car.md", "The automobile needs new tyres.")
    vault("soup.md", "Simmer the lentils.")
    assert "You can ask now" in quoth("add", vault.path).err
    deadline = time.monotonic() + 60
    while pkb.vectors.pending() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert titles(pkb.search("vehicle wheels")) == ["car"]


def test_indexing_takes_the_documents_that_a_question_needs_first(pkb):
    old, new = pkb.notes.write("Old", "Otters."), pkb.notes.write("New", "Herons.")
    assert (pkb.vectors.pending(), pkb.vectors.pending([old.id])) == (
        [new.id, old.id],
        [old.id, new.id],
    )


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("我们明天去北京看长城。", "长城"),
        ("我家有一只猫和两条鱼。", "猫"),
        ("明日は東京で会議があります。", "会議"),
        ("ฉันชอบกินข้าวผัดมาก", "ข้าว"),
        ("서울에서 회의가 있습니다.", "회의"),
        ("Le café près de l’église est fermé.", "CAFE eglise"),
        ("Москва стоит на реке.", "москва"),
    ],
)
def test_other_languages_are_found_down_to_a_short_word(pkb, text, query):
    pkb.notes.write("Wanted", text)
    pkb.notes.write("Other", "A note in English on something else.")
    pkb.embed()
    assert titles(pkb.search(query))[0] == "Wanted"


def test_the_english_model_leaves_other_languages_to_keywords(pkb):
    pkb.notes.write("Hund", "Der Hund schläft in der Küche und die Katze ist auf dem Dach.")
    pkb.embed()
    assert pkb.search("Wo ist denn das Auto geblieben?") == []


def test_filters_reach_past_the_many_that_rank_higher(pkb, vault):
    for number in range(450):
        vault(f"{number}.md", "Apple apple apple.")
    vault(
        "tagged.md", "---\ntags: [Fruit/Red]\naliases: [pomme]\n---\nAn apple, among other things."
    )
    pkb.notes.write("Mine", "An apple, and many other words besides.")
    pkb.add(vault.path)
    assert titles(pkb.search("apple", kinds=["note"])) == ["Mine"]
    assert titles(pkb.search("apples", tag="#fruit")) == ["tagged"]
    assert titles(pkb.search("orchard fruit", kinds=["note"])) == ["Mine"]
    assert titles(pkb.search("pomme", limit=1)) == ["tagged"]
    assert pkb.search("apple", tag="fru") == []


def test_a_query_of_only_common_words_still_finds_them(pkb, monkeypatch):
    monkeypatch.setattr(search, "SCORED_PASSAGES", 2)
    for number in range(10):
        pkb.notes.write(f"N{number}", "sea" if number % 2 else "sky")
    assert len(pkb.search("sea sky")) == 10


def test_embedding_that_is_interrupted_resumes_where_it_stopped(pkb):
    for number in range(20):
        pkb.notes.write(f"N{number}", "Some text.")

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pkb.embed(interrupt)
    steps = []
    PKB().embed(lambda done, total: steps.append((done, total)))
    assert steps[-1] == (12, 12)


def test_the_vectors_of_two_models_are_never_mixed(pkb):
    pkb.notes.write("Car", "The automobile needs new tyres.")
    pkb.embed()
    os.environ["QUOTH_EMBEDDING_MODEL"] = f"{settings.EMBEDDING_MODEL}#{embedding.DEFAULT_WEIGHTS}"
    other = PKB()
    assert other.search("vehicle wheels") == []
    other.vectors.store(other.vectors.pending(), np.ones((1, 384), np.float32))
    assert (other.search("vehicle wheels"), titles(pkb.search("vehicle wheels"))) == ([], ["Car"])


def test_without_the_model_keyword_search_carries_on_and_says_so_once(process, vault, web):
    del os.environ["HF_HUB_OFFLINE"]
    os.environ["HF_ENDPOINT"] = web.url
    web.intercept = lambda request: request.command == "HEAD"  # the hub drops the connection
    os.environ["QUOTH_EMBEDDING_MODEL"] = "nobody/no-such-model"
    outcome = process(
        "When is the tide high?", "--with", vault("a.md", "The tide is high at noon.")
    )
    assert outcome.status == 0 and "at noon" in outcome.out
    assert outcome.err.count("keyword only") == 1 == outcome.err.count("\n")
    assert sum("no-such-model" in path for path in web.requests) == 1
