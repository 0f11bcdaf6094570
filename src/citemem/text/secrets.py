"""Finding secrets, so that they are never stored.

Hooks call this on every turn, so a pattern is compiled only when one of its cues is in the text,
and every repeat in it is bounded.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

REDACTED = "[redacted]"


class _Rule(NamedTuple):
    kind: str
    cues: tuple[str, ...]
    pattern: str
    """The secret is the group `value`."""
    confirm: Callable[[re.Match[str]], bool] = lambda match: True


def redact(text: str) -> str:
    """The text with each secret replaced by `[redacted]`."""
    # Taking one secret out can bring a label next to another, so go on until nothing is left.
    for _ in range(5):
        spans = sorted(span for _, span in _secrets(text))
        if not spans:
            break
        pieces, position = [], 0
        for start, end in spans:
            if start >= position:
                pieces += [text[position:start], REDACTED]
            position = max(position, end)
        text = "".join(pieces) + text[position:]
    return text


def find_secret(text: str) -> str | None:
    """The kind of a secret in the text, such as "API key", or None."""
    return next((kind for kind, _ in _secrets(text)), None)


def _secrets(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    lowered = text.lower()
    for rule in _RULES:
        if any(cue in lowered for cue in rule.cues):
            for match in re.finditer(rule.pattern, text):
                if REDACTED[:-1] not in match["value"] and rule.confirm(match):
                    yield rule.kind, match.span("value")


def _is_random(value: str) -> bool:
    """Whether digits or capitals are strewn through it, as they are not in a name or a slug."""
    changes = len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value))
    capitals = len(re.findall(r"[a-z][A-Z]", value))
    return changes >= 3 or capitals * 5 > len(value) or bool(re.search(r"[^\W_]{20}", value))


def _is_stand_in(value: str) -> bool:
    """A variable, a template's blank, a path or a masked value, where a secret would go."""
    return bool(
        re.match(
            r"[<{\[(█]|\$[{(]|\$[A-Za-z_]+$|%\w+%|%[s(]|~?\.{0,2}/\w+/|\w+://|[*.•…xX_-]+$"
            r"|(?i:your|example|placeholder|changeme)(?!.*\d)|[A-Z]+(?:_[A-Z]+)+$",
            value,
        )
    )


def _is_code(value: str) -> bool:
    return bool(re.match(r"[A-Za-z_][\w.?]*[(\[<]|[A-Za-z_]+(?:\??\.[A-Za-z_]\w*)+!?$", value))


def _is_no_word(value: str) -> bool:
    """Whether it has digits or symbols, other than as a measure or the name of an algorithm."""
    if re.fullmatch(
        r"(?i)\d{1,3}\+?(?:-[a-z]+)*|(?:argon|sha|md|pbkdf|aes|base|utf)-?\d+\w{0,2}", value
    ):
        return False
    return len(value) >= 4 and bool(re.search(r"[\d!@#$%^&*+=?~]", value.strip("*!:")))


def _is_key(value: str) -> bool:
    return len(value) >= 8 and " " not in value and (_is_no_word(value) or _is_random(value))


def _is_password_label(label: str) -> bool:
    return bool(
        re.search(r"(?i)pass|pw|kennwort|contraseña|senha|şifre|parola|пароль|密码|パス", label)
    )


def _is_given_secret(match: re.Match[str]) -> bool:
    """Judge the value that follows a label such as `API_KEY=` or "my password is"."""
    value, password = match["value"], _is_password_label(match["label"])
    if _is_stand_in(value) or (not match["quote"] and _is_code(value)):
        return False
    if not password:
        return _is_key(value)
    if match["quote"]:
        return len(value) >= 4
    return _is_no_word(value) or _is_plain_password(match)


