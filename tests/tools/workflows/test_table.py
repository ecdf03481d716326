import json
import re
import signal
import threading
import time

import pytest

from agent import agent
from eval.fakes.model import Failure, Refusal, Stall, call
from eval.fakes.papers import FakePaper
from eval.fakes.scripts import in_turn, row
from pkb.errors import UsageError
from tools.run.events import Billed, RowFilled, TablePlanned

COLUMNS = ["Sample size", "Funding"]
FILLER = "Clause {}. The parties shall meet in good faith to review the delivery of widgets.\n\n"


@pytest.fixture
def trials(vault):
    def write(number=3):
        for n in range(1, number + 1):
            vault(f"trial{n}.md", f"# Trial {n}\n\nThe sample size was {n}00 adults. It rained.")
        return vault.path

    return write


def sizes(request):
    """Answers the sample size rightly, and nothing else."""
    [id] = request.ids("sample size was")
    answer = request.evidence[id].split()[4]
    stated = {"Sample size": {"answer": answer, "bullets": [id]}}
    silent = {"answer": None, "bullets": []}
    return cells(*({"column": column} | stated.get(column, silent) for column in request.columns))


def cells(*given):
    return call("write_row", cells=list(given))


def size(answer, bullets=("s1",)):
    return cells({"column": "Sample size", "answer": answer, "bullets": list(bullets)})


def research(server):
    return [request for request in server.requests if "write_row" in request.tools]


def answers(result):
    return [[cell.answer for cell in each.cells] for each in result.rows]


def test_each_document_is_a_row_filled_in_one_call_with_a_quotation_behind_each_answer(
    model, trials, quoth
):
    server = model(sizes)
    outcome = quoth("table", *COLUMNS, "--with", trials(11), "--json")
    table = outcome.json
    assert (table["status"], table["columns"]) == ("answered", COLUMNS)
    assert [each["title"] for each in table["rows"]] == [f"Trial {n}" for n in range(1, 12)]
    answered, silent = table["rows"][1]["cells"]
    assert (answered["answer"], answered["status"]) == ("200", "answered")
    assert [c["text"] for c in answered["citations"]] == ["The sample size was 200 adults."]
    assert (silent["answer"], silent["status"], silent["citations"]) == (None, "not_stated", [])
    assert len(research(server)) == 11 > table["usage"]["check_calls"] > 0
    assert outcome.err.index("Estimated cost: $0.0") < outcome.err.index("Filled 11 of 11 rows")


def test_several_rows_are_read_at_once(model, trials):
    together = threading.Barrier(3, timeout=30)
    model(lambda request: (together.wait(), sizes(request))[1])
    assert answers(agent.table(COLUMNS, with_=trials())) == [[f"{n}00", None] for n in (1, 2, 3)]


def test_only_what_is_new_is_paid_for(model, trials, vault):
    server, folder = model(sizes), trials()
    first = agent.table(COLUMNS, with_=folder)

    def asked(columns, **options):
        server.requests.clear()
        result = agent.table(columns, with_=folder, **options)
        return result, [request.columns for request in research(server)]

    repeat, _ = asked(COLUMNS)
    assert (repeat.id, repeat.engine, server.requests) == (first.id, "replay", [])
    assert asked(["Weather", *COLUMNS])[1] == [["Weather"]] * 3
    vault("trial2.md", "The sample size was 250 adults.")
    vault("trial4.md", "The sample size was 400 adults.")
    vault("trial5.md", "The sample size was 400 adults.")
    changed, columns = asked(COLUMNS)
    assert columns == [COLUMNS] * 2
    assert [each[0] for each in answers(changed)] == ["100", "250", "300", "400", "400"]
    assert changed.rows[4].cells[0].citations[0].source.endswith("trial5.md")
    assert len(asked(COLUMNS, model="claude-opus-5-6")[1]) == 4


@pytest.mark.parametrize(
    "wrong, reason",
    [
        (size("900"), "'900'"),
        (size("100", ["s77"]), "no sentence s77"),
        (size("100", []), "cites no sentence"),
        (size("children"), "second reader"),
        (cells(), "has no cell"),
    ],
)
def test_a_faulty_cell_is_sent_back_once(model, trials, wrong, reason):
    server = model(in_turn(wrong, size("100")), objects_to=lambda text: "children" in text)
    assert answers(agent.table("Sample size", with_=trials(1))) == [["100"]]
    assert reason in research(server)[1].errors[0]


