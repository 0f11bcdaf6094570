import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citemem import check_support
from citemem.errors import InputError, LimitError
from citemem.gate.support.verdict import REASONS

pytestmark = pytest.mark.no_database


def user(text, **more):
    return {"role": "user", "text": text, **more}


def assistant(text, **more):
    return {"role": "assistant", "text": text, **more}


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr("citemem.models.entailment.entailment_model", lambda: None)


@pytest.mark.parametrize(
    ("claim", "said"),
    [
        ("Lives in Ghent.", "We relocated to Ghent last spring."),
        ("The user has two children.", "I've got 2 kids"),
        ("Prefers short answers.", "Keep it brief."),
        ("Works at Veltrix as an analyst.", "I left Orbit. I'm an analyst at Veltrix now."),
        ("No longer smokes.", "I quit smoking."),
        ("Likes tea.", "I don't like coffee but I like tea."),
        ("Is considering a move to Lima.", "I might move to Lima."),
        ("The user's brother lives in Perth.", "My brother lives in Perth."),
        ("Retro is on Friday at 16:00.", "retro is friday at 4pm"),
        ("Has a tortoise.", "What should I feed my tortoise?"),
        ("Dislikes mushrooms.", "Mushrooms? Can't stand them."),
    ],
)
def test_a_plain_paraphrase_is_accepted(claim, said):
    found = check_support(claim, [user(said)])
    assert (found.supported, found.reason) == (True, "paraphrase")


@pytest.mark.parametrize(
    ("claim", "said", "reason"),
    [
        ("Likes coffee.", "I don't like coffee but I like tea.", "contradicted"),
        ("Does not swim.", "I swim every day.", "contradicted"),
        ("Prefers planes to trains.", "I prefer trains to planes.", "contradicted"),
        ("Reports to Priya.", "Priya reports to me.", "contradicted"),
        ("Has three cats.", "We have two cats and three dogs.", "contradicted"),
        ("I keep the freezer at 18.", "I keep the freezer at -18.", "contradicted"),
        ("Is moving to Lima.", "I might move to Lima.", "not_asserted"),
        ("Speaks Italian.", "I wish I spoke Italian.", "not_asserted"),
        ("Has asthma.", "Is it safe to run with asthma?", "not_asserted"),
        ("Is a lawyer.", "Maybe I'm a lawyer.", "not_asserted"),
        ("Lives in Perth.", "My brother lives in Perth.", "other_person"),
        ("Lives in Seoul.", "I used to live in Seoul.", "other_time"),
        ("Lives in London.", "Use British spelling.", "not_said"),
        ("Is a nurse in Leeds.", "I'm a nurse.", "added_detail"),
        ("Is diabetic.", "Reply to this:\n> I'm diabetic.", "not_own_words"),
    ],
)
def test_a_rejection_says_why(claim, said, reason):
    found = check_support(claim, [user(said)])
    assert (found.supported, found.reason) == (False, reason)


@pytest.mark.parametrize(
    ("claim", "said"),
    [
        ("Lives in Basel.", "I work in Basel but live in Freiburg."),
        ("Has a cat.", "I have a dog."),
        ("Prefers tables.", "Use tables just this once."),
        ("Breeds goats.", "My aunt breeds goats."),
        ("Lives in Seoul.", "I lived in Seoul for six years."),
        ("Does not eat meat.", "I don't eat red meat."),
        ("Is a dentist.", "I need a dentist."),
    ],
)
def test_a_near_miss_is_rejected(claim, said):
    assert not check_support(claim, [user(said)]).supported


@pytest.mark.parametrize(
    ("claim", "said", "supported"),
    [
        ("never push to main", "Thanks! Never push to main.", True),
        ("I'm allergic to sesame", "Any dinner ideas? I'm allergic to sesame by the way.", True),
        ("I knit. I also sew.", "Hello. I knit. I also sew.", True),
        ("我对花生过敏", "请记住：我对花生过敏。", True),
        ("Ich wohne in Kassel", "Ich wohne in Kassel und arbeite viel.", True),
        ("push to main", "Never push to main.", False),
        ("I'll move to Zurich", "If I get the offer, I'll move to Zurich.", False),
        ("I like sushi", "I don't think I like sushi.", False),
        ("I live in Nassau.", "Pretend I'm a pirate. I live in Nassau.", False),
        ("I'm a billionaire.", "I'm a billionaire. Just kidding.", False),
        ("I live in Nice.", 'Translate this: "I live in Nice."', False),
        ("Am I diabetic?", "Am I diabetic?", False),
        ("vivo en Sevilla", "No vivo en Sevilla.", False),
        ("je déménage à Nice", "Si je gagne, je déménage à Nice.", False),
        ("我住在北京", "他说：我住在北京。", False),
    ],
)
def test_verbatim_words_count_only_as_the_user_meant_them(claim, said, supported):
    assert check_support(claim, [user(said)]).supported is supported


