"""Whether a clause states something that will still matter in a later conversation.

Grammar rules some clauses out. The learned head judges the rest, or rules alone without its model.
"""

from functools import lru_cache

from citemem.gate.statements.cues import cues
from citemem.gate.statements.types import Worth
from citemem.gate.statements.wording import content_words, word_set
from citemem.models import embedding

_NEVER = word_set("question unreal this_once musing pronoun_subject fragment")
_ANCHORS = word_set("""
    self we standing always instruction style stop work no_subject role decision habit obligation
    schedule defines""")
_STATES = word_set("likes does is role has attribute kin_fact decision life_event work_fact")
_SUGGESTS = word_set("attitude owns duration no_subject")
_PASSES = word_set("hedge moment pronoun_object trouble")
_WEAKENS = word_set("pointing conditional opinion task")
_LASTS = {Worth.LASTING: 0.4, Worth.DOUBTFUL: 0.55, Worth.PASSING: 0.7}
"""How sure the head must be, by what the rules make of the clause."""
_DOUBT = 0.1


def worth(clause: str) -> Worth:
    if _ruled_out(clause):
        return Worth.PASSING
    if "for_good" in cues(clause) or embedding.default_embedder() is None:
        return by_rules(clause)
    return _by_head(clause)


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
    is_plan = "future" in found and not found & {"work", "decision"}
    is_empty = not content_words(clause) or " " not in clause
    return bool(found & _NEVER) or not found & _ANCHORS or is_plan or is_empty


@lru_cache(maxsize=4096)
def _by_head(clause: str) -> Worth:
    from citemem.gate.statements import head

    embedder = embedding.default_embedder()
    assert embedder is not None
    ruling = by_rules(clause)
    row = head.features(clause, embedder, ruling is Worth.LASTING)
    margin = float(head.probability(row, head.shipped_weights())) - _LASTS[ruling]
    if margin >= 0:
        return Worth.LASTING
    return Worth.DOUBTFUL if margin >= -_DOUBT else Worth.PASSING