@pytest.mark.parametrize("answer", ["900", "children"])
@pytest.mark.parametrize("then", ["the same", "silence"])
def test_a_cell_that_is_not_mended_shows_only_its_quotations(model, trials, answer, then):
    script = in_turn(size(answer), size(answer) if then == "the same" else "I give up.")
    server, folder = model(script, objects_to=lambda text: "children" in text), trials(1)
    result = agent.table("Sample size", with_=folder)
    [cell] = result.rows[0].cells
    assert (result.status, cell.status, cell.answer) == ("answered", "failed", None)
    assert [citation.text for citation in cell.citations] == ["The sample size was 100 adults."]
    assert len(research(server)) == (2 if then == "the same" else 3)
    assert agent.table("Sample size", with_=folder).usage.model_calls == 0


def test_sound_cells_stand_when_the_model_sends_only_the_mended_one(model, trials):
    weather = {"column": "weather", "answer": "It rained", "bullets": ["s2"]}
    model(in_turn(cells({"column": "Sample", "answer": 9, "bullets": ["s1"]}, weather), size(100)))
    result = agent.table(["Sample size", "Weather"], with_=trials(1))
    assert answers(result) == [["100", "It rained"]]


@pytest.mark.parametrize(
    "written, answer",
    [
        ([{"column": "sample_size", "answer": "100", "bullets": "s1"}], "100"),
        ([{"column": "Sample size (n)", "answer": "100 [s1]"}], "100"),
        ([*size("100").arguments["cells"], {"column": "Sample size", "answer": None}], "100"),
        ([{"column": "Sample size", "answer": "Not reported in the document."}], None),
    ],
)
def test_what_a_model_plainly_meant_is_taken_with_no_further_call(model, trials, written, answer):
    server = model(lambda request: cells(*written))
    [cell] = agent.table("Sample size", with_=trials(1)).rows[0].cells
    assert (cell.answer, cell.problem, len(research(server))) == (answer, "", 1)


@pytest.mark.parametrize("written", [[], [{"column": "Size", "value": "100", "bullets": ["s1"]}]])
def test_a_cell_that_the_model_never_gives_is_not_stored_as_a_finding(model, trials, written):
    model(lambda request: cells(*written, {"column": "Funding", "answer": None}))
    result = agent.table(["Size", "Funding"], with_=trials(1))
    assert result.status == "partial" and "no cell for 'Size'" in result.message
    assert [cell.problem for cell in result.rows[0].cells] == ["not read yet", ""]


@pytest.mark.parametrize("answer, status", [("30%", "failed"), ("12% at 30 days", "answered")])
def test_a_columns_figure_vouches_only_for_itself(model, vault, answer, status):
    model(lambda request: cells({"column": "Deaths", "answer": answer, "bullets": ["s1"]}))
    result = agent.table("Deaths at 30 days", with_=vault("a.md", "In all, 12% died."))
    assert result.rows[0].cells[0].status == status


def test_a_later_retraction_marks_a_row_that_quotes_nothing_and_its_export_still_verifies(
    model, web, quoth, tmp_path
):
    paper = web.literature.add(FakePaper("Limes", doi="10.1234/a", abstract="Limes are sour."))
    model(row)
    quoth("table", "Funding", "--with", paper.doi, "--out", tmp_path / "before.md")
    paper.retracted_in = ("crossref",)
    quoth("verify", "last", "--live")
    assert "RETRACTED: Limes (Lind" in " ".join(quoth("show", "last").out.split())
    for name in ("t.csv", "t.md", "t.json"):
        quoth("show", "last", "--out", tmp_path / name)
        assert re.search('RETRACTED|"retracted": true', (tmp_path / name).read_text())
    assert [quoth("verify", tmp_path / n).status for n in ("before.md", "t.md", "t.json")] == [
        0
    ] * 3


def test_a_paper_with_only_a_title_costs_nothing_and_is_not_called_silent(model, vault):
    server = model(row)
    result = agent.table(
        "Funding", with_=vault("refs.bib", "@book{a, title={On Limes}, year=1753}")
    )
    assert result.rows[0].cells[0].problem == "only its title is stored" and not server.requests


def test_every_attached_file_that_cannot_be_read_is_accounted_for(trials, vault):
    for number in range(9):
        vault(f"torn{number}.pdf", b"%PDF-1.4 torn")
    assert "4 more files" in agent.table("Sample size", with_=trials(1)).table.gaps[-1]


def test_a_cell_that_is_sent_again_is_not_taken_for_a_column_named_like_it(model, trials):
    model(lambda request: size("100"))
    result = agent.table(["Sample size", "Sample size calculation"], with_=trials(1))
    assert answers(result) == [["100", None]]


def test_a_cell_never_borrows_from_another_document(model, trials, pkb):
    pkb.notes.write("Other", "The sample size was 777 horses.")
    server = model(size("777", ["The sample size was 777 horses."]))
    [cell] = agent.table("Sample size", with_=trials(1)).rows[0].cells
    assert (cell.status, cell.citations) == ("failed", ())
    assert "horses" not in server.requests[0].prompt


