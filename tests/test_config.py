import pytest

from citemem.config import Config
from citemem.errors import InputError
from citemem.store.settings import save_setting

pytestmark = pytest.mark.no_database


@pytest.fixture
def file(home):
    home.mkdir()
    return home / "config.toml"


def test_a_flag_beats_a_variable_beats_the_file_beats_the_default(home, file, monkeypatch):
    assert Config(home)["dream.hours"] == 2
    file.write_text("[dream]\nhours = 3\n[profiles.work.dream]\nhours = 4\n")
    assert (Config(home)["dream.hours"], Config(home, "work")["dream.hours"]) == (3, 4)
    monkeypatch.setenv("CITEMEM_DREAM_HOURS", "5")
    assert Config(home, "work")["dream.hours"] == 5
    assert Config(home, flags={"dream.hours": 6})["dream.hours"] == 6


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_file_reads_as_people_save_it(home, file, encoding):
    file.write_bytes('\r\n[Dream]\r\nSchedule = "Turns"\r\nauto-apply = "yes"\r\n'.encode(encoding))
    assert (Config(home)["dream.schedule"], Config(home)["dream.auto_apply"]) == ("turns", True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[dream\n", "line 1"),
        ("[dream]\nhour = 1", "Did you mean dream.hours"),
        ("[dream]\nhours = -1", "a number, 0 or more"),
        ('[rules]\npatterns = ["("]', "regular expressions"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(home, file, text, message):
    file.write_text(text)
    with pytest.raises(InputError, match=message):
        Config(home)


def test_saving_keeps_comments(home, file):
    file.write_text("# mine\n[dream]\nhours = 3 # slow\n")
    save_setting(home, "model", "ollama:small")
    save_setting(home, "rules.never_store", "health, money")
    assert "# mine" in file.read_text() and "hours = 3 # slow" in file.read_text()
    assert Config(home)["rules.never_store"] == ["health", "money"]
    assert Config(home).model_for("dream") == "ollama:small"


def test_each_use_can_name_its_own_model_or_none(home):
    config = Config(home, flags={"model": "a:b", "chat.model": "c:d", "dream.model": "none"})
    assert [config.model_for(use) for use in ("compaction", "chat", "dream")] == [
        "a:b",
        "c:d",
        None,
    ]
