"""Whether one text repeats or ends another, and what counts as proof of it."""

import re
from difflib import SequenceMatcher
from enum import Enum
from statistics import fmean

from citemem.gate.conflicts.foreign import compare, may_say_more
from citemem.gate.conflicts.judge import Reading, read
from citemem.gate.conflicts.nearness import as_said, nearest, overlap, particulars, words
from citemem.gate.conflicts.rewording import left_behind, without_old_value
from citemem.gate.conflicts.subjects import NOW, divided
from citemem.gate.extract.traits import describe
from citemem.text.headings import qualified
from citemem.text.terms import is_past_form
from citemem.text.words import normalise

SURE, UNSURE, _SAYS = 3.0, 1.3, 1.5
"""The judge's log-odds at which a fact ends, review is asked, and one text says another."""

_NEARNESS_WEIGHT, _USUAL_NEARNESS = 5, 0.6
_DISPLACES = 4.3
"""The judge puts "I use Y now" above this, and "I'm allergic to Y now" below it."""
_INSTEAD = 1.7
"""What is taken off the odds for an "instead" that the user did not say."""
_A_TASTE = re.compile(r"(?i)\b(?:(?:like|love|enjoy)s?|hobby|one of)\b")
_DENIES = re.compile(r"(?i)\b(?:not?|never|dont|cannot|(?:hate|dislike)s?)\b|n['’]t\b")
_AS_WELL = re.compile(r"(?i)\b(?:too|also|as well)\b")
_ONE_OF_MANY = re.compile(r"(?i)(?:I|we)(?: have| own|'ve got) an? ")
_ABOUT_MEMORY = words("forget note memory mention thing stuff bit everything anything said told")


class Relation(Enum):
    SAME = "same"
    ENDS = "ends"
    MAY_END = "may_end"


def says(one: str, other: str) -> bool:
    """Whether the first text says all that the second does."""
    if _bare(other) in (_bare(one), *map(_bare, re.split(r"[,;.] |\n", one))):
        return True
    kept = particulars(other) <= words(one) and len(words(other) - words(one)) <= 3
    return kept and read(one, other).says >= _SAYS


def says_the_same(one: str, other: str) -> bool:
    """Whether neither adds anything to the other."""
    return overlap(one, other) >= 0.25 and says(one, other) and says(other, one)


def holds_without_heading(topic: str, text: str, target: str) -> bool:
    """Whether an entry says the same alone, as a whole sentence about the work mostly does.

    A fragment may depend on "Never do", and a remark about a person on a relative's name.
    """
    whole = qualified(topic, text)
    is_sentence = target != "user" and text.endswith(".") and as_said(text) == text
    return whole == text or (is_sentence and says(whole, text))


def retells(one: str, other: str) -> bool:
    """Whether a statement of either text says what a statement of the other does."""
    nearness, ours, theirs = nearest(one, other)
    return nearness >= 0.45 and (says(ours, theirs) or says(theirs, ours))


def ending(new: str, old: str, is_news: bool, in_passing: bool = False) -> Relation | None:
    """Whether the new words end the old statement, or may.

    Words that tell of no change end it only if each contradicts the other and the two plainly
    compete. The judge alone takes a second hobby for the end of the first.
    A remark made in passing, such as "I stopped the server", needs more proof than a statement.
    """
    new, old = as_said(new), as_said(old)
    if foreign := compare(new, old):
        # This judge cannot tell which part of a statement ends, and asks more readily about news.
        can_prove = is_news and not may_say_more(old)
        odds = foreign.ends - in_passing
        odds += 2 * SURE * (is_news and without_old_value(new, old) != new)  # "von Slack auf Teams"
        return _relation(odds if can_prove else -SURE, odds + 2 * is_news)
    relation = _judged(new, old, is_news, in_passing) or _rivalry(new, old)
    may_change = is_news or re.search(r"(?i)\bnow\b", new)
    is_a_guess = relation is Relation.ENDS and not may_change and not _compete(new, old)
    return Relation.MAY_END if is_a_guess else relation


def _compete(new: str, old: str) -> bool:
    """Whether two statements give a value to what has only one, or one turns the other round."""
    if frame := _around_the_value(new, old):
        return not _adds_up(frame[0])
    differ_in_a_word = max(len(words(new) - words(old)), len(words(old) - words(new))) <= 1
    if differ_in_a_word or bool(_DENIES.search(new)) != bool(_DENIES.search(old)):
        return True
    ours, theirs = divided(new), divided(old)
    have_names = all(particulars(f"is {one.value}") for one in (ours, theirs))
    is_one_subject = ours.subject and ours.subject == theirs.subject
    leads = [ours.lead, theirs.lead]
    if not (have_names or is_one_subject):
        # A value of several words makes one lead run on past the other.
        shorter, longer = sorted(leads, key=len)
        leads = [shorter] if " " in shorter and longer.startswith(f"{shorter} ") else []
    return bool(leads) and all(has_one_value(lead) and not _adds_up(lead) for lead in leads)


def _rivalry(new: str, old: str) -> Relation | None:
    """Whether one taste or habit gives way to its opposite, such as short answers to long ones.

    A preference is a choice among things of one kind, which the judge sees only beside "instead".
    """
    frame = _around_the_value(new, old)
    if not frame or _AS_WELL.search(new):
        return None
    is_a_choice = frame[0] in ("I prefer", "We prefer")
    if not is_a_choice and (not frame[1] or particulars(new) != particulars(old)):
        return None  # Opposites are qualities of a thing. A second allergy is no rival.
    cue = " instead" * is_a_choice
    odds = fmean(read(a.rstrip(".!") + cue, b).ends for a, b in ((new, old), (old, new)))
    if is_a_choice:
        return _relation(odds - _INSTEAD, odds - _INSTEAD)
    return _relation(-SURE, odds - 1)