def contract(vault, name, *clauses):
    filler = [FILLER.format(n) for n in range(900)]
    for place, clause in enumerate(clauses, 1):
        filler[place * 250] += f"{clause}\n\n"
    return vault(name, "Supply agreement\n\n" + "".join(filler))


def test_a_long_document_gives_each_columns_passages_once_and_may_be_read_further_once(
    model, vault
):
    law, pets = "The law of Ohio governs this agreement.", "No zebra may enter the premises."
    path = contract(
        vault, "long.txt", law, "Insurance must cover floods.", FILLER[11:-2] * 6 + pets
    )
    further = call("pkb_fetch", focus="zebra")
    server = model(in_turn(further, further, row))
    result = agent.table(["Governing law", "Which law governs?", "Insurance"], with_=path)
    first, second, third = research(server)
    assert first.prompt.count(law) == 1 and "floods" in first.prompt and pets not in first.prompt
    assert len(first.prompt) < len(path.read_text()) / 4
    assert pets in second.results[0] and "further once" in third.errors[0]
    assert result.rows[0].cells[0].citations[0].text == law


def test_a_clause_is_found_by_its_likeness_to_what_answered_the_column_elsewhere(model, vault):
    clause = "Tornadoes, {} and locusts excuse any delay."
    server = model(lambda request: row(request, lambda _: request.ids("locusts")))
    agent.table("Rider K", with_=vault("short.txt", clause.format("comets")))
    result = agent.table("Rider K", with_=contract(vault, "long.txt", "", clause.format("riots")))
    assert result.rows[0].cells[0].citations[0].text == clause.format("riots")
    assert "comets" not in research(server)[-1].prompt


def test_the_cost_limit_holds_for_the_whole_table_and_the_same_command_goes_on(model, trials):
    server, folder, events = model(sizes), trials(12), []
    cut = agent.table(COLUMNS, with_=folder, max_cost=0.008, listener=events.append)
    done = sum(each.is_finished for each in cut.rows)
    assert cut.status == "partial" and 0 < done < 12 and cut.usage.total_cost_usd <= 0.008
    assert "--max-cost" in cut.message and "finishing would cost about $0.0" in cut.message
    assert (cut.rows[-1].cells[0].status, cut.rows[-1].cells[0].problem) == (
        "failed",
        "not read yet",
    )
    kinds = [type(event) for event in events]
    assert kinds.index(TablePlanned) < kinds.index(Billed) < kinds.index(RowFilled)
    rest = agent.table(COLUMNS, with_=folder)
    assert rest.status == "answered" and len(research(server)) == 12
    promised = float(cut.message.rpartition("$")[2].rstrip("."))
    assert promised == pytest.approx(rest.usage.total_cost_usd, rel=0.3)


def test_a_rate_limit_stops_the_table_and_loses_no_row(model, trials, monkeypatch):
    monkeypatch.setattr("tools.model.seal.RETRIES", 0)
    server = model(lambda r: sizes(r) if r.ids("was 100 ") else Failure(429))
    folder = trials(12)
    cut = agent.table(COLUMNS, with_=folder)
    assert cut.status == "partial" and "429" in cut.message and len(research(server)) < 12
    server = model(sizes)
    assert agent.table(COLUMNS, with_=folder).status == "answered" and len(research(server)) == 11


def test_a_document_that_the_model_refuses_does_not_stop_the_others(model, trials):
    model(lambda request: Refusal() if request.ids("was 100 ") else sizes(request))
    result = agent.table(COLUMNS, with_=trials(6))
    assert [each.is_finished for each in result.rows] == [False] + [True] * 5
    assert "Trial 1: The model refused" in result.message


def test_a_wrong_key_fails_the_table_and_stores_none(model, trials, quoth):
    model(lambda request: Failure(401))
    outcome = quoth("table", "Size", "--with", trials())
    assert outcome.status == 1 and "ANTHROPIC_API_KEY" in outcome.err
    assert quoth("list", "--kind", "table", "--json").json == []


def test_cells_that_the_checker_missed_say_so_and_are_checked_by_the_next_run(model, trials):
    folder = trials(2)
    model(lambda r: sizes(r) if "write_row" in r.tools else Failure(400), checked=False)
    first = agent.table(COLUMNS, with_=folder)
    assert (
        first.rows[0].cells[0].problem == "meaning unchecked" and "2 cells" in first.table.gaps[0]
    )
    server = model(sizes, objects_to=lambda text: text.startswith("200"))
    second = agent.table(COLUMNS, with_=folder)
    assert [(r.cells[0].answer, r.cells[0].problem) for r in second.rows] == [
        ("100", ""),
        (None, "failed its check"),
    ]
    assert not research(server)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_killed_halfway_it_repeats_no_finished_row(model, trials, spawn, pkb, how):
    server = model(lambda r: sizes(r) if r.ids("was 100 ") or r.ids("was 200 ") else Stall())
    folder = trials(4)
    running, deadline = spawn("table", *COLUMNS, "--with", folder), time.monotonic() + 60
    while pkb.db.value("SELECT count(*) FROM cells") < 4 and time.monotonic() < deadline:
        time.sleep(0.05)
    running.send_signal(how)
    assert "Traceback" not in running.communicate(timeout=60)[1]
    server = model(sizes)
    assert [each[0] for each in answers(agent.table(COLUMNS, with_=folder))] == [
        f"{n}00" for n in (1, 2, 3, 4)
    ]
    assert len(research(server)) == 2


