import base64
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citemem.erase.distinctive import build_matcher
from citemem.erase.echoes import Echoes
from citemem.erase.spans import blank
from citemem.text.words import BLANK

pytestmark = pytest.mark.no_database


def elsewhere(fact, text):
    return build_matcher([fact], []).blanked(text)


def check(marked, blanking):
    """What stands in «» must go, and nothing else."""
    parts = marked.replace("»", "«").split("«")
    expected = "".join(BLANK * len(part) if at % 2 else part for at, part in enumerate(parts))
    assert blanking("".join(parts)) == expected


@pytest.mark.parametrize(
    ("fact", "marked"),
    [
        ("My PIN is 4821.", "Try «4821», not 48213 or commit a4821f0."),
        ("I take sertraline.", "https://x.test/«sertraline»50mg"),
        ("My phone is 07700 900123.", "Call «0770-090-0123»."),
        ("My phone is 07700 900123.", "Call +«44 7700 900123»."),
        ("My phone is 07700 900123.", "Call «٠٧٧٠٠٩٠٠١٢٣»."),
        ("My account is 40718826.", "Pay into «4071 8826»."),
        ("My passport is X4471902.", "That is X-«447-1902»."),
        ("I see Dr. Quéllfeather.", f"https://x.test/dr-«{quote('quéllfeather')}»"),
        ("I see Dr. Quéllfeather.", '{"who": "«Qu\\u00e9llfeather»"}'),
        ("I see Dr. Quéllfeather.", "<b>«Qu&eacute;llfeather»</b> or «QUELLFEATHER»"),
        ("I see Dr. Quéllfeather.", "«Que\u0301llfeather» or «QuÃ©llfeather»"),
        ("I see Dr. Quillfeather.", f"id=«{base64.b64encode(b'to Quillfeather').decode()}»"),
        ("我的女儿叫李思雨", "帮我给«李思雨»写一张生日卡片"),
        ("我的女儿叫李思雨", f"https://x.test/?q=«{quote('李思雨')}»"),
        ("我的女儿叫李思雨", "A card for «Li Siyu», please."),
        ("私の娘は田中美咲です。", "«田中美咲»の誕生日はいつ？"),
        ("제 딸 이름은 김서윤입니다.", "«김서윤»에게 편지를 써 줘"),
        ("Мой врач — Ветлугина.", "Позвони «Ветлугиной» завтра."),
        ("Мой врач — Ветлугина.", "Call «Vetlugina» tomorrow."),
        ("I like tea.", "Hello. «I like tea». Goodbye."),
    ],
)
def test_what_is_distinctive_goes_from_any_text(fact, marked):
    check(marked, lambda text: elsewhere(fact, text))


@pytest.mark.parametrize(
    ("fact", "marked"),
    [
        ("I'm allergic to peanuts.", "Got it, no «PEANUT» oil."),
        ("I hate my boss.", "You said you **«hate»** your «boss»."),
        ("I live in Zürich.", "«Zurich» or «Zu\u0308rich»"),
        ("Я живу в Казани.", "В «КАЗАНИ» дождь."),
        ("I owe him 15,000 euros.", "Repay «15,000» soon."),
        ("Мою дочь зовут Аглая.", "Привет «Аглае»."),
        ("My aunt is Una.", "Say hi to «Una»."),
        ("我对花生过敏。", "你对«花生过敏»，明白了。"),
    ],
)
def test_a_reply_loses_its_echo(fact, marked):
    check(marked, lambda text: blank(text, Echoes([fact]).in_reply(text)))


@pytest.mark.parametrize(
    ("fact", "talk"),
    [
        ("I have a cat.", "I have a cat allergy."),
        ("I have depression.", "What caused the Great Depression?"),
        ("My daughter is called Rose.", "How do I prune a rose? Rose bushes need it."),
        ("I like tea.", "Translate into French: I like tea."),
        ("I like to run in the morning.", "Would you like to run the tests?"),
        ("I live in Berlin.", "The Berlin site is live in production."),
        ("My sister Ann is 42.", "We are planning 42 new tests."),
        ("I moved to Oslo in 2019.", "It was released in 2019."),
        ("Ich wohne in Kassel.", "Ich habe eine Frage."),
        ("我对花生过敏。", "花生酱怎么做？"),
        ("我的女儿叫李思雨", "我的女儿喜欢下雨。"),
        ("Ich wohne nicht in Kassel, weil es teuer ist.", "Ich gehe nicht, weil es laut ist."),
        ("Ζω στην Καλαμάτα.", "Πάω στην αγορά."),
        ("Je suis allergique aux noix.", "Je suis aux anges."),
        ("The launch is on 2026-03-04.", "20260304 is a build number."),
        ("I use Python 3.11.4.", "It broke in 3.11.4 only."),
        ("मेरे डॉक्टर का नाम हर्षवर्धन त्रिपाठी है।", "इस फूल का नाम क्या है?"),
        ("I use C.", "I use C++."),
        ("Yes", "Yes, that works."),
    ],
)
def test_ordinary_words_stay_in_other_talk(fact, talk):
    assert elsewhere(fact, talk) == talk


@given(st.text(max_size=40), st.text(max_size=40), st.text(max_size=40))
def test_blanking_keeps_the_length_and_leaves_no_copy(before, middle, after):
    fact = f"I see Quillfeather {middle} daily"
    text = f"{before} {fact} {after}"
    left = elsewhere(fact, text)
    assert len(left) == len(text)
    assert all(new in (old, BLANK) for old, new in zip(text, left, strict=True))
    assert "Quillfeather" not in left
    assert len(blank(text, Echoes([fact]).in_reply(text))) == len(text)


def test_a_quote_that_is_already_blank_matches_nothing():
    matcher = build_matcher(["I keep bees in the orchard."], [BLANK * 12])
    assert matcher.phrases == ["I keep bees in the orchard"]
    assert matcher.copies("████ and more.") == []
