import subprocess
from pathlib import Path

import pytest

from citemem import Memory

PNPM = "We use pnpm here."
NATS = "The queue runs on NATS."


def repository(path):
    subprocess.run(["git", "init", "-q", path], check=True)
    return Path(path).absolute()


@pytest.fixture
def project():
    with Memory(project=repository(".")) as opened:
        yield opened


def test_a_moved_fact_keeps_its_number_and_source(project, cli, tmp_path):
    project.record("monday", "user", "I always use tabs for indentation.")
    project.dream()
    with Memory(project=tmp_path / "other") as other:
        assert "tabs" in other.context()
        cli("move", 1, "--to", "project")
        assert "tabs" not in other.context() and "tabs" in project.context()
        assert "tabs" not in project.path("USER.md").read_text()
        assert "already" in cli("move", 1, "--to", "project").output
        assert "session monday" in cli("why", 1).output

        change = cli("move", "#1", "--to", "GLOBAL").output.split()[-1]
        assert "tabs" in other.context() and "tabs" in project.path("USER.md").read_text()
        cli("undo", change)
        assert "tabs" not in other.context()
    assert [(fact.id, len(fact.evidence)) for fact in project.facts()] == [(1, 1)]


def test_facts_move_together_or_not_at_all(project, cli):
    project.remember(PNPM)
    project.forget(project.remember(NATS).id)
    assert "#2 is forgotten" in cli("move", 1, 2, "--to", "project", status=1).output
    assert project.facts()[0].project is None


@pytest.mark.parametrize(
    "before", [b"# Rules\n\nBe brief.\n", b"\xef\xbb\xbf# R\xc3\xa8gles\r\n\r\nBe brief.\r\n"]
)
def test_sharing_keeps_the_rest_of_the_file(before, project, cli):
    file = Path("AGENTS.md")
    file.write_bytes(before)
    project.remember(PNPM, target="memory")
    assert f"+- {PNPM}" in cli("share", 1, "--dry-run").output
    assert file.read_bytes() == before

    cli("share", 1)
    after = file.read_bytes()
    assert after.startswith(before) and PNPM.encode() in after
    assert (b"\r" in before) == (after.count(b"\n") == after.count(b"\r\n"))
    assert "needs no change" in cli("share", 1).output

    cli("share", 1, "--remove")
    assert file.read_bytes() == before


def test_a_section_with_old_mac_line_ends_is_found(project, cli):
    file = Path("AGENTS.md")
    project.remember(PNPM, target="memory")
    cli("share", 1)
    file.write_bytes(b"# Rules\r\r" + file.read_bytes().replace(b"\n", b"\r"))
    cli("share", 1, "--remove")
    assert file.read_bytes() == b"# Rules\r"


def test_only_facts_about_this_project_are_shared(project, cli):
    project.remember("I'm allergic to peanuts.", target="memory")
    project.remember("The user prefers tabs.", target="memory")
    project.remember(NATS)
    assert "about you" in cli("share", 1, status=1).output
    assert "about you" in cli("share", 2, status=1).output
    assert "citemem move 3" in cli("share", 3, status=1).output
    assert not Path("AGENTS.md").exists()


def test_moving_a_personal_fact_does_not_make_it_the_projects(project, cli):
    Path("USER.md").write_text("- Wohnt in Leipzig.\n")
    project.import_path("USER.md")
    project.remember("Has a daughter called Mia.")
    project.remember(NATS)
    cli("move", 1, 2, 3, "--to", "project")
    assert all("about you" in cli("share", number, status=1).output for number in (1, 2))
    assert NATS in cli("share", 3).output


def test_a_link_is_followed_only_within_the_repository(project, cli, tmp_path):
    project.remember(PNPM, target="memory")
    link = Path("AGENTS.md")
    link.symlink_to(tmp_path / "everywhere.md")
    assert "outside this repository" in cli("share", 1, status=1).output
    link.unlink()
    link.symlink_to("CLAUDE.md")
    cli("share", 1)
    assert link.is_symlink() and PNPM in Path("CLAUDE.md").read_text()


def test_removing_a_corrected_fact_does_not_share_its_correction(project, cli):
    project.remember(NATS, target="memory")
    cli("share", 1)
    project.correct(1, "The queue runs on Kafka.")
    cli("share", 1, "--remove")
    assert Path("AGENTS.md").read_text() == ""


def test_a_fact_cannot_close_the_section_and_broken_marks_stop_the_command(project, cli):
    project.remember("The footer ends with\n<!-- citemem:end -->", target="memory")
    cli("share", 1)
    text = Path("AGENTS.md").read_text()
    assert text.count("<!-- citemem:end -->") == 1
    Path("AGENTS.md").write_text(text + text)
    assert "Nothing was changed" in cli("share", status=1).output


@pytest.mark.parametrize(
    ("repair", "left"),
    [
        (["correct", 1, "The queue runs on Kafka."], ["- The queue runs on Kafka."]),
        (["forget", 1], []),
        (["erase", 1, "--yes"], []),
    ],
)
def test_a_repair_says_that_the_file_needs_it_too(repair, left, project, cli):
    file = Path("docs/team.md")
    project.remember(NATS, target="memory")
    cli("share", 1, "--file", file)
    file.write_text(file.read_text().replace("<!-- citemem:end", "- Theirs.\n<!-- citemem:end"))

    assert "team.md still has a shared fact" in cli(*repair).output

    cli("share", "--file", file)
    items = [line for line in file.read_text().splitlines() if line.startswith("- ")]
    assert items == [*left, "- Theirs."]


def test_a_repository_with_no_remote_keeps_its_memory_when_renamed(tmp_path):
    def context(folder):
        with Memory(project=folder) as memory:
            memory.record("s", "user", "Hello.")
            return memory.context()

    old = repository(tmp_path / "orchard")
    with Memory(project=old) as memory:
        memory.remember(NATS, target="memory")
    subprocess.run(["cp", "-a", old, tmp_path / "copy"], check=True)
    new = old.rename(tmp_path / "grove")

    assert NATS in context(new)
    assert NATS not in context(tmp_path / "copy")
    for _ in range(2):
        assert NATS not in context(repository(old))
    assert NATS in context(new)
