"""Secrets that have a fixed form, or a fixed place in a command or a sentence."""

import re
from collections.abc import Callable, Iterator

from citemem.quick_typing import NamedTuple
from citemem.text.secrets.named import PASSWORD, PASSWORD_CUES
from citemem.text.secrets.shapes import (
    Found,
    for_cues,
    is_mixed,
    is_random,
    is_stand_in,
    is_strong,
    names_a_secret,
    oddness,
)


class _Rule(NamedTuple):
    kind: str
    cues: tuple[str, ...]
    pattern: str
    """The secret is the group `value`."""
    confirm: Callable[[re.Match[str]], bool] = lambda match: True


def in_known_formats(text: str) -> Iterator[Found]:
    lowered = for_cues(text)
    for rule in _RULES:
        if any(cue in lowered for cue in rule.cues):
            for match in re.finditer(rule.pattern, text):
                if rule.confirm(match):
                    yield rule.kind, match.span("value")


def _is_given(match: re.Match[str]) -> bool:
    """Whether a place that only a password can fill holds one, rather than a placeholder."""
    value = match["value"]
    return not is_stand_in(value) and not (value.isalpha() and names_a_secret(value))


def _is_mixed(match: re.Match[str]) -> bool:
    return is_mixed(match["value"]) and not is_stand_in(match["value"])


def _is_pin(match: re.Match[str]) -> bool:
    """Whether a number is a secret PIN, rather than an Indian postal code or a circuit's pin."""
    near = match.string[max(0, match.start() - 40) : match.end() + 40]
    if re.search(r"(?i)card|bank|debit|phone|\bsim\b|\batm\b|lock|door|cv[vc]", near):
        return True
    is_postal = len(match["value"]) == 6 and re.search(r"(?i)code|address|postal", near)
    return len(match["value"]) >= 4 and not is_postal


def _is_card(match: re.Match[str]) -> bool:
    digits = [int(digit) for digit in match["value"] if digit.isdigit()]
    doubled = sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    if (doubled + sum(digits[::-2])) % 10:
        return False
    # One long id in ten passes the check digit, so an unspaced number needs a word beside it.
    near = match.string[max(0, match.start() - 60) : match.end() + 30]
    named = re.search(r"(?i)card|visa|amex|\bcc\b|cvv|cvc|\bexp|\bpay|credit|debit", near)
    before = match.string[max(0, match.start() - 30) : match.start()]
    if re.search(
        r"(?i)\b(?:order|tracking|invoice|serial|ref\w*|ticket|parcel|id)\b[^.,\n]*$", before
    ):
        return bool(re.search(r"(?i)card|visa|amex", before))
    return not match["value"].isdigit() or bool(named) or near.strip() == match["value"]