def test_with_no_model_a_cell_is_the_best_quotation_or_empty(vault, quoth):
    vault("a.md", "# A\n\n## 2. Funding\n\nThe Lind Trust paid. It had no say.\n\n## End\n\nBye.")
    vault("b.md", "# B\n\nIt rained. The sample size was 40.")
    table = quoth("table", *COLUMNS, "--with", vault.path, "--json").json
    assert [[cell["answer"] for cell in each["cells"]] for each in table["rows"]] == [
        [None, "The Lind Trust paid."],
        ["The sample size was 40.", None],
    ]
    assert "No model was used" in quoth("show", table["id"]).out


def test_rows_are_the_scope_and_a_file_that_could_not_be_read_is_named(trials, vault, quoth):
    vault("trial9.pdf", b"%PDF-1.4 torn")
    vault("deep/other.md", "---\ntags: [rct]\n---\nThe sample size was 5.")
    quoth("add", trials(2))
    table = quoth("table", "Sample size", "--in", vault.path, "--json").json
    assert len(table["rows"]) == 3 and "trial9.pdf has no row" in table["gaps"][-1]
    assert len(quoth("table", "Sample size", "--tag", "rct", "--json").json["rows"]) == 1


def test_every_file_of_a_large_attached_folder_has_a_row(trials, monkeypatch):
    monkeypatch.setattr("tools.workflows.add.ATTACHED_DOCUMENTS", 2)
    assert len(agent.table("Sample size", with_=trials(5)).rows) == 5


@pytest.mark.parametrize(
    "columns, options, cause",
    [
        (["Size"], {}, "--with PATH"),
        (["Size"], {"tag": "none"}, "No document is in that scope"),
        (["Size", " "], {"tag": "a"}, "Each column"),
        (list(map(str, range(51))), {"tag": "a"}, "1 to 50 columns"),
        (["Size"], {"tag": "a", "out": "t.xlsx"}, ".csv"),
    ],
)
def test_a_table_that_cannot_be_made_says_why(columns, options, cause):
    with pytest.raises(UsageError, match=cause):
        agent.table(columns, **options)


@pytest.mark.parametrize("columns", [COLUMNS, [*COLUMNS, "Weather", "What was found, and when?"]])
def test_the_terminal_shows_it_within_80_columns(model, trials, vault, quoth, columns):
    model(sizes)
    vault("x.md", f"# {'Long title ' * 12}\n\nThe sample size was 7 [red]{'w' * 100}\x1b[2J.")
    out = quoth("table", *columns, "--with", trials()).out
    assert max(map(len, out.splitlines())) <= 80 and "\x1b" not in out
    assert "not stated" in out and "“The sample size was 200 adults.”" in out and "[red]" in out


def test_forgetting_a_document_takes_its_rows_and_cells(model, trials, vault, quoth, pkb):
    model(lambda request: sizes(request) if request.ids("sample size") else row(request))
    vault("zanzibar.md", "Nothing here.")
    id = agent.table(COLUMNS, with_=trials(2)).id
    for name in ("trial1.md", "zanzibar.md"):
        assert quoth("forget", vault.path / name, "--yes").status == 0
    [left] = quoth("show", id, "--json").json["rows"]
    assert left["cells"][0]["citations"][0]["text"] == "The sample size was 200 adults."
    stored = b"".join(path.read_bytes() for path in pkb.path.parent.glob("pkb.db*"))
    assert b"100 adults" not in stored and b"Trial 1" not in stored
    assert "zanzibar" not in json.dumps(quoth("show", id, "--json").json)
    assert quoth("verify", id).status == 0


def test_forgetting_a_table_takes_the_cells_that_no_other_table_shows(model, trials, quoth):
    server, folder = model(sizes), trials(1)
    agent.table("Sample size", with_=folder)
    both = agent.table(COLUMNS, with_=folder)
    assert quoth("stats", "--json").json["stored"]["table"] == 2
    assert quoth("forget", both.id).status == 0
    assert [entry["title"] for entry in quoth("list", "--kind", "table", "--json").json] == COLUMNS[
        :1
    ]
    agent.table(COLUMNS, with_=folder)
    assert research(server)[-1].columns == ["Funding"] and len(research(server)) == 3
