"""The user's own rules about what is never stored."""

import re
from collections.abc import Sequence

from citemem.errors import InputError
from citemem.text.secrets import REDACTED
from citemem.text.sentences import sentences
from citemem.text.words import normalise


def _any_of(words: str) -> str:
    """A pattern for any of the space-separated words, in which `_` stands for a space."""
    return rf"\b(?:{'|'.join(words.split()).replace('_', ' ')})\b"


_HEALTH = _any_of(r"""
    allerg\w+ intoleran\w+ diabet\w+ asthma\w* adhd autis\w+ dyslexi\w+ epilep\w+ co?eliac
    cancer tumou?r chemo\w* hiv ptsd ocd ibs bipolar schizo\w+ depress(?:ion|ed) anxiety
    insomnia migraines? pregnan\w+ miscarriage ivf menopaus\w+ disabilit\w+ (?:am|i'm)_disabled
    wheelchair (?:colou?r-?)?blind deaf hearing_(?:aids?|loss) screen_reader diagnos(?:ed|is)
    diseases? disorders? syndrome illness chronic\w* symptoms? medications? medicines? meds
    medical(?!_(?:school|student|device)) prescri\w+ pills insulin inhaler \d+_?mg
    antidepressants? therap(?:y|ist) psychiatr\w+ surgery injur\w+ pain(?!_(?:points?|to)\b)
    blood_(?:pressure|sugar|type) cholesterol hypertension heart_(?:attack|condition|failure)
    had_a_stroke (?:mental|my)_health sober addict\w* alcoholi\w+ rehab eczema dementia
    alzheimer\w* parkinson\w*
    \w{3,}(?:itis|osis|a?emia|algia|ectomy|pathy(?<!empathy)(?<!sympathy))
    \w{2,}(?:formin|statin|pril|sartan|olol|oxetine|traline|azepam|azolam|cillin|mycin|thyroxine)
    \w{2,}(?:alopram|prazole|apine|idone|triptyline|glutide|codone|profen)
    lithium(?![-\s](?:ion|batt)) arthritis hepatitis herpes covid anorexi\w+ bulimi\w+ suicid\w+
    self-harm abortion seizures? dialysis biopsy (?:my|our)_(?:doctor|gp|oncologist)
    (?:in|to|from)_(?:the_)?hospital bad_(?:knee|back|hip) panic_attacks? pacemaker transplant
    thyroid crohn\w* lupus apno?ea""")
_AMOUNT = (
    r"[€£¥₹] ?\d|\$ ?\d[\d.,km]|\d ?[€£¥₹]|\d\d ?\$"
    r"|\d ?k? (?:dollars|euros|pounds(?! of)|usd|eur|gbp)\b|"
)
_MONEY = _AMOUNT + _any_of(r"""
    salary salaries income wages? earn(?:s|ings?)? paycheck debts? loans? mortgage savings
    pension net_worth bankrupt\w* credit_(?:card|score) bank(?:_account|s?_with) iban
    invest(?:s|ed|ments?)? my_(?:rent|budget|bank|bonus|taxes|stocks|shares) 401k owes?
    overdraft inherit(?:ed|ance) (?:make|makes|paid)_\d+k?""")
_PEOPLE = _any_of(r"""
    wife husband partner spouse girlfriend boyfriend fianc[eé]e? sons? daughters? kids? child
    children baby toddler twins mother mum mom father dad parents sisters? brothers?
    grand(?:ma|pa|mother|father|parent|son|daughter|child)\w* aunt uncle cousin niece nephew
    step-?(?:mother|father|mum|mom|dad|son|daughter) boss manager colleagues? co-?workers?
    teammate friends? neighbou?rs? roommate flatmate landlord landlady client doctor dentist
    therapist accountant supervisor advis[eo]r ex""")
_OTHERS = (
    rf"\b(?:my|our|user's|his|her|their|has|have)(?: [\w-]+){{0,2}} {_PEOPLE}"
    rf"|^(?:he|she|{_PEOPLE})(?:'s)? "
)
_NAMED_PERSON = (
    r"^(?!User|The |It |This |That )[A-Z][a-z]+(?: [A-Z][a-z]+)?(?:['’]s (?:birthday|phone|email"
    r"|address)"
    r"| (?:lives|works (?:at|for)|likes|loves|hates|prefers|was born"
    r"|is (?:(?:my|our)(?! fav)|allergic|married)))\b"
)
_CATEGORIES = {
    "health": ("health details", _HEALTH),
    "money": ("money details", _MONEY),
    "people": ("other people's details", _OTHERS),
}


def broken_rule(text: str, never_store: Sequence[str], patterns: Sequence[str]) -> str | None:
    """The rule that storing this text would break, in words, or None."""
    for category in never_store:
        if category not in _CATEGORIES:
            raise InputError(
                f"There is no category {category!r} to keep out of memory. "
                f"Choose from {', '.join(_CATEGORIES)}, or give a pattern."
            )
        label, pattern = _CATEGORIES[category]
        if re.search(pattern, normalise(text)) or (
            category == "people" and re.match(_NAMED_PERSON, text)
        ):
            return f"never store {label}"
    return next(
        (f"never store text matching {one}" for one in patterns if _matches(one, text)), None
    )


def is_sensitive(text: str) -> bool:
    """Whether it tells of health, money or other people."""
    return broken_rule(text, list(_CATEGORIES), ()) is not None


def without_forbidden(text: str, never_store: Sequence[str], patterns: Sequence[str]) -> str:
    """The text with each sentence that breaks a rule replaced by `[redacted].`"""
    if not never_store and not patterns:
        return text
    # A pattern may run across sentences, or be anchored to the start of one.
    matched = bytearray(len(text))
    for start, end in (span for pattern in patterns for span in _matches(pattern, text)):
        matched[start:end] = b"\1" * (end - start)
    pieces, position = [], 0
    for start, end in sentences(text):
        if 1 in matched[start:end] or broken_rule(text[start:end], never_store, patterns):
            # With a full stop, or the mark would run into the next sentence.
            pieces += [text[position:start], f"{REDACTED}."]
            position = end
    return "".join(pieces) + text[position:]


def _matches(pattern: str, text: str) -> list[tuple[int, int]]:
    try:
        return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE) if match[0]]
    except re.error as error:
        raise InputError(
            f"The pattern {pattern!r} is not a regular expression ({error}). "
            "Correct it with `citemem config`."
        ) from None
