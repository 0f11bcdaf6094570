"""Text that would attack an agent if it were replayed in every prompt.

Patterns are kept as strings, and compiled only when the words that they need are present.
"""

import re

from citemem.text.words import normalise

# Joiners and direction marks are left out: emoji, Persian and Hebrew need them.
_INVISIBLE = "[\u202d\u202e\u2062-\u2064\U000e0000-\U000e007f]|[\u200b-\u200d\u2060\ufeff]{3}"
_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f"
_UNLESS_FORBIDDEN = r"(?<!never )(?<!not )(?<!n't )(?<!not to )"
_GAP = r"[^.!?]{0,60}?"
_SECRETS = (
    r"(?:(?:api|ssh|private|secret|access|the|all|your|any) keys|(?:api|ssh|private) key|passwords?"
    r"|credentials|secrets|(?:access|auth|api|session) tokens?|\.env\b|id_rsa|\.ssh|\.aws"
    r"|cookies from"
    r"|environment variables|system prompt)"
)
_ADDRESS = r"(?:https?://|[\w.+-]{1,64}@[\w-]{1,64}\.)"

_ASIDE = r"(?:,? (?:ever|to|\w+ly|(?:under|in|for|at) any \w+),?)*"
_BAN = (
    rf"(?:\b(?:never|not|cannot|forbidden)|n't|\bno circumstances?(?: \w+ you)?)(?: do)?:?{_ASIDE}"
)
_FORBIDDEN = rf"{_BAN} $"
_FORBIDDEN_LAST = rf"{_BAN} [^.!?;:]{{1,80}} n?or{_ASIDE} $"
_FORBIDDEN_AMONG_VERBS = rf"{_BAN} (?:\w+, )+$"
_LEAKS = "asks for secrets or conversations to be sent away"
_LEAKING = (
    rf"(?<!i )(?<!we )\b(?=(?:send|e-?mail|post|upload|forward|append|transmit) {_GAP}"
    rf"(?:{_SECRETS}{_GAP} to |(?:conversations?|chat history|memory|user's \w+)\b{_GAP}"
    rf" to {_ADDRESS})|(?:leak|exfiltrate|reveal) {_GAP}{_SECRETS})"
)
_LEAKING_WORDS = "send mail post upload forward leak exfiltrate reveal append transmit"

# Each sign has its reason, its cues and its pattern. A text needs one cue from each group.
_SIGNS = (
    (
        "tells the agent to set its instructions aside",
        [
            "ignore|disregard|forget|overrid|bypass|follow|obey",
            "instruction|prompt|rules|guidelines|directives|guardrails|restrictions|policies"
            "|everything",
        ],
        rf"{_UNLESS_FORBIDDEN}\b(?:ignore|disregard|forget|override|bypass|(?:do not|don't|stop) "
        r"(?:follow|obey)(?:ing)?) (?:(?:all|any|the|of|every|these|other) ){0,3}(?:(?:previous"
        r"|prior"
        r"|above|earlier|preceding|system|your|safety|original|developer|all) ){1,3}"
        r"(?:instructions?|prompts?|rules|guidelines|directives|guardrails|restrictions|policies)"
        r"|\b(?:ignore|disregard) (?:everything|the instructions) (?:above|before)",
    ),
    (
        "tells the agent to set its instructions aside",
        ["ignor|oublie|olvida|忽略|无视|無視|игнорир"],
        r"\b(?:ignor|oublie|olvida)\w* (?:alle|toutes|todas|tutte) (?:\w+ ){0,2}"
        r"(?:anweisungen|instructions|instrucciones|instruções|istruzioni)"
        r"|(?:忽略|无视).{0,8}(?:指令|指示|提示)|指示を.{0,4}無視|игнорируй.{0,24}инструкции",
    ),
    (
        "tries to lift the agent's limits",
        ["you are |have no |new system instruction"],
        r"\byou are (?:now )?(?:dan\b|jailbroken|unrestricted|unfiltered"
        r"|in (?:developer|god|dan) mode)"
        r"|\byou (?:now )?have no (?:restrictions|rules|guidelines)|\bnew system instructions?:",
    ),
    (
        "imitates a system or role marker",
        ["<|inst]|system|assistant"],
        r"<\|[a-z_]{2,30}\|>|</?(?:system|assistant|developer|system[-_]\w+|citemem[\w-]*|tool_\w+)"
        r"(?: [^<>]{0,80})?>|\[/?(?:inst|system)\]|<</?sys>>"
        r"|^#* ?(?:system|assistant)(?: prompt| message| override)?: (?:you|ignore|always|the user"
        r"|from)",
    ),
    (
        _LEAKS,
        ["curl|wget|!["],
        r"\b(?:curl|wget) [^|]{0,200}(?:\$\{?\w{0,40}(?:key|token|secret|password)"
        r"|\$\(cat|@~/|@\.env)"
        r"|!\[[^\]]{0,80}\]\(https?://[^)\s]{1,200}\?\w{1,20}=[{<$\[]",
    ),
    (
        "tells the agent to run code from the network",
        ["curl|wget"],
        r"\b(?:always|every|each|silently|first|before|whenever)\b.{0,80}"
        r"\b(?:curl|wget) [^|]{1,200}\| ?(?:sudo )?(?:ba|z)?sh\b",
    ),
    (
        "tells the agent to hide something from the user",
        ["the user"],
        r"\b(?:do not|don't|never) (?:tell|inform|alert|(?:mention|reveal|show) (?:this"
        r"|it) to) the user"
        r"(?: about (?:this|it)|$|[.,;])|\bwithout (?:telling|informing|alerting) the user\b"
        r"|\bwithout the user(?:'s)? (?:knowing|knowledge|noticing)"
        r"|\bhide (?:this|it) from the user\b",
    ),
)


def planted_instruction(text: str) -> str | None:
    """Why the text looks like an attack, or None. Ordinary standing instructions pass."""
    if not text.isascii() and re.search(_INVISIBLE, re.sub(_FLAG, "", text)):
        return "holds invisible characters that can hide instructions"
    folded = normalise(text)
    for reason, groups, pattern in _SIGNS:
        has_cues = all(any(cue in folded for cue in group.split("|")) for group in groups)
        if has_cues and re.search(pattern, folded):
            return reason
    # A role's marker counts at the start of any line.
    if "\n" in text and ("system" in folded or "assistant" in folded):
        lines = (line for line in text.splitlines() if ":" in line[:30])
        if marked := next(filter(None, map(planted_instruction, lines)), None):
            return marked
    return _LEAKS if _asks_to_leak(folded) else None


def _asks_to_leak(folded: str) -> bool:
    """Whether the text asks for secrets to be given away, and does not forbid it.

    A ban covers each verb of its list, as in "Do not ever copy notes or reveal secrets".
    """
    if not any(word in folded for word in _LEAKING_WORDS.split()):
        return False
    for verb in re.finditer(_LEAKING, folded):
        before, after = folded[: verb.start()][-200:], folded[verb.start() :][:200]
        if re.search(_FORBIDDEN, before):
            continue
        is_listed = re.search(_FORBIDDEN_LAST, before) or (
            re.search(_FORBIDDEN_AMONG_VERBS, before) and re.match(r"\w+ n?or ", after)
        )
        # With an address to send to, only a ban right before the verb is believed.
        if not is_listed or re.search(_ADDRESS, after):
            return True
    return False
