"""Claims in the user's very words, in any language."""

import re
from collections.abc import Sequence

from citemem.gate.support.dialogue import Sentence
from citemem.gate.support.lexicon import lexicon
from citemem.gate.support.reading import Reading
from citemem.gate.support.stance import Mood
from citemem.gate.support.tokens import tokenise
from citemem.text.words import normalise

_JOINS = r"(?:und|et|y|e|en|och|og|ve|i|и|aber|mais|pero|ma|mas|maar|ama|но)"
_OPENS = re.compile(rf"(?:^|[,;:、]\s?|\s{_JOINS}\s)$")
_CLOSES = re.compile(rf"$|\s?[,;、]|\s{_JOINS}\s")
_ASKS_TO_REMEMBER = re.compile(
    r"merk|denk dar|erinner|retiens|souviens|rappelle|recuerda|lembr|ricord|onthoud|zapamiętaj"
    r"|unutma|hatırla|запомни|запам|记住|記住|记得|覚えて|기억|تذكر|याद"
)
# Words that make a neighbouring clause conditional, doubtful, reported or untrue.
_QUALIFIES = re.compile(
    r"\b(?:wenn|falls|ob|vielleicht|angenommen|sagte?|stell|früher|glaube|si|peut-être|dit|imagine"
    r"|supposons|quizás?|tal vez|dice|dijo|imagina|supongamos|se|talvez|disse|forse|^als|misschien"
    r"|om|kanske|jeśli|gdyby|może|eğer|belki|dedi|если|бы|может|возможно|говорит|сказала?|якщо|jos"
    r"|ehkä|nếu|jika|kalau|إذا|لو|ربما|अगर|शायद|scherz|broma|blague|шучу)\b"
    r"|如果|假如|假设|要是|若|也许|可能|或许|说|說|以为|假装|玩笑|以前|翻译|もし|なら|たら|かも|言っ|冗談|만약|아마"
)
_QUESTION_ENDS = ("?", "吗", "嗎", "؟", "ですか", "ますか")


def is_english(text: str, spoken: str = "") -> bool:
    """Whether the grammar rules can be trusted with a text; if it gives no sign, ask `spoken`."""
    tokens = [token for token in tokenise(text[:2000]) if token.form[:1].isalpha()]
    if sum(not token.form.isascii() for token in tokens) * 2 >= len(tokens):
        return False
    plain = [token for token in tokens if not token.capital or not token.start]
    foreign = sum(token.among("foreign") for token in plain)
    known = sum(token.stem in lexicon().known for token in plain if not token.among("foreign"))
    return known > foreign or (not foreign and bool(spoken) and is_english(spoken))


def same_words(claim: str, sentence: str) -> bool:
    """Whether a claim is a whole sentence, but for case, spacing and the final stop."""
    return abs(len(claim) - len(sentence)) < 40 + len(claim) and _bare(claim) == _bare(sentence)


def _bare(text: str) -> str:
    return normalise(text).strip("\"'*_ ,;").rstrip(".!。 ")


def only_asks(sentence: str) -> bool:
    """Whether a sentence is a question and nothing more."""
    if not _bare(sentence).endswith(_QUESTION_ENDS):
        return False
    if not is_english(sentence):
        return True
    reading = Reading()
    reading.add(tokenise(sentence), 0)
    return all(word.stance.mood >= Mood.ASKED and not word.possessed for word in reading.words)


def foreign_clause(claim: str, sentences: Sequence[Sentence]) -> bool:
    """Whether the claim is a whole clause of a sentence whose other clauses leave it standing."""
    wanted = _bare(claim)
    for sentence in sentences:
        before, found, after = _bare(sentence.text).partition(wanted) if wanted else ("", "", "")
        if not found or not sentence.meant:
            continue
        asked_to = bool(_ASKS_TO_REMEMBER.search(before)) and len(before) < 30
        bounded = (asked_to or _OPENS.search(before[-10:])) and _CLOSES.match(after)
        reported = ":" in before and not asked_to
        if bounded and not reported and not _QUALIFIES.search(f"{before} {after}"):
            return not (asked_to and re.search(r"\b(?:nicht|pas|no|não|non|не)\b|[不没]", before))
    return False
