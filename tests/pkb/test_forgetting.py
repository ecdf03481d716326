from pathlib import Path

import pytest

from agent import agent
from eval.fakes.model import call
from eval.fakes.scripts import report
from pkb.document import cite

SECRET = "The zanzibar vault opens with the word quokkafish."
PUBLIC = "The vault was built of granite."


def on_disk(pkb, tmp_path):
    files = [*pkb.path.parent.glob("pkb.db*"), *tmp_path.glob("pkb-traces/*")]
    return b"".join(Path(file).read_bytes() for file in files).lower()


@pytest.fixture
def quoted(pkb, vault, model):
    """A file that a report, the agent's note and the user's note all quote."""
    file = vault("secret.md", SECRET)
    vault("public.md", PUBLIC)
    pkb.add(vault.path)
    pkb.notes.write("Mine", f"Remember this. {SECRET}".replace(" opens", "\nopens"))
    pkb.notes.write("Mine", f"Do remember. {SECRET} Tell nobody.")

    def script(request):
        ids = request.ids("quokkafish")[:1] + request.ids("granite")
        note = call(
            "save_note", note_id="n", title="Password", text=f"It is quokkafish [{ids[0]}]."
        )
        return [note, report(request, ids)]

    model(script)
    assert agent.run("How does the vault open?", with_=vault.path).status == "answered"
    return file


def test_forget_names_what_quotes_it_and_asks_first(quoth, quoted, pkb):
    outcome = quoth("forget", quoted)
    assert outcome.status == 1
    assert all(name in outcome.err for name in ("Mine", "Password", "How does the vault open?"))
    assert pkb.documents.at(str(quoted))


@pytest.mark.parametrize("deleted_first", [False, True])
def test_the_text_leaves_the_file_for_good_and_the_rest_stays(
    quoth, quoted, pkb, tmp_path, deleted_first
):
    if deleted_first:
        quoted.unlink()
        quoth("sync")
    assert b"quokkafish" in on_disk(pkb, tmp_path)
    assert quoth("forget", quoted, typed="y\n").status == 0
    quoth("sync")

    assert b"quokka" not in on_disk(pkb, tmp_path) and b"zanzibar" not in on_disk(pkb, tmp_path)
    assert quoth("show", "last", "--json").json["bullets"] == [PUBLIC]
    assert quoth("show", "Mine", "--json").json["text"] == "Do remember. [forgotten] Tell nobody."
    assert quoth("verify").status == 0
    assert quoted.exists() != deleted_first


def test_a_forgotten_file_stays_out_through_a_rename_until_it_is_added_by_name(quoth, vault, pkb):
    file = vault("secret.md", SECRET)
    quoth("add", vault.path)
    assert quoth("forget", "d1").status == 0  # nothing quotes it, so nothing is asked
    moved = file.rename(file.with_name("moved.md"))
    quoth("add", vault.path)
    assert pkb.search("quokkafish") == []
    quoth("add", moved)
    assert pkb.search("quokkafish")


def test_forgetting_a_folder_stops_following_it(quoth, vault, pkb):
    vault("a.md", SECRET)
    quoth("add", vault.path)
    assert quoth("forget", vault.path).status == 1
    assert quoth("forget", vault.path, "--yes").status == 0
    vault("b.md", PUBLIC)
    quoth("sync")
    assert pkb.documents.entries() == []


def test_a_note_is_forgotten_with_all_its_versions(quoth, pkb, tmp_path):
    quoth("note", "Mine", SECRET)
    quoth("note", "Mine", PUBLIC)
    assert quoth("forget", "Mine").status == 0
    assert b"quokka" not in on_disk(pkb, tmp_path)


def test_forgetting_a_report_keeps_its_sources(quoth, quoted, pkb):
    assert quoth("forget", "last").status == 0
    assert pkb.reports.all() == [] and pkb.documents.at(str(quoted))


def test_a_number_names_a_note_with_that_title_and_never_an_id(quoth, pkb):
    quoth("note", "First", "Kept.")
    quoth("note", "1", "Dropped.")
    quoth("forget", "1")
    assert [entry.title for entry in pkb.documents.entries()] == ["First"]


def test_earlier_versions_marked_up_copies_and_saved_tasks_go_too(quoth, pkb, vault, tmp_path):
    file, other = vault("secret.md", SECRET), vault("public.md", PUBLIC)
    pkb.add(vault.path)
    for text, source in (("It is quokkafish [1].", file), ("Granite [1].", other)):
        cited = cite(pkb.documents.at(str(source)).sentences())
        pkb.notes.write_for_agent("n", "Vault", text, [cited])
    pkb.notes.write("Mine", SECRET.replace("vault opens", "**vault** opens"))
    pkb.history.save_task("t", {"read": SECRET})
    quoth("forget", file, "--yes")
    assert b"quokka" not in on_disk(pkb, tmp_path)


