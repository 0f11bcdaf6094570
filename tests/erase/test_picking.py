import pytest
from residue import holders

from citemem.errors import InputError, NotFoundError
from citemem.text.words import BLANK

OLD, NEW = "I take sertraline every morning.", "I take escitalopram every morning."


def said(memory, session):
    return [turn.text for turn in memory.turns(session)]


@pytest.fixture
def corrected(memory):
    memory.record("a", "user", OLD)
    memory.record("a", "assistant", "Noted: sertraline with breakfast.")
    return memory.correct(memory.remember(OLD).id, NEW)


@pytest.fixture
def rose(memory):
    memory.record("a", "user", "My daughter is called Rose.")
    memory.record("a", "assistant", "Rose is a lovely name.")
    memory.record("b", "user", "How do I prune a rose?")
    memory.record("c", "user", "Hello. Rose starts school on Monday. Goodbye.")
    return memory.remember("My daughter is called Rose.")


def test_a_replaced_fact_is_listed_and_keeps_its_words(memory, corrected):
    report = memory.erase(corrected.id)
    assert [(each.key, each.text) for each in report.replaced] == [("f1", OLD)]
    assert said(memory, "a")[0] == OLD
    assert (report.complete, report.nothing_left) == (True, False)


def test_a_picked_replaced_fact_goes_with_its_turns(memory, home, corrected):
    [reply] = memory.preview_erase(corrected.id, also=["f1"]).paraphrases
    assert memory.erase(corrected.id, also=["f1", reply.key]).nothing_left
    assert holders(home, "sertraline", "escitalopram") == []


def test_only_the_picked_match_goes_and_its_key_outlasts_the_erasure(memory, rose):
    keys = {each.session: each.key for each in memory.preview_erase(rose.id).paraphrases}
    assert {each.session: each.key for each in memory.erase(rose.id).paraphrases} == keys
    assert said(memory, "a")[1] == f"{BLANK * 4} is a lovely name."
    assert not memory.erase(rose.id, also=[keys["c"]]).nothing_left
    assert said(memory, "b") == ["How do I prune a rose?"]
    assert said(memory, "c") == [f"Hello. {BLANK * 29} Goodbye."]


def test_a_reply_in_other_words_is_listed_and_can_be_picked(memory, home):
    memory.record("a", "user", "I am an alcoholic.")
    memory.record("a", "assistant", "Well done on staying sober.")
    memory.record("a", "user", "What is the capital of Peru?")
    memory.record("a", "assistant", "Lima.")
    fact = memory.remember("I am an alcoholic.")
    report = memory.erase(fact.id)
    assert ([each.id for each in report.paraphrases], report.nothing_left) == ([2], False)
    memory.erase(fact.id, also=[report.paraphrases[0].key])
    assert holders(home, "sober") == []


def test_a_longer_fact_stays_whole(memory):
    cat = memory.remember("I have a cat.")
    allergy = memory.remember("I have a cat allergy.")
    assert [each.key for each in memory.erase(cat.id).paraphrases] == [f"f{allergy.id}"]
    assert memory.facts() == [allergy]


def test_a_name_without_spaces_around_it_leaves_every_file(memory, home):
    memory.record("b", "user", "帮我给李思雨写一张生日卡片")
    assert memory.erase(memory.remember("我的女儿叫李思雨").id).nothing_left
    assert holders(home, "思雨") == []


def test_a_name_in_a_script_without_a_word_list_is_listed(memory):
    memory.record("b", "user", "โทรหาสมชายพรุ่งนี้")
    report = memory.erase(memory.remember("ฉันชื่อสมชาย").id)
    assert ([each.session for each in report.paraphrases], report.nothing_left) == (["b"], False)


@pytest.mark.parametrize(
    ("also", "error"),
    [
        (["rose"], InputError),
        ("f1", InputError),
        ([1], InputError),
        (["f99"], NotFoundError),
        (["t1:0-999"], NotFoundError),
    ],
)
def test_a_bad_key_erases_nothing(memory, rose, also, error):
    with pytest.raises(error):
        memory.erase(rose.id, also=also)
    assert memory.facts()[0].text == rose.text


def test_keys_are_picked_at_the_prompt(cli, home, corrected):
    output = cli("erase", corrected.id, input="f77\nf1\nt2:0-33\ny\n").output
    assert f"f1  {OLD}" in output
    assert "nothing left" in output
    assert holders(home, "sertraline") == []


def test_the_command_says_what_it_kept_and_takes_the_key_later(cli, home, corrected):
    output = cli("erase", corrected.id, "--yes").output
    assert "nothing left" not in output
    assert f"f1  {OLD}" in output
    cli("erase", "--also", "f1", "--yes")
    assert holders(home, "sertraline") == []


@pytest.mark.parametrize(
    ("fact", "elsewhere"),
    [
        ("I prefer pytest.", "How do I skip one case in pytest?"),
        ("We build our services with FastAPI.", "Is FastAPI faster than Flask?"),
        ("I hate webpack.", "My webpack config is broken."),
        ("I love Kubernetes.", "Why is my Kubernetes pod pending?"),
        ("i love kubernetes", "Who started Kubernetes?"),
        ("My favourite game is Catan.", "How many can play Catan?"),
        ("Grafana drives me mad.", "Can Grafana send alerts?"),
    ],
)
def test_a_tool_is_only_listed_in_other_conversations(memory, fact, elsewhere):
    memory.record("a", "user", fact)
    memory.record("b", "user", elsewhere)
    report = memory.erase(memory.remember(fact).id)
    assert said(memory, "b") == [elsewhere]
    assert [each.session for each in report.paraphrases] == ["b"]


@pytest.mark.parametrize("fact", ["My dentist is Okonkwo.", "I am dating Okonkwo."])
def test_a_known_name_goes_everywhere_if_the_fact_says_whose_it_is(memory, home, fact):
    memory.record("b", "user", "Okonkwo moved it to Friday.")
    memory.erase(memory.remember(fact).id)
    assert holders(home, "Okonkwo") == []


def test_a_rare_word_that_is_no_tool_goes_from_other_conversations(memory, home):
    memory.record("b", "user", "Can I drink wine on sertraline?")
    memory.record("c", "user", "Add sertraline to my shopping file.")
    memory.erase(memory.remember(OLD).id)
    assert holders(home, "sertraline") == []
