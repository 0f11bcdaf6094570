"""The user's own rules about what is never stored."""

import re
from collections.abc import Sequence

from citemem.errors import InputError
from citemem.text.words import normalise


def _any_of(words: str) -> str:
    """A pattern for any of the space-separated words, in which `_` stands for a space."""
    return rf"\b(?:{'|'.join(words.split()).replace('_', ' ')})\b"


_HEALTH = _any_of(
    r"""
    allerg\w+ intoleran\w+ diabet\w+ asthma\w* adhd autis\w+ dyslexi\w+ epilep\w+ co?eliac
    cancer tumou?r chemo\w* hiv ptsd ocd ibs bipolar schizo\w+ depress(?:ion|ed) anxiety
    insomnia migraines? pregnan\w+ miscarriage ivf menopaus\w+ disabilit\w+ disabled wheelchair
    (?:colou?r-?)?blind deaf hearing_(?:aids?|loss) screen_reader diagnos\w+ diseases?
    disorders? syndrome illness chronic\w* symptoms? medications? medicines? meds
    medical(?!_(?:school|student|device)) prescri\w+ pills? insulin inhaler \d+_?mg
    antidepressants? therap(?:y|ist) psychiatr\w+ surgery injur\w+ pain
    blood_(?:pressure|sugar|type) cholesterol hypertension heart_(?:attack|condition|failure)
    stroke (?:mental|my)_health sober addict\w* alcoholi\w+ rehab eczema dementia alzheimer\w*
    parkinson\w* \w{3,}(?:itis|osis|a?emia|algia|ectomy|pathy(?<!empathy)(?<!sympathy))
    \w+(?:formin|statin|pril|sartan|olol|oxetine|traline|azepam|cillin|thyroxine)
    bad_(?:knee|back|hip) panic_attacks? pacemaker transplant thyroid crohn\w* lupus apno?ea"""
)
_AMOUNT = r"[$€£¥₹] ?\d|\d ?[$€£¥₹]|\d ?k? (?:dollars|euros|pounds(?! of)|usd|eur|gbp)\b|"
_MONEY = _AMOUNT + _any_of(r"""
    salary salaries income wages? earn(?:s|ings?)? paycheck debts? loans? mortgage savings
    pension net_worth bankrupt\w* credit_(?:card|score) bank(?:_account|s?_with) iban
    invest(?:s|ed|ments?)? my_(?:rent|budget|bank|bonus|taxes|stocks|shares) 401k owes?
    overdraft inherit(?:ed|ance) (?:make|makes|paid)_\d+k?""")
_PEOPLE = _any_of(r"""
    wife husband partner spouse girlfriend boyfriend fianc[eé]e? sons? daughters? kids? child
    children baby toddler twins mother mum mom father dad parents sisters? brothers? grand\w+
    aunt uncle cousin niece nephew step\w+ boss manager colleagues? co-?workers? teammate friends?
    neighbou?rs? roommate flatmate landlord landlady client doctor dentist therapist accountant
    supervisor advis[eo]r ex""")
_OTHERS = (
    rf"\b(?:my|our|user's|his|her|their|has|have)(?: [\w-]+){{0,2}} {_PEOPLE}"
    rf"|^(?:he|she|{_PEOPLE})\b"
)
_NAMED_PERSON = (
    r"^(?!User|The |It |This |That )[A-Z][a-z]+(?: [A-Z][a-z]+)?(?:['’]s (?:birthday|phone|email"
    r"|address)"
    r"| (?:lives|works (?:at|for)|likes|loves|hates|prefers|was born"
    r"|is (?:my|our|allergic|married)))\b"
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


def _matches(pattern: str, text: str) -> bool:
    try:
        return re.search(pattern, text, re.IGNORECASE) is not None
    except re.error as error:
        raise InputError(
            f"The pattern {pattern!r} is not a regular expression ({error}). "
            "Correct it with `citemem config`."
        ) from None
