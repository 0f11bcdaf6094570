"""Whether a clause states something that will still matter in a later conversation.

Grammar rules some clauses out. The learned head judges the rest, or rules alone without its model.
"""

from functools import lru_cache

from citemem.gate.statements.cues import cues
from citemem.gate.statements.types import Worth
from citemem.gate.statements.wording import content_words, word_set
from citemem.models import embedding

_NEVER = word_set("question unreal this_once")
_ANCHORS = word_set("""
    self we standing always instruction style stop work no_subject role decision habit obligation
    schedule defines""")
_STATES = word_set("likes does is role has attribute kin_fact decision life_event work_fact")
_SUGGESTS = word_set("attitude owns duration no_subject")
_PASSES = word_set("hedge moment pronoun_object trouble")
_WEAKENS = word_set("pointing conditional opinion task")
_LASTS, _MAY_LAST = 0.55, 0.45


def worth(clause: str) -> Worth:
    if _ruled_out(clause):
        return Worth.PASSING
    if embedding.default_embedder() is None:
        return by_rules(clause)
    return _by_head(clause)


def by_rules(clause: str) -> Worth:
    found = cues(clause)
    if _ruled_out(clause):
        return Worth.PASSING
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
    return bool(found & _NEVER) or not found & _ANCHORS or not content_words(clause)


@lru_cache(maxsize=4096)
def _by_head(clause: str) -> Worth:
    from citemem.gate.statements import head

    embedder = embedding.default_embedder()
    assert embedder is not None
    row = head.features(clause, embedder, by_rules(clause) is Worth.LASTING)
    chance = float(head.probability(row, head.shipped_weights()))
    if chance >= _LASTS:
        return Worth.LASTING
    return Worth.DOUBTFUL if chance >= _MAY_LAST else Worth.PASSING
