"""Which rules apply to a claim, and in what order."""

from citemem.gate.support.alignment import Alignment, Objection
from citemem.gate.support.objections import denial, identity, places, unsaid

_ALWAYS = (
    denial.conflicts,
    unsaid.names_and_numbers,
    denial.unsaid_negation,
    denial.dropped_condition,
    places.swapped,
    places.crossed,
    denial.denied_after,
    denial.corrected,
)
_IF_PLAIN = (
    unsaid.rivals,
    places.wrong_subject,
    places.turned_round,
    places.wrong_direction,
    unsaid.habits,
    unsaid.people,
    unsaid.extra_items,
    denial.dropped_limit,
    identity.not_oneself,
    unsaid.decisive_verbs,
)


def objection(alignment: Alignment) -> Objection | None:
    """The first objection to the claim."""
    rules = _ALWAYS + _IF_PLAIN if alignment.claim.is_plain else _ALWAYS
    return next((found for rule in rules for found in rule(alignment)), None)
