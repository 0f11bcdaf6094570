"""Why a proposal waits for review: the codes that pending facts keep, and their meanings."""

WAITING = {
    "unsupported": "The user's words do not bear it out.",
    "awaiting_turn": "The user has not said it in this conversation, so far.",
    "doubtful": "It was said, but may not be meant to last.",
    "scripted": "It is a rule from a prompt that a program sent, so may not be the user's.",
    "download": "It is an agent's note that would have later agents run code from the network.",
    "conflict": "It may conflict with something already known.",
    "diverged": "It was corrected on two computers, and the later correction stands.",
    "apart": "Something later may have ended it, and the two come from different computers.",
    "retelling": "It retells a fact that was forgotten or corrected, so prompts leave it out.",
    "written": "It would replace something that the user wrote.",
    "stated": "It would replace something that the user said.",
    "seared": "It would change a pinned fact, which only a person may do.",
    "many": "It would end many facts at once.",
    "tombstone": "It is like something that was forgotten, corrected or undone.",
    "review_all": "Every write is held for review.",
    "note": "It is a guess of Dream's, which needs approval.",
    "skill": "A skill always needs approval.",
}


def explain(reason: str | None) -> str:
    return WAITING.get(reason or "", reason or "")