def test_a_name_that_is_both_a_note_and_a_folder_is_refused(quoth, vault, pkb, monkeypatch):
    vault("Recipes/soup.md", PUBLIC)
    quoth("add", vault.path)
    quoth("note", "Recipes", "Mine.")
    monkeypatch.chdir(vault.path)
    assert quoth("forget", "Recipes", "--yes").status == 2
    assert quoth("forget", "./Recipes", "--yes").status == 0
    assert quoth("add", "Recipes").status == 0
    assert len(pkb.documents.entries()) == 2


def test_a_page_is_forgotten_by_the_address_that_it_was_added_with(quoth, bridge):
    quoth("add", f"{bridge}?utm_source=x")
    assert quoth("forget", f"{bridge}?utm_source=x").status == 0


def test_naming_a_folder_around_a_forgotten_file_does_not_bring_it_back(quoth, vault, pkb):
    secret = vault("work/secret.md", SECRET)
    vault("work/public.md", PUBLIC)
    quoth("add", vault.path)
    quoth("forget", secret)
    assert "quokkafish" not in quoth("How does the vault open?", "--with", secret.parent).out
    assert pkb.documents.at(str(secret)) is None


def test_forgetting_never_erases_text_that_the_user_wrote_first(quoth, tmp_path):
    quoth("note", "Mine", SECRET)
    quoth("export", tmp_path / "out")
    quoth("add", tmp_path / "out")
    quoth("note", "Mine", f"{SECRET} More.")
    assert "had some of that text first" in quoth("forget", tmp_path / "out", "--yes").err
    versions = quoth("show", "Mine", "--json").json["versions"]
    assert [version["text"] for version in versions] == [SECRET, f"{SECRET} More."]


@pytest.mark.parametrize("renamed", [None, "health", "."])
def test_a_forgotten_subfolder_stays_out_with_whatever_is_put_in_it(quoth, vault, pkb, renamed):
    vault("health/a.md", SECRET)
    vault("b.md", PUBLIC)
    quoth("add", vault.path)
    quoth("forget", vault.path / "health", "--yes")
    vault("health/a.md", f"{SECRET} Edited.")
    vault("health/new.md", f"New. {SECRET}")
    quoth("sync")
    if renamed:
        old = (vault.path / renamed).resolve()
        new = old.rename(f"{old}2")
        quoth("add", new if renamed == "." else vault.path)
    assert [hit.text for hit in pkb.search("vault")] == [PUBLIC]
    [folder] = vault.path.parent.glob("vault*/health*")
    assert len(quoth("add", folder, "--json").json["added"]) == 2


@pytest.mark.parametrize("edited", [False, True])
def test_a_forgotten_file_stays_out_when_its_folder_is_renamed(quoth, vault, pkb, edited):
    file = vault("secret.md", SECRET)
    quoth("add", vault.path)
    quoth("forget", file)
    if edited:
        file.write_text(f"{SECRET} Edited.")
    quoth("add", vault.path.rename(vault.path.with_name("renamed")))
    assert pkb.documents.entries() == []


@pytest.mark.parametrize("name", ["vault/link", "elsewhere", "vault/link/a.md", "elsewhere/a.md"])
def test_what_lies_behind_a_link_is_forgotten_by_either_path(quoth, vault, pkb, tmp_path, name):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/a.md").write_text(SECRET)
    (vault.path / "link").symlink_to(tmp_path / "elsewhere")
    quoth("add", vault.path)
    assert quoth("forget", tmp_path / name, "--yes").status == 0
    quoth("sync")
    assert b"quokka" not in on_disk(pkb, tmp_path)


def test_a_forgotten_reports_question_leaves_its_traces_and_its_thread(pkb, quoth, tmp_path):
    pkb.notes.write("Vault", PUBLIC)
    first = agent.run("Was the vault built of granite, Quokka?", offline=True)
    assert agent.run("was the vault built of granite, Quokka", offline=True).engine == "replay"
    kept = agent.run("Is that so?", follow_up=True, offline=True)
    quoth("forget", first.id)
    assert b"quokka" not in on_disk(pkb, tmp_path)
    assert "Is that so?" in Path(kept.trace).read_text()
