import pytest

from citemem.gate.statements.find import find_statements
from citemem.gate.statements.skimming import worth_reading
from citemem.text.sentences import sentences

pytestmark = pytest.mark.no_database

LOG = " ".join(f"Job {number} ended in time." for number in range(300))


@pytest.mark.parametrize("said", ["I am allergic to peanuts.", "Remember: peanuts are off limits."])
def test_what_lasts_is_found_in_the_middle_of_a_very_long_turn(said):
    assert any("peanuts" in one.text for one in find_statements(f"{LOG} {said} {LOG}"))


def test_repeats_and_impersonal_sentences_in_the_middle_are_passed_over():
    text = f"{LOG} {'I like tea. ' * 1000} {LOG}"
    assert len(list(worth_reading(text, sentences(text)))) == 401


@pytest.mark.parametrize("paste", ["x" * 50_000 + " ", "blah " * 10_000], ids=["word", "words"])
def test_a_sentence_after_a_paste_with_no_full_stop_is_read(paste):
    [found] = find_statements(paste + "I am allergic to peanuts.")
    assert found.text == "I am allergic to peanuts."
    assert find_statements(paste + "unless I am allergic to peanuts.") == []