def _is_plain_password(match: re.Match[str]) -> bool:
    """A mere word is a password if it ends the statement and does not describe one."""
    value, link = match["value"], match["link"]
    following = match.string[match.end() : match.end() + 2]
    if len(value) < 4 or value.lower().strip("*!") in _DESCRIPTIONS or _is_password_label(value):
        return False
    if link == "=":
        return match["label"].isupper()
    if not re.match(r"[.!]?\r?\n|[.!]?$|[.!,] ", following) or "=" in link:
        return False
    if not re.search(r"(?i):|\b(?:is|to)\b", link):
        return False
    return not re.search(r"(?:ed|ing|ble|ly|ive|ous|ful|less|ent|ary|al|ory|ic|Str)$", value)


_DESCRIPTIONS = frozenset(
    """again alone bitwarden blank bool boolean broken bytes correct down easy empty enough false
    fine forgotten gone good hard here hidden incorrect insecure invalid keepass known lengthy login
    long lost mine none nothing null okay open private random ready reset right safe same secret
    secure short simple stale stolen string strong text that them there this true unique unknown
    unsafe unset valid varchar weak what work wrong
    """.split()  # noqa: SIM905
)


def _is_card(match: re.Match[str]) -> bool:
    digits = [int(digit) for digit in match["value"] if digit.isdigit()]
    doubled = sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    if (doubled + sum(digits[::-2])) % 10:
        return False
    # One long id in ten passes the check digit, so an unspaced number needs a word beside it.
    near = match.string[max(0, match.start() - 60) : match.end() + 30]
    named = re.search(r"(?i)card|visa|amex|\bcc\b|cvv|cvc|\bexp|\bpay|credit|debit", near)
    return not match["value"].isdigit() or bool(named) or near.strip() == match["value"]


_VALUE = r"""
    (?P<quote>["'`“‘])?
    (?P<value>(?(quote)[^\s"'`”’][^\n"'`”’]{0,500}+(?=["'`”’])
                     |[^\s"'`]{0,500}[^\s"'`.,;:)\]}?。，]))
"""
_PASSWORD = r"pass(?:word|wd|phrase|code|wort)|\bpw\b|kennwort|contraseña|senha|şifre\w{0,3}|пароль"
_PASSWORD_CUES = ("pass", "pw", "kennwort", "contraseña", "senha", "şifre", "пароль")
_KEY = r"(?:api|access|secret|private|auth|licen[cs]e|encryption|signing|account|master)[ _-]?key"
_LOCKED = r"(?:door|gate|garage|alarm|safe|(?:pad|un)?lock(?:box|er)?|keypad|entry|access|recovery)"
_SMALL_WORD = r"(?i)\b(?:\w\w|the|and|but|for|not|too|very|that|than|with|when|every|you|\w+ed)\b"
_OF_WHAT = r" (?:for|to|at|of|on)(?: [\w'’-]{1,20}){1,4}?"
_IS = r"(?:(?:,? it)? ?is(?: now)?|['’]s|:)"
_LABEL_CUES = (*_PASSWORD_CUES, "key", "token", "secret", "credential")

