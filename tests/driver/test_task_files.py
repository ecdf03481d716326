"""The files that a task writes for people to read."""

import pytest

from eval.fakes.model import call
from tests.driver.test_task import asked, crew

SEARCH = call("pkb_search", query="When did the Arden Bridge open?")


@pytest.fixture
def write(model, quoth, vault, pkb):
    pkb.notes.write("Arden", "The Arden Bridge opened in 1932. It spans 503 metres.")
    spec = vault("spec.md", "Write a memo.")

    def run(*contents, path="memo.md", **options):
        writes = [call("write_file", path=path, content=content) for content in contents]
        server = model(crew({"Write": ("writer", SEARCH, *writes)}), **options)
        quoth("task", spec, "--workspace", vault.path, "--yes")
        file = vault.path / path
        return file.read_text() if file.exists() else None, asked(server, "Write")[-1].errors

    return run


def test_ids_become_quotations_with_their_sources(write):
    memo, errors = write("# Memo\n\nTo: the **board**\n\nIt opened in 1932 [s1].\n")
    assert not errors and memo.startswith("# Memo\n\nTo: the **board**\n\nIt opened in 1932 [1].")
    assert "## Sources\n\n[1] “The Arden Bridge opened in 1932.” (Arden" in memo


@pytest.mark.parametrize(
    "fault",
    [
        "It opened in 1923 [s1].",
        'It "opened to cheering crowds" [s1].',
        'The note says it is "the longest in the land".',
        "It is doomed [s2].",
    ],
)
def test_a_fault_is_sent_back_once_and_then_left_out(write, fault):
    content = f"It spans 503 metres [s2]. {fault}"
    memo, errors = write(content, content, objects_to=lambda text: "doomed" in text)
    assert len(errors) == 1 and "goes beyond its evidence" in errors[0]
    assert memo.startswith("It spans 503 metres [1].\n\nThis file lost 1 sentence")


def test_an_unknown_id_is_refused(write):
    memo, errors = write("It is red [s15].")
    assert memo is None and "There is no sentence s15" in errors[0]


def test_code_is_written_as_it_is(write):
    assert write("x = rows[s1] * 77\n", path="sum.py") == ("x = rows[s1] * 77\n", [])


def test_what_a_task_wrote_is_never_quotable_even_as_a_copy(write, vault, pkb):
    memo, _ = write("Zebras admire it. It opened in 1932 [s1].")
    vault("copy.md", memo)
    pkb.add(vault.path)
    assert pkb.search("zebras admire") == []