_LOCKED = r"(?:door|gate|garage|alarm|safe|(?:pad|un)?lock(?:box|er)?|keypad|entry|access|recovery)"
_SMALL_WORD = r"(?i)\b(?:\w\w|the|and|but|for|not|too|very|that|than|with|when|every|you|\w+ed)\b"
_OF_WHAT = r" (?:for|to|at|of|on)(?: [\w'’-]{1,20}){1,4}?"
_IS = r"(?:(?:,? it)? ?is(?: now)?|['’]s|:)"
_ARGUMENT = r"""(?P<quote>['"])?(?P<value>(?(quote)[^'"\n]|[^\s'"`]){3,200}+)"""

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
        lambda match: is_random(match["body"]) or bool(re.search(r"\d{6}", match["body"])),
    ),
    _Rule("API key", ("akia", "asia"), r"(?a)\b(?P<value>A[KS]IA[A-Z0-9]{16})\b"),
    _Rule("token", (":aa",), r"(?a)(?<!\d)(?P<value>\d{8,10}:AA[\w-]{30,40})"),
    _Rule("token", ("eyj",), r"(?a)(?<![\w-])(?P<value>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)"),
    _Rule(
        "token",
        ("bearer ", "authorization"),
        r"(?ai)\b(?:bearer|authorization[\"']?: ?[\"']?(?:basic|token)) "
        r"(?P<value>[\w.~+/=-]{12,}+)",
        lambda match: _is_mixed(match) or is_random(match["value"]),
    ),
    _Rule(
        "token",
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?a)(?:hooks\.slack\.com/services|/api/webhooks)/(?P<value>[\w/-]{20,}+)",
    ),
    _Rule(
        "password",
        ("://",),
        r"://[^\s/:@\[]{0,100}+:(?!\d{1,5}[/?#])(?P<value>[^\s\"',]{1,200})@(?=[\w\[])",
        _is_given,
    ),
    _Rule(
        "token",
        ("://",),
        r"(?a)://(?P<value>[\w-]{20,200}+)@",
        lambda match: is_random(match["value"]),
    ),
    _Rule(
        "token",
        ("sig=", "signature=", "code=", "appid="),
        r"(?ai)[?&](?:sig|code|appid|(?:x-\w+-)?signature)=(?P<value>[\w%+/=-]{20,}+)",
        lambda match: is_random(match["value"]),
    ),
    _Rule(
        "token",
        ("cookie", "sess", "sid="),
        r"(?ai)(?:(?:cookie[\"']?: ?[\"']?|--cookie [\"']?)(?:[^\s;=]{1,60}=[^;\n]{0,500}; ?)"
        r"{0,20}?[\w.-]{1,60}|\b(?:j?sessionid|phpsessid|connect\.sid))=(?P<value>[\w%+/=.:-]{16,}+)",
        lambda match: is_random(match["value"]),
    ),
    _Rule(
        "password",
        ("mysql", "mariadb", "sshpass", "mongo", "login", "redis-cli", "sqlcmd", "zip", "7z"),
        r"\b(?:(?:mysql|mariadb|7z)\w{0,6}\b[^\n|;]{0,200}? -p|sshpass -p ?"
        r"|(?:mongo(?:sh|dump|restore)?(?= -| mongodb)|(?:docker|podman|az|oc|cf) login)"
        r"[^\n|;]{0,200}? -p |redis-cli\b[^\n|;]{0,200}? -a "
        rf"|(?:sqlcmd|(?:un)?zip)\b[^\n|;]{{0,200}}? -P ){_ARGUMENT}",
        lambda match: _is_given(match) and not re.fullmatch(r"[\d.]+:[\d:]+", match["value"]),
    ),
    _Rule(
        "password",
        (" -u ",),
        rf" -u [\w.@-]{{1,100}}+ -[pP] {_ARGUMENT}",
        lambda match: _is_mixed(match) and match["value"][0].isalpha(),
    ),
    _Rule(
        "password",
        ("identified ",),
        r"(?i)\bidentified (?:with \w{1,40} )?by (?P<quote>['\"])(?P<value>[^'\"\n]{3,200}+)",
        _is_given,
    ),
    _Rule(
        "password",
        (":543", ":643", ":*:"),
        r"(?m)(?<!\S)[\w.*-]{1,200}+:(?:[56]43\d|\*):[\w*-]{1,63}+:[\w*-]{1,63}+:(?P<value>\S{4,200}+)",
        _is_given,
    ),
    _Rule(
        "password",
        ("@",),
        r"(?<![\w/.@+:-])[\w.+-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]{1,63}){1,4}(?::| / )"
        r"(?P<value>[^\s/]{7,100}[^\s/.,;])(?![^\s.,;])",
        lambda match: is_strong(match["value"]),
    ),
    _Rule(
        "password",
        # Database drivers take an address, a user and a password, in that order.
        ("getconnection(", "_connect(", "mysqli(", "pdo("),
        r"(?i)(?:getconnection|(?:sql|sqli|odbc|db2)_connect|\bmysqli|\bpdo)\("
        r"(?:\s{0,40}(?:['\"][^'\"\n]{1,300}+['\"]|[$\w.]{1,60}+),){2}\s{0,40}['\"]"
        r"(?P<value>[^'\"\n]{4,200}+)['\"]",
        _is_mixed,
    ),
    _Rule(
        "password",
        ("auth", "login(", "credential"),
        r"(?i)(?:auth ?= ?|auth|login|credentials?)\("
        r"(?:['\"][^'\"\n]{1,100}+['\"]|\w{1,40}), ?['\"]"
        r"(?P<value>[^'\"\n]{4,200}+)['\"]\)",
        _is_mixed,
    ),
    _Rule(
        "password",
        ("curl ", "http ", "smb", "rpcclient"),
        r"\s(?:-[uU]|--user) ['\"]?[\w.@-]{1,100}+[:%](?P<value>[^\s'\"]{4,200}+)",
        lambda match: not is_stand_in(match["value"]) and not match["value"].isdigit(),
    ),
    _Rule(
        "password",
        ("password",),
        r"(?i:\bapp(?:[ -]specific)?[ _]password)[^\n.?]{0,40}?"
        r"(?<![\w-])(?P<value>[a-z]{4}(?P<gap>[ -])[a-z]{4}(?P=gap)[a-z]{4}(?P=gap)[a-z]{4})\b",
        lambda match: oddness(match["value"]) >= 0.15,
    ),
    _Rule(
        "password",
        ("password",),
        r"(?i)(?<!\S)(?P<value>\S{6,100}+) (?:is|as) (?:my|the|our) (?:[\w-]{1,20} ){0,2}password"
        r"(?=[.,!\n]|$| (?:for|on|at|every\w+)\b)",
        _is_mixed,
    ),
    _Rule(
        "password",
        PASSWORD_CUES,
        rf"(?i)\b(?:{PASSWORD})\b[^\n.?]{{0,40}}?[,.:;–—-] ?it(?:['’]?s| is) "
        r"(?P<value>\S{5,100}[^\s.,;])(?=[.,]?(?:\s|$))",
        _is_mixed,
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
        lambda match: not is_stand_in(match["value"]),
    ),
    _Rule(
        "password",
        ("phrase", "mnemonic"),
        r"(?i)\b(?:(?:pass ?|seed |recovery )phrase|mnemonic)[^\n.:?]{0,40}?(?: is |:\s| ?= ?)"
        r"[\"']?(?P<value>[a-z]{2,20}+(?: [a-z]{2,20}+){2,23}+)(?=[.,!\n\"']|$)",
        # Words drawn at random have none of the small ones that hold a sentence together.
        lambda match: not re.search(_SMALL_WORD, match["value"]),
    ),
    _Rule(
        "PIN",
        (*(f"pin{after}" for after in " :'’0123456789"), "pincode", "pinnumber", "cvv", "cvc"),
        r"\b(?:PIN|(?i:(?:my|card|bank|sim|atm|phone) pin"
        r"|pin(?= is| for|:| (?:code|number)(?: is| for|:))|cv[vc]))"
        rf"(?i: ?(?:code|number))?(?:(?:{_OF_WHAT})?{_IS})? ?(?P<value>\d{{3,8}})\b",
        _is_pin,
    ),
    _Rule(
        "access code",
        ("code", "combination"),
        rf"(?i)\b(?:{_LOCKED} (?:code|combination)(?:{_OF_WHAT})?"
        rf"|(?:code|combination) (?:for|to|of|on) (?:[\w'’-]{{1,20}} ){{1,3}}{_LOCKED})"
        rf"{_IS} (?P<value>[#*]?\d[\d-]{{3,20}}+[#*]?)(?!\w)",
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
        _is_mixed,
    ),
    _Rule(
        "password",
        ("log in", "sign in", "login"),
        r"(?i)\b(?:log ?in|sign in)(?: (?:as|to) [\w.@-]{1,60}){1,2} (?:with|using) "
        r"(?P<value>\S{5,100}[^\s.,;])",
        # "Auth0" and an email address are ways to log in, not passwords.
        lambda match: bool(
            re.search(r"[!#$%^&*]", match["value"]) and not is_stand_in(match["value"])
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
