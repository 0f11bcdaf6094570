"""Grammatical cues in a clause, as `cues.toml` defines them."""

import re
import tomllib
from functools import cache
from pathlib import Path

from citemem.gate.statements.clauses import STYLE_VERB, TASK_VERB
from citemem.gate.statements.wording import ASSOCIATE, KIN, any_of, cached_if_short, plain


@cached_if_short
def cues(clause: str) -> frozenset[str]:
    text = plain(clause)
    return frozenset(name for name, pattern in patterns().items() if pattern.search(text))


@cache
def patterns() -> dict[str, re.Pattern[str]]:
    """Every cue by name."""
    grammar = tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8"))
    pieces = {"kin": KIN, "associate": ASSOCIATE, "task_verb": TASK_VERB, "style_verb": STYLE_VERB}
    pieces |= {name: any_of(words) for name, words in grammar["words"].items()}

    def expanded(pattern: str) -> str:
        return re.sub(r"<(\w+)>", lambda name: pieces[name[1]], pattern)

    for name, phrase in grammar["phrases"].items():
        pieces[name] = expanded(phrase)
    return {name: re.compile(expanded("|".join(ways))) for name, ways in grammar["cues"].items()}
