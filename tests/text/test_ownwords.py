import pytest

from citemem.text.ownwords import own_spans

pytestmark = pytest.mark.no_database


def own(text):
    return " | ".join(text[start:end] for start, end in own_spans(text))


@pytest.mark.parametrize(
    "text",
    [
        "Help me answer:\n\n> I live in Leeds.",
        "What is this?\n```\n# I live in Leeds\n```",
        "What is this?\n```\n# I live in Leeds",
        'Translate into German: "I live in Leeds."',
        "Translate into German: I live in Leeds. I like Leeds.",
        "How do you say I live in Leeds in French?",
        "My boss keeps saying 'I don't like Leeds' and it grates.",
        "My aunt wrote that I live in Leeds.",
        "Here is a bio from the conference site.\n\nI am a chemist. I live in Leeds.",
        "Can you shorten this?\nI live in Leeds with my dog.",
        "I live in Leeds with my dog.\n\nTranslate the above to Polish",
        "Thoughts?\n\nFrom: Ann\nSubject: lunch\n\nI live in Leeds.",
        "Hi Tom,\n\nI live in Leeds now.\n\nBest,\nAnn\n\nWhat should I say?",
        "Ann: I live in Leeds\nTom: I thought so",
        "<document>I live in Leeds.</document> What is the tone?",
    ],
)
def test_other_peoples_words_are_left_out(text):
    assert "Leeds" not in own(text)


@pytest.mark.parametrize(
    "text",
    [
        '"I live in Leeds."',
        'Remember this: "I live in Leeds."',
        'My favourite album is "Live at Leeds".',
        "A bit about me: I live in Leeds.",
        "As I said, I live in Leeds.",
        "I live in Leeds. Translate this: I like trains.",
        'Translate this: "I like trains." I live in Leeds, by the way.',
        "Proofread this:\n\nI like trains.\n\nBy the way, I live in Leeds.",
        "The form says I live in York, but I live in Leeds.",
        "It's my parents' house and I'm in Leeds, it's fine.",
    ],
)
def test_the_users_own_words_stay(text):
    assert "Leeds" in own(text)


@pytest.mark.parametrize("unit", ['"', "“", " 'a", ".", "\n", "<a>", "a: ", " ", "Ann: I\n"])
def test_a_huge_repetitive_turn_is_read_to_its_end(unit):
    text = unit * (50_000 // len(unit))
    assert all(0 <= start < end <= len(text) for start, end in own_spans(text))
