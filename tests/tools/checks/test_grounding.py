"""What `write_report` accepts, repairs and refuses."""

import random

import pytest

from agent import agent
from eval.fakes.model import Failure, call
from eval.fakes.scripts import in_turn, quoting
from tools import is_grounded

QUESTION = "When did the Arden Bridge open?"
SEARCH = call("web_search", query=QUESTION)
OPENED = "The Arden Bridge opened in 1932 after six years of work."
SPANS = "It spans 503 metres."
DOUBT = "Engineers doubt that the bridge is safe for heavy trains."
SAID = "The mayor’s verdict was “a triumph” – nothing less."


@pytest.fixture
def submit(pkb, in_a_run):
    """Calls write_report in a run that has read one note, as s1 to s4."""
    note = pkb.notes.write("Bridge", f"{OPENED} {SPANS}\n\n{DOUBT} {SAID}")
    pkb.notes.write("Unread", "The tunnel was never built at all.")

    def write(*bullets, intro="This is what is known.", question=QUESTION, **more):
        answer = call("write_report", intro=intro, bullets=list(bullets), **more)
        _, result = in_a_run(call("pkb_fetch", id=note.ref), answer, question=question)
        if result.is_error:
            raise ValueError(result.text)
        return result.outcome.report

    return write


@pytest.mark.parametrize(
    ("bullet", "expected"),
    [
        *((id, [DOUBT]) for id in ("s3", "S3", "[s3]", " s3. ", "(s3)", "- s3")),
        *(
            (ids, [f"{OPENED} {SPANS}"])
            for ids in ("s1-s2", "s1–2", "s1, s2", "[s1][s2]", "[s1, s2]")
        ),
        ("s2-s3", [SPANS, DOUBT]),
        ("s1, s3", [OPENED, DOUBT]),
        (f"[s3] {DOUBT}", [DOUBT]),
        (f"s3: {DOUBT}", [DOUBT]),
        ("Some think it unsafe [s3]", [DOUBT]),
        (f"[s99] {DOUBT}", [DOUBT]),
        (DOUBT.upper(), [DOUBT]),
        (f'"{DOUBT}"', [DOUBT]),
        ('the  mayor\'s verdict\nwas "a triumph" - nothing less', [SAID]),
        ("the bridge is safe for heavy trains", [DOUBT]),  # cut to reverse it
        ("years of work. It spans", [f"{OPENED} {SPANS}"]),
        ("…opened in 1932…", [OPENED]),
    ],
)
def test_a_bullet_becomes_whole_sentences_of_the_source(submit, bullet, expected):
    assert submit(bullet).bullets == expected


@pytest.mark.parametrize(
    "bullet",
    [
        "The Arden Bridge opened in 1933.",
        "The bridge spans half a kilometre.",
        "The tunnel was never built at all.",  # stored, but not read in this run
        f"{OPENED} {DOUBT}",  # both are real, but they do not stand together
        "It spans 5.03 metres.",
        "s99",
        "a",
    ],
)
def test_anything_else_is_refused(submit, bullet):
    with pytest.raises(ValueError, match=r"^bullet not backed by a source\nBullet 2"):
        submit("s1", bullet)


def test_any_stretch_of_the_source_is_widened_to_sentences_that_hold_it(submit):
    generator, text = random.Random(7), f"{OPENED} {SPANS} {DOUBT} {SAID}"
    for _ in range(40):
        start = generator.randrange(len(text) - 15)
        fragment = text[start : start + generator.randrange(15, 90)]
        report = submit("".join(generator.choice([c.lower(), c.upper()]) for c in fragment))
        assert fragment.strip(" .“”") in " ".join(report.bullets)
        assert all(bullet[0].isupper() and bullet.endswith(".") for bullet in report.bullets)
        assert all(is_grounded(report.bullets, report.sources, ""))


def test_duplicates_are_dropped_and_what_the_intro_cites_is_added(submit):
    report = submit("s1", OPENED, intro="It opened in 1932 [s1]. It is long [S2, s3] [7].")
    assert report.bullets == [OPENED, SPANS, DOUBT]
    assert report.intro == "It opened in 1932 [1]. It is long [2][3]."


