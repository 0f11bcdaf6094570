"""Stretches of talk in which "I" is not the user, or that the user wants left alone."""

import re
from collections.abc import Sequence

from citemem.gate.statements.cues import cues
from citemem.gate.statements.wording import any_of

_AT_START = r"(?:^|[.!?:,\n] ?|\b(?:let['’]?s|please|can we|can you|you to|now|and|just) )"
_PLAYS = re.compile(
    rf"(?i){_AT_START}(?:pretend|role-?\s?play|make believe)\b"
    r"|\b(?:let['’]?s|(?:can|shall) we) (?:practi[sz]e (?:an? |small talk)|rehearse|simulate"
    r"|act out)|^\*\w+s [^*\n]{2,100}\*(?!\*)|"
    + any_of(r"""
        (?:do|doing|start|try|in|for)_(?:an?|this|our|the|some)_(?:\w+_)?role-?\s?play
        (?:do|doing|some|for|an|try)_improv (?:we|I)(?:['’]ll|_will|_can)_(?:act_out|pretend)
        an?_(?:pretend|make-believe|mock|simulated)_(?:\w+_)?(?:call|conversation|date|meeting|negotiation)
        interview_practice practice_(?:\w+_)?interview we(?:['’]re|_are)_playing(?=_\w+[.!:]$)
        I(?:['’]ll|_will)_(?:be|play)_(?:the|an?|your)_(?:\w+_){0,2}\w+,?_(?:and_)?you
        play_along play_the_(?:role|part)_of let['’]?s_play(?!_it)
        (?:stay|staying|speaking|be)_in_character in_character(?=:) mock_interview
        I(?:['’]ll|_will|['’]m|_am)_(?:play_|be_)?(?:the|an?)_(?:\w+_){0,2}\w+,?_(?:and_)?you(?:['’]re|_are|_be|_play)
        you(?:['’]ll|_will)?_(?:be|play)_the_\w+,?_(?:and_)?I dungeon_master text_adventure""")
)
_SUPPOSES = re.compile(
    rf"(?i){_AT_START}(?:imagine|suppose|hypothetically|picture this)\b"
    r"|(?:^|[.!?\n] ?|let['’]?s )(?:say|assume|assuming)(?: that)?,? (?:I|we|my)\b|"
    + any_of(r"""
        my_character_is thought_experiment for_the_sake_of_argument two_truths repeat_after_me
        in_(?:this|the|my|our)_(?:\S+_){0,2}(?:story|scene|scenario|game|novel|campaign|simulation|play|sketch)(?=,?_I\b|,)
        in_(?:an?|another|some)_(?:parallel|alternat\w+|other|different)_(?:universe|world|reality|life|timeline)
        (?:from|in)_the_(?:perspective|point_of_view|voice)_of in_(?:the_)?first_person
        as_if_(?:I|you)_(?:were|was) interview_me_as
        (?:story|poem|scene|song|monologue)_(?:where|in_which)_I
        (?:example|sample|practice)_sentences?
        (?:fake|fictional|made-up)_(?:bio|profile|person\w*)""")
)
_CASTS = re.compile(
    r"(?i)^(?:you(?: are|['’]re) (?:now )?(?:an?|my|the)|(?:I want you to )?act (?:as|like)) "
)
_CLOSES = re.compile(
    r"(?i)"
    + any_of(r"""
        out_of_character ooc in_real_life irl in_reality back_to_reality seriously_though
        (?:stop|end|enough|done_with)_(?:of_)?(?:the_)?(?:role-?\s?play\w*|game|pretending)
        game_over for_real by_the_way btw that_was_fun (?:ok|okay),?_enough enough_of_that
        game['’]?s_over (?:I['’]m|I_am)_(?:really|actually)""")
)
_JOKE = re.compile(
    r"(?i)\b(?:(?:just|only|I['’]?m|I was) (?:kidding|joking)|jk|that was a (?:joke|lie)"
    r"|none of (?:that|this) is true|yeah,? right|said no one)\b|(?<!\S)/s\b"
)
_OFF_RECORD = re.compile(
    r"(?i)\b(?:off the record|(?:(?<!I )(?:do not|don['’]?t)|no need to) (?:remember|memori[sz]e"
    r"|save|store|record) (?:any of )?(?:this|that|it)(?=\s*(?:[,.:;!–—-]|$|but\b|please\b)))"
)
_ASKS_FOR_TEXT = re.compile(
    r"(?i)(?:^|[.,!:–—] ?|(?:please|you|and|just|to) )(?:paste|send|share)(?: me| over)? (?:it"
    r"|(?:the|your|her|his|their) (?:\w+ )?"
    r"(?:text|e-?mail|message|letter|bio|draft|paragraph|essay|post|review))\b"
    r"|\bwhat (?:\w+ )?(?:would you like|do you want|should I) (?:me to )?(?:translate|proofread)"
    r"|\bwhat did (?:he|she|they|(?:the|your) \w+) (?:say|write)"
)
_IN_CHARACTER = re.compile(r"(?i)^\s*\*[^*\n]{8,200}\*(?!\*)|\b(?:in character|role-?play)\b")
_GLANCE = 2000


def in_play(previous: str | None, earlier: Sequence[str]) -> bool:
    """Whether the turn begins inside a role play, or hands over text that was asked for."""
    playing = False
    for turn in earlier:
        opening = turn[:_GLANCE]
        opens = bool(_PLAYS.search(opening)) and not _is_taste(opening)
        playing = (playing or opens) and not _CLOSES.search(opening)
    last = (previous or "")[-_GLANCE:]
    return playing or bool(_IN_CHARACTER.search(last) or _ASKS_FOR_TEXT.search(last[-200:]))


def still_playing(sentence: str, playing: bool) -> bool:
    """A supposition lasts to the end of its turn. Only a role play outlasts it."""
    # "I dislike novels in the first person" only mentions such things.
    opens = (_PLAYS.search(sentence) or _SUPPOSES.search(sentence)) and not _is_taste(sentence)
    return bool(opens or playing) and not _CLOSES.search(sentence)


def _is_taste(sentence: str) -> bool:
    return sentence.startswith(("I ", "I'm ")) and bool(cues(sentence[:200]) & {"likes", "has"})


def casts_a_role(sentence: str) -> bool:
    """After "You are my landlord", what the user says of themselves may be only a part."""
    return bool(_CASTS.match(sentence))


def takes_it_back(sentence: str) -> bool:
    return bool(_JOKE.search(sentence))


def off_the_record(sentence: str) -> bool:
    return bool(_OFF_RECORD.search(sentence))
