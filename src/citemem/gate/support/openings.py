"""The stance with which a clause opens: what it inherits, and what colours the whole of it."""

from dataclasses import replace

from citemem.gate.support.clauses import Clause
from citemem.gate.support.stance import ADDRESSEE, SELF, Mood, Polarity, Stance
from citemem.gate.support.tokens import NOTHING, at


def inherited(clause: Clause, before: Clause, opened: Stance, closed: Stance) -> Stance:
    """What a clause takes over from the one before it, which opened and closed as given."""
    if clause.embedded:
        return _embedded(before, closed)
    coordinated = clause.opener.among("joins")
    if clause.subject:
        supposed = opened.mood is Mood.UNREAL and coordinated
        pretended = any(token.among("pretends") for token in before.tokens)
        return Stance(mood=Mood.UNREAL if supposed or pretended else Mood.FACT)
    owner = SELF if opened.owner == ADDRESSEE else opened.owner
    if clause.verb is None:
        fresh = closed.mood is Mood.ASKED or clause.opener.among("contrasts")
        verb = closed.verb if clause.first.among("negator", "preposition") else ""
        mood = Mood.FACT if fresh else closed.mood
        return Stance(mood=mood, owner=owner, past=closed.past, order=closed.order, verb=verb)
    finite = clause.tokens[clause.verb].form.endswith("s") or clause.first.among("auxiliary")
    carries_on = coordinated and not finite
    mood = closed.mood if carries_on else Mood.FACT
    if clause.opener.form in ("or", "nor"):
        return Stance(closed.polarity, mood, owner)
    lapsed = closed.polarity is Polarity.ENDED and carries_on
    lapsed = lapsed and not (clause.has("now") or clause.first.past)
    return Stance(Polarity.ENDED if lapsed else Polarity.YES, mood, owner)


def _embedded(before: Clause, closed: Stance) -> Stance:
    """A clause inherits doubt from "she thinks", "I never said", "I wish" and the like."""
    last = [token for token in before.tokens if token.is_content or token.form == "like"][-2:]
    reported = any(token.among("reports") or token.form in ("true", "like") for token in last)
    reported = reported or [token.form for token in before.tokens[-2:]] == ["not", "that"]
    doubted = closed.owner != SELF or closed.polarity is Polarity.NO
    mood = closed.mood
    if reported and (doubted or closed.verb in ("think", "believe", "reckon")):
        mood = Mood.HEDGE
    elif mood <= Mood.WISH and closed.verb in ("tell", "know", "say", "mention", "share"):
        mood = Mood.FACT
    return Stance(mood=mood, owner=closed.owner)


def coloured(clause: Clause, stance: Stance) -> Stance:
    """Apply what colours a whole clause, wherever in it it stands."""
    verb = NOTHING if clause.verb is None else clause.tokens[clause.verb]
    base_form = not verb.past and not verb.form.endswith(("s", "ing")) and verb.form != "been"
    commands = bool(verb.form) and base_form and not clause.subject
    commands = commands and not verb.among("have", "attitude")
    trails_off = clause.tokens[-1].form in ("before", "formerly", "previously")
    over = verb.form == "died" or (trails_off and not clause.has("not", "never"))
    return replace(
        stance,
        polarity=Polarity.ENDED if over else stance.polarity,
        mood=max(stance.mood, _mood(clause, past=verb.past)),
        order=stance.order or commands or is_request(clause) or clause.has("please", "should"),
        owner=SELF if is_request(clause) else stance.owner,
        past=stance.past or verb.past,
    )


def _mood(clause: Clause, *, past: bool) -> Mood:
    if clause.opener.form == "whether" or clause.tokens[-1].among("hedge"):
        return Mood.HEDGE
    if clause.opener.among("conditions") or clause.first.form in ("say", "suppose", "assume"):
        return Mood.UNREAL
    if clause.has("someday", "hopefully", "ideally"):
        return Mood.WISH
    later = any(
        token.among("later") and at(clause.tokens, index + 1).form not in ("to", "door")
        for index, token in enumerate(clause.tokens)
    )
    return Mood.PLAN if later and not past and not clause.has("have") else Mood.FACT


def is_request(clause: Clause) -> bool:
    """Whether a clause tells the listener what to do, as "could you …" and "you must …" do."""
    forms = [t.form for t in clause.tokens if not t.among("interjection", "adverb")][:2]
    if forms[1:] in (["you"], ["we"]):
        return forms[0] in ("can", "could", "would", "will")
    return forms[:1] == ["you"] and forms[1:] in (["should"], ["must"], ["can"], ["need"])


def is_question(clause: Clause) -> bool:
    """Whether a clause has the word order of a question."""
    first = clause.first
    if is_request(clause) or not first.form:
        return False
    after = at(clause.tokens, clause.tokens.index(first) + 1)
    if first.among("asks"):
        return after.among("auxiliary") or clause.verb is None or not after.among("subject")
    if not first.among("auxiliary") or clause.embedded:
        return False
    if after.among("subject", "own") or after.form in ("there", "this", "that", "your"):
        return True
    # "Do vegans get enough iron", but not the order "do the tests first".
    asks = first.form in ("is", "are", "does") or (first.form == "do" and after.form.endswith("s"))
    return asks and not clause.opener.form and not after.among("negator")


def asked(parts: list[Clause], *, ends_asking: bool) -> list[bool]:
    """Which clauses only ask. Others in the same sentence may still tell something."""
    found = [is_question(clause) for clause in parts]
    if ends_asking and parts and not any(found) and not any(map(is_request, parts)):
        found[-1] = True
    for index, clause in enumerate(parts[1:], 1):
        if found[index - 1] and (clause.embedded or clause.opener.among("joins")):
            found[index] = True
    return found


def afterthought(parts: list[Clause]) -> Mood:
    """A last clause such as ", I think" or ", maybe" hedges all before it."""
    if len(parts) < 2:
        return Mood.FACT
    words = [t for t in parts[-1].tokens if not t.among("self", "be", "adverb", "contrasts")]
    hedges = all(t.among("hedge", "doubts") or t.form in ("think", "hopefully") for t in words)
    return Mood.HEDGE if words and hedges else Mood.FACT