# Issuers give their keys a prefix so that they can be found.
_PREFIXES = (
    *("sk-", "sk_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
    *("github_pat_", "glpat-", "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xapp-", "AIza"),
    *("ya29.", "GOCSPX-", "hf_", "npm_", "pypi-", "gsk_", "xai-", "pplx-", "r8_", "dop_v1_"),
    *("shpat_", "SG.", "lin_api_", "ntn_", "sbp_", "tvly-", "hvs.", "dckr_pat_", "ATATT"),
    "AGE-SECRET-KEY-",
)

_RULES = (
    _Rule(
        "private key",
        ("private key",),
        r"(?P<value>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:[^-]|-(?!----)){0,20000}+-----END [A-Z0-9 ]{0,40}-----"
        r"|(?:(?:\s|\\n){1,20}+[A-Za-z0-9+/=]{16,}+)++))",
    ),
    _Rule(
        "API key",
        tuple(prefix.lower() for prefix in _PREFIXES),
        rf"(?a)(?<![\w-])(?P<value>(?:{'|'.join(map(re.escape, _PREFIXES))})"
        r"(?P<body>[\w-]{12,}+(?:\.[\w-]{16,}+){0,3}))",
        lambda match: _is_random(match["body"]) or bool(re.search(r"\d{6}", match["body"])),
    ),
    _Rule("API key", ("akia", "asia"), r"(?a)\b(?P<value>A[KS]IA[A-Z0-9]{16})\b"),
    _Rule("token", (":aa",), r"(?a)(?<!\d)(?P<value>\d{8,10}:AA[\w-]{30,40})"),
    _Rule("token", ("eyj",), r"(?a)(?<![\w-])(?P<value>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)"),
    _Rule(
        "token",
        ("bearer ", "authorization"),
        r"(?ai)\b(?:bearer|authorization[\"']?: ?[\"']?(?:basic|token)) "
        r"(?P<value>[\w.~+/=-]{12,}+)",
        lambda match: _is_key(match["value"]) and not _is_stand_in(match["value"]),
    ),
    _Rule(
        "token",
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?a)(?:hooks\.slack\.com/services|/api/webhooks)/(?P<value>[\w/-]{20,}+)",
    ),
    _Rule(
        "password",
        ("://",),
        r"://[^\s/:@]{0,100}+:(?P<value>[^\s/]{1,200})@(?=[\w\[])",
        lambda match: not _is_stand_in(match["value"]),
    ),
    _Rule(
        "token",
        ("sig=", "signature=", "key="),
        r"(?ai)[?&](?:sig|key|(?:x-amz-)?signature)=(?P<value>[\w%+/=-]{20,}+)",
    ),
    _Rule(
        "password",
        ("curl ",),
        r"\s(?:-u|--user) ['\"]?[\w.@-]{1,100}+:(?P<value>[^\s'\"]{4,200}+)",
        lambda match: not _is_stand_in(match["value"]) and not match["value"].isdigit(),
    ),
    _Rule(
        "password or key",
        _LABEL_CUES,
        rf"""(?ix)(?P<label>{_PASSWORD}|_pwd|(?<![a-z])(?<![a-z]\ )pass
            |{_KEY}|(?-i:_KEY)|token|secret|credentials?)
        ["'*`]{{0,2}}(?P<link>[ \t]{{0,20}}(?:=>|:=|[:=：])\*{{0,2}}[ \t]{{0,20}})(?!=){_VALUE}""",
        _is_given_secret,
    ),
    _Rule(
        "password or key",
        _LABEL_CUES,
        rf"""(?ix)\b(?P<label>{_PASSWORD}|mot\ de\ passe|pwd|{_KEY}|token|secret)
        (?P<link>(?:\ (?:for|to|on|of|at)(?:\ [\w.@'’/-]{{1,40}}){{1,5}}?)?
            (?:\ (?:is|was|to|ist|est|es|é|will\ be)|['’]s|(?=:))
            (?:\ (?:now|still|just|actually|set\ to|changed\ to))?:?\s{{1,3}})
        {_VALUE}""",
        _is_given_secret,
    ),
    _Rule(
        "password",
        _PASSWORD_CUES,
        rf"(?ix)\b(?P<label>{_PASSWORD})(?P<link>\ ){_VALUE}",
        lambda match: _is_no_word(match["value"]) and _is_given_secret(match),
    ),
    _Rule(
        "password",
        ("password",),
        r"(?i)(?<!\S)(?P<value>\S{6,100}+) (?:is|as) (?:my|the|our) (?:[\w-]{1,20} ){0,2}password"
        r"(?=[.,!\n]|$| (?:for|on|at|every\w+)\b)",
        lambda match: _is_no_word(match["value"]) and not _is_stand_in(match["value"]),
    ),
    _Rule(
        "password",
        _PASSWORD_CUES,
        rf"(?i)\b(?:{_PASSWORD})\b[^\n.?]{{0,40}}?[,.:;–—-] ?it(?:['’]?s| is) "
        r"(?P<value>\S{5,100}[^\s.,;])(?=[.,]?(?:\s|$))",
        lambda match: _is_no_word(match["value"]) and not _is_stand_in(match["value"]),
    ),
    _Rule(
        "access code",
        ("code",),
        r"(?i)\b(?:backup|recovery|2fa|mfa|otp|one-time|verification) codes?"
        rf"(?:{_OF_WHAT})?(?:{_IS}| are) (?P<value>(?=[a-z-]{{0,20}}\d)[a-z\d-]{{6,60}}+)(?!\w)",
    ),
    _Rule(
        "password",
        ("密码", "密碼", "パスワード", "비밀번호"),
        r"(?:密[码碼]|パスワード|비밀번호)[是为為は는:： ]{1,3}(?P<value>[!-~]{4,100}+)",
        lambda match: not _is_stand_in(match["value"]),
    ),
    _Rule(
        "password",
        ("phrase",),
        r"(?i)\b(?:pass ?|seed |recovery )phrase[^\n.:?]{0,40}?(?: is|:) "
        r"(?P<value>[a-z]{2,20}+(?: [a-z]{2,20}+){2,23}+)(?=[.,!\n]|$)",
        # Words drawn at random have none of the small ones that hold a sentence together.
        lambda match: not re.search(_SMALL_WORD, match["value"]),
    ),
    _Rule(
        "PIN",
        ("pin ", "pin:", "cvv", "cvc"),
        r"\b(?:PIN|(?i:(?:my|card|bank) pin|pin(?= is| code| number| for)|cv[vc]))"
        rf"(?i: ?(?:code|number))?(?:(?:{_OF_WHAT})?{_IS})? ?(?P<value>\d{{3,8}})\b",
    ),
    _Rule(
        "access code",
        ("code", "combination"),
        rf"(?i)\b(?:{_LOCKED} (?:code|combination)(?:{_OF_WHAT})?"
        rf"|(?:code|combination) (?:for|to|of|on) (?:[\w'’-]{{1,20}} ){{1,3}}{_LOCKED})"
        rf"{_IS} (?P<value>[#*]?\d[\d-]{{2,20}}+[#*]?)(?!\w)",
    ),
    _Rule(
        "password",
        ("security question", "security answer"),
        r"(?i)\b(?:answer (?:to|for) (?:[\w'’-]{1,20} ){1,3}security question"
        r"|security (?:question )?answer)(?: is|:) (?P<value>[^\n,.;]{2,60}+)",
    ),
    _Rule(
        "password",
        ("login", "credentials", "creds"),
        r"(?i)\b(?:login|credentials|creds)(?: for [\w.-]{1,40})?(?: is| are|:) [\w.@+-]{1,100}+"
        r" (?:/|and) (?P<value>\S{5,100}[^\s.,;])",
        lambda match: _is_no_word(match["value"]) and not _is_stand_in(match["value"]),
    ),
    _Rule(
        "password",
        ("log in", "sign in", "login"),
        r"(?i)\b(?:log ?in|sign in)(?: (?:as|to) [\w.@-]{1,60}){1,2} (?:with|using) "
        r"(?P<value>\S{5,100}[^\s.,;])",
        # "Auth0" and an email address are ways to log in, not passwords.
        lambda match: bool(
            re.search(r"[!#$%^&*]", match["value"]) and not _is_stand_in(match["value"])
        ),
    ),
    _Rule(
        "identity number",
        ("social security", "ssn"),
        r"(?i)\b(?:social security(?: number)?|ssn)(?: is|:)? "
        r"(?P<value>\d{3}[ -]?\d\d[ -]?\d{4})\b",
    ),
    _Rule(
        "card number",
        tuple("23456"),
        r"(?a)(?<![\w./-])(?P<value>[2-6]\d{3}(?P<gap>[ -]?)"
        r"(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{4,5}))(?![\w-]|\.\d)",
        _is_card,
    ),
)