def _adds_up(lead: str) -> bool:
    """Whether these words lead up to a past event or a taste. One more of those ends none."""
    verb = re.match(r"(?i)(?:I|we)(?:['’]ve| have)? (\w+)", lead)
    is_event = verb and is_past_form(verb[1]) and describe(lead).kind != "decision"
    return bool(is_event or _A_TASTE.search(lead))


def _judged(new: str, old: str, is_news: bool, in_passing: bool) -> Relation | None:
    odds = read(new, old).ends - in_passing
    if (left := left_behind(new)) and not left & words(old):
        return _relation(-SURE, odds - SURE)  # "From Zoom to Meet" is about Zoom.
    if words(new) & words(old) == words("switched"):
        return _relation(-SURE, odds - SURE)  # Neither says what was switched.
    if odds > -2 and not is_news and may_both_hold(new, old):
        return None
    if -2 < odds < SURE + 1 and _around_the_value(new, old):
        # The subject is the same, and four readings even out the judge's feeling for the values.
        pairs = [(new, old), (old, new)]
        odds = fmean(read(a.rstrip(".!") + now, b).ends for a, b in pairs for now in ("", " now"))
        return _relation(odds + 1, odds + 1 + is_news)
    if odds > 0 and not is_news:
        odds = min(odds, read(old, new).ends + 1)
    # The judge errs most on statements about different things, which lie further apart.
    nearer = _NEARNESS_WEIGHT * (nearest(new, old).nearness - _USUAL_NEARNESS)
    if is_news and without_old_value(new, old) != new:
        nearer = max(nearer, 0.5)
    if not is_news and (not overlap(new, old) or _ONE_OF_MANY.match(new)):
        return _relation(-SURE, odds + min(nearer, 0) - 1)
    return _relation(odds + min(nearer, 1), odds + (nearer if is_news else min(nearer, 0)))


def obeying(order: str, old: str) -> Relation | None:
    """Whether an order to change or forget means this fact. It needs less proof than news."""
    odds = read(order, old).ends + 1
    return _relation(odds, odds)


def _relation(proof: float, suspicion: float) -> Relation | None:
    return Relation.ENDS if proof >= SURE else Relation.MAY_END if suspicion >= UNSURE else None


def may_both_hold(new: str, old: str) -> bool:
    """Whether two statements differ only in something that one may have several of."""
    frame = _around_the_value(as_said(new), as_said(old))
    if not frame or not frame[0].startswith(("I ", "I'")) or re.search(r"\bn[eo]w\b", new):
        return False
    is_in_a_list = frame[1].startswith("and ")
    return not has_one_value(frame[0], "" if is_in_a_list else frame[1])


def has_one_value(before: str, after: str = "") -> bool:
    """Whether only one value at a time fits between these words: a home, but not an allergy.

    The judge is unsteady on names that it never met, so it is asked about two that it knows.
    """
    one, other = (f"{before} {name} {after}".strip() for name in ("Delta", "Orion"))
    return fmean([read(one, other).ends, read(other, one).ends]) >= SURE


def may_displace(new: str, old: str) -> bool:
    """Whether the new words give the old statement another value, and say that it holds "now".

    That is no proof. "I use Obsidian now" ends "I use Notion" and not "I use Docker", but the
    models do not know which names are of one kind.
    """
    if not NOW.search(new) or _AS_WELL.search(new):
        return False
    ours, theirs = divided(new), divided(old)
    return (
        bool(ours.subject)
        and words(ours.lead) == words(theirs.lead)
        and ours.lead[0].lower() == theirs.lead[0].lower()
        and words(ours.rest) <= words(old)
        and not words(ours.value) <= words(old)
        and read(f"{ours.lead} Y now", f"{ours.lead} X").ends >= _DISPLACES
    )


def _around_the_value(new: str, old: str) -> tuple[str, str] | None:
    """The words before and after the one value in which two statements differ, if they do."""
    ours, theirs = (
        re.findall(r"\b(?!n[eo]w\b)\w[\w'@-]*(?:\.\w+)*", text.lower()) for text in (new, old)
    )
    edits = SequenceMatcher(None, ours, theirs).get_opcodes()
    swaps = [(a, b - a, d - c) for kind, a, b, c, d in edits if kind != "equal"]
    if len(swaps) != 1:
        return None
    start, *lengths = swaps[0]
    if start < 2 or not set(lengths) <= {1, 2} or _ONE_OF_MANY.match(new):
        return None
    return " ".join(ours[:start]).capitalize(), " ".join(ours[start + lengths[0] :])


def is_named(topic: str, old: str) -> bool:
    """Whether a statement has every word of what the user asks us to forget."""
    named = words(topic) - _ABOUT_MEMORY
    return bool(named) and named <= words(old)


def forgetting(topic: str, old: str) -> Relation | None:
    """Whether a request to forget the topic means this fact.

    The words alone do not settle it: "my age" is not "she is at the age where…".
    """
    reading = read(as_request(topic), old)
    if f" {_bare(topic)}".endswith(f" {_bare(old)}"):
        return Relation.ENDS
    is_a_name = words(topic) - _ABOUT_MEMORY <= particulars(f"about {topic}")
    if is_named(topic, old) and (is_a_name or reading.ends > -2 or reading == Reading()):
        return Relation.ENDS
    return obeying(as_request(topic), old)


def as_request(topic: str) -> str:
    return topic if topic.lower().startswith("forget") else f"Forget {topic}"


def _bare(text: str) -> str:
    return normalise(text).rstrip(".!")
