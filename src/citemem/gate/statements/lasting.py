"""Whether a clause states something that will still matter in a later conversation.

Grammar rules some clauses out. The tagger judges the rest, or rules alone without its model.
"""

from statistics import fmean

from citemem.gate.statements.cues import cues
from citemem.gate.statements.slots import slot
from citemem.gate.statements.surroundings import Surroundings
from citemem.gate.statements.types import Setting, Worth
from citemem.gate.statements.wording import content_words, word_set
from citemem.text.words import Span

_NEVER = word_set("""
    question unreal this_once musing pronoun_subject fragment hearsay refers_back to_assistant""")
_ONLY_WITH = {
    "future": word_set("work decision standing"),
    "task": word_set("standing always habit general style stop work self"),
    "trouble": word_set(
        "standing always habit likes decision general has is role attitude work_fact"
    ),
    "moment": word_set(
        "standing always habit life_event work_fact duration is has kin_fact decision"
    ),
}
"""Cues that rule a clause out, unless one of the others is there too."""
_ANCHORS = word_set("""
    self we standing always instruction style stop work no_subject role decision habit obligation
    schedule defines""")
_STATES = word_set("likes does is role has attribute kin_fact decision life_event work_fact")
_SUGGESTS = word_set("attitude owns duration no_subject")
_PASSES = word_set("hedge moment pronoun_object trouble")
_WEAKENS = word_set("pointing conditional opinion task")

_ALONE = {Worth.LASTING: 0.15, Worth.DOUBTFUL: 0.4, Worth.PASSING: 0.62}
_AMID_TALK = {Worth.LASTING: 0.5, Worth.DOUBTFUL: 0.7, Worth.PASSING: 0.8}
"""How sure the tagger must be, by what the rules make of the clause. Most of a long turn passes."""
_UNANCHORED, _AGAINST_RULES = 0.8, 0.9
_IN_A_ROW = 4
_DOUBT = 0.07


def worth(clause: str, turn: Surroundings | None = None, span: Span | None = None) -> Worth:
    """Judge a clause alone, or as it stands at `span` in a turn."""
    turn = turn or Surroundings(clause)
    found, ruling = cues(clause), by_rules(clause)
    # Reading every line of a long paste with the model would take minutes.
    if turn.setting is Setting.DOCUMENT and ruling is Worth.PASSING:
        return ruling
    if _asserts_nothing(clause) or "for_good" in found:
        return ruling
    chance = _chance(turn, span or (0, len(clause)))
    if chance is None:
        return ruling
    needed = (_ALONE if turn.setting is Setting.REMARK else _AMID_TALK)[ruling]
    if not found & _ANCHORS:
        needed = max(needed, _UNANCHORED)
    if _ruled_out(clause):
        needed = _AGAINST_RULES
    if chance >= needed:
        return Worth.LASTING
    return Worth.DOUBTFUL if chance >= needed - _DOUBT else Worth.PASSING


def _chance(turn: Surroundings, span: Span) -> float | None:
    """A clause that could not be cut lasts if half of its words in a row do."""
    chances = [tags.lasting for tags in turn.words(*span).values()]
    width = max(_IN_A_ROW, len(chances) // 2)
    starts = range(max(1, len(chances) - width + 1))
    return max(fmean(chances[at : at + width]) for at in starts) if chances else None


def by_rules(clause: str) -> Worth:
    found = cues(clause)
    if _ruled_out(clause) or not found & _ANCHORS:
        return Worth.PASSING
    commands = found & {"instruction", "task"}
    stands = "standing" in found and (commands or found & {"intent", "style"})
    if "for_good" in found or (stands and "hedge" not in found):
        return Worth.LASTING
    if found & (_PASSES - {"moment"} if "decision" in found else _PASSES):
        return Worth.PASSING
    if "stop" in found or ("instruction" in found and found & {"always", "style"}):
        return Worth.LASTING
    if "task" in found:
        return Worth.PASSING
    is_habit = found & {"always", "habit"} and found & {"self", "we"} and not commands
    has_lasted = "duration" in found and found & {"no_subject", "self"} and "past" not in found
    if (
        found & _STATES
        or has_lasted
        or _fills_slot(clause)
        or (is_habit and not found & {"past", "intent"})
    ):
        return Worth.DOUBTFUL if found & _WEAKENS else Worth.LASTING
    if found & _SUGGESTS and not found & (_WEAKENS | {"feeling", "intent"}):
        return Worth.DOUBTFUL
    return Worth.PASSING


def _fills_slot(clause: str) -> bool:
    """ "The X is Y" is said of anything, so only the user's own count."""
    return bool(cues(clause) & {"self", "we"}) and slot(clause) is not None


def _asserts_nothing(clause: str) -> bool:
    """Grammar alone shows that the clause cannot stand as a fact."""
    found = cues(clause)
    if found & _NEVER or not content_words(clause) or " " not in clause:
        return True
    return not found & _ANCHORS and not clause.replace("’", "'").isascii()  # Perhaps not English.


def _ruled_out(clause: str) -> bool:
    found = cues(clause)
    passes = any(cue in found and not found & unless for cue, unless in _ONLY_WITH.items())
    return passes or _asserts_nothing(clause)