def test_brackets_in_code_are_not_citations(submit):
    assert submit("s1", intro="Write `x = [1932]` [s1].").intro == "Write `x = [1932]` [1]."


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Use Simple Storage (S3) 【s1】[d1].", "Use Simple Storage (S3) [1]."),
        ("Pass `**a` or `**b`, **always** (s1).", "Pass `**a` or `**b`, always [1]."),
        ("## A\n### B\n```\nif x:\n    # y\n```", "## A\n\n## B\n\n```\nif x:\n    # y\n```"),
    ],
)
def test_an_intro_is_tidied_without_harm_to_names_or_code(submit, written, kept):
    report = submit("s1", intro=written)
    assert (report.intro, report.bullets) == (kept, [OPENED])


def test_a_gap_may_name_what_is_missing_but_not_slip_a_figure_in(submit):
    gaps = ["Nothing gives traffic for 2020–24.", "It spans 503 metres, and is 50 wide."]
    assert submit("s1", gaps=gaps).gaps[:2] == (gaps[0], "It spans 503 metres, and is … wide.")


def test_the_askers_words_are_labelled_and_are_not_evidence_by_themselves(submit):
    question = "My uncle painted it green. Is that so?"
    both = submit("uncle painted it", "s1", question=question)
    assert (both.status, both.bullets[0]) == ("answered", "My uncle painted it green.")
    assert [citation.kind for citation in both.citations] == ["question", "note"]
    assert submit("uncle painted it", question=question).status == "no_evidence"


def test_a_report_with_no_quotation_carries_none_of_the_models_claims(submit):
    report = submit(intro="From memory, it opened in spring.", gaps=["No date was found."])
    assert report.status == "no_evidence" and "spring" not in report.intro
    assert report.gaps[0] == "No date was found." and "gaps is unchecked" in report.gaps[1]


def test_is_grounded_is_a_substring_test_in_any_case():
    bullets = ["THE CAT", "a dog", "why", ""]
    assert is_grounded(bullets, ["the cat sat"], "Why?") == [True, False, True, False]


@pytest.mark.parametrize(
    "invention",
    ["It cost 71 million", "See https://made.up/x", 'It is "a death trap"', "It is safe"],
)
def test_a_model_that_insists_on_an_invention_gets_none_of_it_in(model, bridge, invention):
    insist = call(
        "write_report",
        intro=f"It opened in 1932 [s1]. {invention} [s1].",
        bullets=["s1", "the bridge is safe"],
        gaps=[] if invention == "It is safe" else [invention],
        sources=["https://made.up/source"],
    )
    server = model(in_turn(SEARCH, insist), objects_to=lambda text: "is safe" in text)
    output = agent.run(QUESTION).final_output

    assert output["intro"] == "It opened in 1932 [1]."
    assert output["bullets"] == [OPENED, DOUBT]
    assert "lost 1 sentence" in output["gaps"][-1]
    assert not any(
        word in str([output["gaps"], output["sources"]])
        for word in ("71 million", "made.up", "trap")
    )
    last = [request for request in server.requests if "write_report" in request.tools][-1]
    assert len(last.errors) == 1 and invention in last.errors[0]


def test_a_mended_intro_passes_without_remark(model, bridge):
    wrong = call("write_report", intro="It opened in 1923 [s1].", bullets=["s1"])
    model(in_turn(SEARCH, wrong, quoting("1932")))
    assert agent.run(QUESTION).final_output["gaps"] == []


def test_the_check_sees_only_the_sentences_and_their_evidence_and_is_paid_for(model, bridge):
    server = model(quoting("1932"))
    usage = agent.run(QUESTION).usage
    check = server.requests[-1]
    assert check.tools == ["report_unsupported"] and check.tokens < 1000
    assert OPENED in check.prompt and QUESTION not in check.prompt and "toll" not in check.prompt
    assert usage.check_calls == 1


@pytest.mark.parametrize(
    "reply", [Failure(400), "All fine!", call("report_unsupported", sentences=[9])]
)
def test_a_check_that_cannot_run_never_passes_by_default(model, bridge, reply):
    model(lambda r: reply if "report_unsupported" in r.tools else quoting("1932")(r), checked=False)
    assert "unchecked" in agent.run(QUESTION).final_output["gaps"][0]


def test_prose_with_citations_is_taken_as_the_report_with_no_further_call(model, bridge):
    model(in_turn(SEARCH, "It opened in **1932** [s1]."))
    result = agent.run(QUESTION)
    assert (result.report.intro, result.report.bullets) == ("It opened in 1932 [1].", [OPENED])
    assert result.usage.model_calls == 3


@pytest.mark.parametrize("prose", ["It opened in 1932.", "I'll look further into [s1]."])
def test_other_prose_earns_one_reminder(model, bridge, prose):
    model(in_turn(SEARCH, prose, quoting("1932")))
    assert agent.run(QUESTION).report.intro.startswith(OPENED)


