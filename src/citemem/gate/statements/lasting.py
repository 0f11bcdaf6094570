"""Whether a clause states something that will still matter in a later conversation."""

from functools import lru_cache

from citemem.gate.statements.cues import cues
from citemem.gate.statements.types import Worth
from citemem.gate.statements.wording import content_words, word_set

_NEVER = word_set("question unreal this_once")
_ANCHORS = word_set(
    "self we standing always instruction style stop work no_subject role decision habit"
)
_STATES = word_set("likes does is role has attribute kin_fact decision life_event work_fact")
_SUGGESTS = word_set("attitude owns duration no_subject")
_PASSES = word_set("hedge moment pronoun_object trouble")
_WEAKENS = word_set("pointing conditional opinion task")


@lru_cache(maxsize=4096)
def worth(clause: str) -> Worth:
    if ruled_out(clause):
        return Worth.PASSING
    return by_rules(clause)


def ruled_out(clause: str) -> bool:
    """Grammar alone shows that the clause asserts nothing about the user or their work."""
    found = cues(clause)
    return bool(found & _NEVER) or not found & _ANCHORS or not content_words(clause)


def by_rules(clause: str) -> Worth:
    found = cues(clause)
    commands = found & {"instruction", "task"}
    if "standing" in found and (commands or found & {"intent", "style"}) and "hedge" not in found:
        return Worth.LASTING
    if found & _PASSES:
        return Worth.PASSING
    habitual = found & {"always", "habit"} and found & {"self", "we"} and not commands
    rule = "stop" in found or ("instruction" in found and found & {"always", "style"})
    habitual = habitual or {"no_subject", "duration"} <= found
    if found & _STATES or rule or (habitual and not found & {"past", "intent"}):
        return Worth.DOUBTFUL if found & _WEAKENS and not rule else Worth.LASTING
    if found & _SUGGESTS and not found & (_WEAKENS | {"feeling", "intent"}):
        return Worth.DOUBTFUL
    return Worth.PASSING
