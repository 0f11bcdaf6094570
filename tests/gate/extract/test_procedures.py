import pytest

from citemem.gate.extract.procedures import find_procedure

pytestmark = pytest.mark.no_database


def test_a_list_of_steps_ends_before_the_next_request():
    steps = "Here's how we cut a release:\n1. Bump the version\n2. Tag it\n3. Push the tag"
    text = f"Morning! {steps}\n\nNow fix the header."
    found = find_procedure(text)
    assert (found.name, text[found.start : found.end]) == ("cut-release", steps)


def test_steps_may_be_told_in_a_sentence():
    text = "Whenever I ask you to deploy, first run the tests, then build, and finally push."
    assert find_procedure(text).name == "deploy"


@pytest.mark.parametrize(
    "text",
    [
        "Steps to reproduce:\n1. Open the app\n2. Click save",
        "First rename the file, then run the tests.",
        "When I click save, first it spins, then it goes blank.",
        "What are the steps to make bread?",
        "> Here's how we deploy:\n> 1. Build\n> 2. Push",
    ],
)
def test_reports_tasks_and_quotations_teach_nothing(text):
    assert find_procedure(text) is None


def test_numbered_steps_may_stand_on_one_line():
    text = "Here is how I write a commit message: 1. Name the area. 2. Say why. 3. Link the ticket."
    found = find_procedure(text)
    assert (found.name, found.end) == ("write-commit-message", len(text))