def test_a_model_that_will_only_chat_still_yields_its_evidence(model, bridge):
    server = model(in_turn(SEARCH, "It opened in 1932."))
    result = agent.run(QUESTION)
    assert (result.status, result.report.bullets[0], len(server.requests)) == ("partial", OPENED, 3)


@pytest.mark.parametrize("bullets", [["s1"], []])
def test_a_report_written_blind_beside_its_search_is_sent_back(model, bridge, bullets):
    blind = call("write_report", intro="No idea.", bullets=bullets)
    server = model(in_turn([SEARCH, blind], quoting("1932")))
    assert agent.run(QUESTION).report.intro.startswith(OPENED)
    assert "Read" in server.requests[1].errors[0]


SAME = "No side effects were reported."
DRUGS = f"# Drug A\n\n{SAME}\n\n# Drug B\n\n{SAME}"


def test_the_same_words_under_two_headings_are_two_pieces_of_evidence(model, pkb, quoth):
    pkb.notes.write("Trials", DRUGS)
    model(lambda r: call("write_report", intro="None.", bullets=r.ids(SAME)[1:], valid_hours=9))
    assert agent.run("Were side effects reported?").report.citations[0].place == "Drug B"

    server = model(lambda r: call("write_report", intro="None.", bullets=["s1"]))
    assert agent.run("Is that so?", follow_up=True).report.citations[0].place == "Drug B"
    assert server.requests[0].evidence["s1"] == SAME


def test_a_quotation_never_moves_to_another_heading_when_its_file_is_edited(model, vault, quoth):
    file = vault("trials.md", DRUGS)

    def edit_then_cite_b(request):
        file.write_text(f"New line.\n\n{DRUGS}")
        return call("write_report", intro="None.", bullets=request.ids(SAME)[1:])

    model(edit_then_cite_b)
    [citation] = agent.run("Were side effects reported?", with_=file).report.citations
    assert citation.place == "Drug B"
    file.write_text(DRUGS.partition("# Drug B")[0])
    assert quoth("verify", "last", "--live").status == 1


def test_literal_words_that_stand_in_two_places_must_be_cited_by_id(model, vault):
    server = model(in_turn(call("write_report", intro="None.", bullets=[SAME]), quoting(SAME)))
    agent.run("Were side effects reported?", with_=vault("trials.md", DRUGS))
    assert "several places" in server.requests[1].errors[0]


@pytest.mark.parametrize("bullets", [["s1"], []])
def test_a_claim_smuggled_into_the_gaps_is_checked_for_meaning(model, bridge, bullets):
    gaps = ["The day is unknown.", "Nothing says why the bridge is about to collapse."]
    answer = call("write_report", intro="It opened in 1932 [s1].", bullets=bullets, gaps=gaps)
    if not bullets:
        answer.arguments["intro"] = ""
    model(in_turn(SEARCH, answer), objects_to=lambda text: "collapse" in text)
    found = agent.run(QUESTION).report.gaps
    assert found[0] == gaps[0] and "collapse" not in str(found)


def test_an_optional_argument_that_is_null_is_absent(model, bridge):
    search = call("web_search", query=QUESTION, more=None)
    answer = call("write_report", intro="So [s1].", bullets=["s1"], gaps=None, valid_hours=None)
    server = model(in_turn(search, answer))
    assert agent.run(QUESTION).status == "answered"
    assert not any(request.errors for request in server.requests)


@pytest.mark.parametrize(
    "reply",
    [
        call("write_report", intro="<think>Hm,\nmaybe [s3].</think>It opened [s1].", bullets=[]),
        call("write_report", intro="Hm, maybe.</think>\n\nIt opened [s1].", bullets=[]),
        call("write_report", intro="It opened [s1].<think>Hm, maybe", bullets=[]),
        "<think>Let me see. I should say [s3].</think>\nIt opened [s1].",
    ],
)
def test_a_local_models_thinking_is_not_printed(model, bridge, reply):
    model(in_turn(SEARCH, reply))
    report = agent.run(QUESTION).report
    assert (report.intro, report.bullets) == ("It opened [1].", [OPENED])


def test_a_checker_that_answers_in_prose_is_reminded(model, bridge):
    check = in_turn("All fine!", call("report_unsupported", sentences=[]))
    model(
        lambda r: (check if "report_unsupported" in r.tools else quoting("1932"))(r), checked=False
    )
    assert agent.run(QUESTION).report.gaps == ()
