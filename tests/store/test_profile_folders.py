import os
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citemem import Memory
from citemem.config import Config
from citemem.store.connect import profile_names
from citemem.store.profile_folders import profile_folder

IDS = ["auth0|123", "a+b@x.com", "Ada", "ada", "a/../../b", "/etc", "Zoë", "李 雷", "x" * 255]


def test_any_user_id_has_a_memory_of_its_own(home):
    for number, user in enumerate(IDS):
        with Memory(home, profile=user) as memory:
            memory.record("s", "user", f"Message {number}")
    assert profile_names(home, Config(home)) == sorted(IDS)
    for number, user in enumerate(IDS):
        with Memory(home, profile=user) as memory:
            assert [turn.text for turn in memory.turns()] == [f"Message {number}"]
    assert len({name.casefold() for name in os.listdir(home / "profiles")}) == len(IDS)


@pytest.mark.no_database
@given(names=st.sets(st.text("aAsSßſéÉe\u0301K\u212a~-./", min_size=1, max_size=3), max_size=30))
def test_no_two_names_share_a_folder_on_a_disk_that_folds_them(home, names):
    folders = [profile_folder(home, name) for name in names]
    assert all(folder.parent == home / "profiles" for folder in folders)
    folded = {unicodedata.normalize("NFKD", folder.name).casefold() for folder in folders}
    assert len(folded) == len(names)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("name", ["Ada", "Zoë"])
def test_a_folder_under_the_name_itself_opens_as_before(home, name):
    with Memory(home, profile="first") as memory:
        memory.remember("I keep bees.")
    (home / "profiles/first").rename(home / "profiles" / name)
    with Memory(home, profile=name) as old, Memory(home, profile=name.lower()) as new:
        assert (len(old.facts()), new.facts()) == (1, [])
        assert old.path("USER.md").parent.name == name
        assert new.path("USER.md").parent.name.casefold() != name.casefold()


@pytest.mark.no_database
def test_a_disk_that_ignores_case_does_not_lend_one_users_folder_to_another(home, monkeypatch):
    (home / "profiles/Ada").mkdir(parents=True)
    monkeypatch.setattr(os.path, "exists", lambda path: path.name.lower() == "ada")
    assert profile_folder(home, "Ada").name == "Ada"
    assert profile_folder(home, "ada").name.startswith("ada~")