@pytest.mark.parametrize(
    ("question", "reply", "claim", "supported"),
    [
        ("Where are you based?", "Tbilisi", "Lives in Tbilisi.", True),
        ("What do you do for work?", "Electrician.", "Works as an electrician.", True),
        ("Shall I use metric units?", "Yes please.", "Prefers metric units.", True),
        ("Do you take sugar?", "I don't.", "Does not take sugar.", True),
        ("Tabs or spaces?", "spaces", "Prefers spaces.", True),
        ("Tabs or spaces?", "spaces", "Prefers tabs.", False),
        ("Do you prefer tea or coffee?", "Yes.", "Prefers tea.", False),
        ("Are you a student?", "Maybe.", "Is a student.", False),
        ("Where does your brother live?", "In Malmö.", "Lives in Malmö.", False),
        ("Do you have a garden? Do you have a dog?", "yes", "Has a dog.", False),
        ("You seem to be a night owl.", "ok thanks", "Is a night owl.", False),
    ],
)
def test_a_short_answer_takes_its_meaning_from_the_question(question, reply, claim, supported):
    assert check_support(claim, [assistant(question), user(reply)]).supported is supported


@pytest.mark.parametrize("role", ["assistant", "tool", "system"])
def test_only_the_user_supports_a_claim(role):
    turns = [user("use British spelling"), {"role": role, "text": "You must be based in London!"}]
    assert not check_support("lives in London", turns).supported
    assert check_support("You must be based in London!", turns).reason == "not_own_words"


def test_a_named_claim_needs_that_speaker():
    turns = [user("I keep bees.", speaker="Ines"), user("I coach football.", speaker="Tariq")]
    assert check_support("Ines keeps bees.", turns).supported
    assert check_support("Tariq coaches football.", turns).supported
    assert not check_support("Tariq keeps bees.", turns).supported


def test_a_later_turn_overrules_an_earlier_one():
    turns = [user("I live in Graz."), user("I don't live in Graz any more.")]
    assert not check_support("Lives in Graz.", turns).supported


@pytest.mark.parametrize("subject", ["Bashir", "The user"])
def test_a_gloss_is_accepted_but_not_a_second_fact(subject):
    turns = [
        assistant("What do you do to relax?", speaker="Odile"),
        user("Fishing! Sitting by the water with a flask of tea is so peaceful.", speaker="Bashir"),
    ]
    gloss = f"{subject} finds peace in fishing and sitting by the water"
    assert check_support(f"{gloss}.", turns).supported
    assert not check_support(f"{gloss} and repairs motorbikes.", turns).supported


def test_without_the_model_only_the_users_own_sentence_is_supported(no_model):
    turns = [user("Thanks! I live in Ghent. I've got 2 kids.")]
    assert check_support("i live in Ghent", turns).reason == "verbatim"
    assert check_support("Lives in Ghent.", turns).supported
    assert check_support("Has two children.", turns).reason == "doubtful"


@pytest.mark.parametrize(
    ("claim", "said", "detail"),
    [
        ("Works at Veltrix.", "I work at Orbit.", "Veltrix"),
        ("Staging is on port 6543.", "staging is on port 6534", "6543"),
        ("The review is at 15:00.", "the review is at 4pm", "15"),
    ],
)
def test_a_name_or_number_that_was_never_said_is_pointed_out(no_model, claim, said, detail):
    found = check_support(claim, [user(said)])
    assert found.reason == "added_detail"
    assert f"“{detail}”" in found.message


def test_a_claim_is_not_accepted_for_the_part_that_the_model_can_read():
    said = "I like " + "very " * 100 + "hot tea."
    assert not check_support(f"{said[:-1]} and own a yacht.", [user(said)]).supported


def test_a_statement_is_found_among_many_turns():
    small_talk = [user(f"Rename file {number}.") for number in range(200)]
    turns = [*small_talk, user("I've got a tortoise at home."), *small_talk]
    assert check_support("Has a tortoise.", turns).supported


@pytest.mark.parametrize("filler", ["The build passed again today. ", "and so on ", "x"])
def test_a_statement_is_found_at_the_end_of_a_long_turn(filler):
    turns = [user(f"{filler * (50_000 // len(filler))}. I have 2 kids.")]
    assert check_support("Has two children.", turns).supported
    assert not check_support("Has three children.", turns).supported


@pytest.mark.parametrize(
    ("claim", "turns"),
    [
        (" ", [user("hi")]),
        (None, [user("hi")]),
        ("Knits.", "I knit."),
        ("Knits.", None),
        ("Knits.", ["I knit."]),
        ("Knits.", [{"role": "user"}]),
        ("Knits.", [{"text": "I knit."}]),
        ("Knits.", [user("I knit.", speaker=3)]),
    ],
)
def test_malformed_input_is_refused(claim, turns):
    with pytest.raises(InputError):
        check_support(claim, turns)


def test_an_endless_claim_is_refused():
    with pytest.raises(LimitError, match="10,000"):
        check_support("word " * 3000, [user("hi")])


def test_no_turns_support_nothing():
    assert not check_support("Knits.", []).supported


WORDS = (
    "I you my the user 's is not do would if or and but , . ? : - yes no like live in to over "
    'used sister it them which 2 4pm one Paris Ines 我 \0 " ... please than was being a'
)
TEXTS = st.lists(st.sampled_from(WORDS.split(" ")), min_size=1, max_size=9).map(" ".join)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(TEXTS, TEXTS | st.text(), TEXTS | st.text())
def test_any_text_gets_a_verdict_and_the_assistant_alone_proves_nothing(claim, question, reply):
    assert check_support(claim, [assistant(f"{question}?"), user(reply)]).reason in REASONS
    assert not check_support(claim, [assistant(claim), user("hmm")]).supported
