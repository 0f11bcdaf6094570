"""Whether a clause states something that will still matter in a later conversation.

Grammar rules some clauses out. The learned head judges the rest, or rules alone without its model.
"""

from citemem.gate.statements.cues import cues
from citemem.gate.statements.types import Worth
from citemem.gate.statements.wording import content_words, word_set
from citemem.models import embedding

_NEVER = word_set("question unreal this_once musing pronoun_subject fragment hearsay")
_ANCHORS = word_set("""
    self we standing always instruction style stop work no_subject role decision habit obligation
    schedule defines""")
_ONLY_WITH = {
    "future": word_set("work decision standing"),
    "task": word_set("standing always habit general style stop work"),
    "moment": word_set("standing always habit life_event duration is has kin_fact decision"),
}
"""Cues that rule a clause out, unless one of the others is there too."""
_STATES = word_set("likes does is role has attribute kin_fact decision life_event work_fact")
_SUGGESTS = word_set("attitude owns duration no_subject")
_PASSES = word_set("hedge moment pronoun_object trouble")
_WEAKENS = word_set("pointing conditional opinion task")
_LASTS = {Worth.LASTING: 0.4, Worth.DOUBTFUL: 0.55, Worth.PASSING: 0.7}
"""How sure the head must be, by what the rules make of the clause."""
_DOUBT = 0.1


def worth(clause: str) -> Worth:
    ruling = by_rules(clause)
    if _ruled_out(clause) or "for_good" in cues(clause):
        return ruling
    embedder = embedding.default_embedder()
    if embedder is None:
        return ruling
    from citemem.gate.statements import head

    margin = head.chance("lasting", clause, embedder, ruling is Worth.LASTING) - _LASTS[ruling]
    if margin >= 0:
        return Worth.LASTING
    return Worth.DOUBTFUL if margin >= -_DOUBT else Worth.PASSING


def by_rules(clause: str) -> Worth:
    found = cues(clause)
    if _ruled_out(clause):
        return Worth.PASSING
    if "for_good" in found:
        return Worth.LASTING
    commands = found & {"instruction", "task"}
    if "standing" in found and (commands or found & {"intent", "style"}) and "hedge" not in found:
        return Worth.LASTING
    if found & _PASSES:
        return Worth.PASSING
    if "stop" in found or ("instruction" in found and found & {"always", "style"}):
        return Worth.LASTING
    is_habit = found & {"always", "habit"} and found & {"self", "we"} and not commands
    has_lasted = {"no_subject", "duration"} <= found
    if found & _STATES or has_lasted or (is_habit and not found & {"past", "intent"}):
        return Worth.DOUBTFUL if found & _WEAKENS else Worth.LASTING
    if found & _SUGGESTS and not found & (_WEAKENS | {"feeling", "intent"}):
        return Worth.DOUBTFUL
    return Worth.PASSING


def _ruled_out(clause: str) -> bool:
    """Grammar alone shows that the clause asserts nothing about the user or their work."""
    found = cues(clause)
    if found & _NEVER or not found & _ANCHORS or not content_words(clause) or " " not in clause:
        return True
    return any(cue in found and not found & unless for cue, unless in _ONLY_WITH.items())
