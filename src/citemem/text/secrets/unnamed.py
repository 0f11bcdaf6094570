"""Secrets with no name attached, known by being long and random, or by looking like a password."""

import re
from collections.abc import Iterator

from citemem.text.secrets.named import PASSWORD, PASSWORD_CUES
from citemem.text.secrets.shapes import (
    Found,
    for_cues,
    is_mixed,
    is_random,
    is_stand_in,
    names_a_secret,
    oddness,
)

# A string inside a path, an address or a file's name is an identifier.
_STRING = (
    r"(?a)(?<![^\s\"'`(“:=])(?<!:/)[A-Za-z0-9][\w+/-]{19,199}+={0,2}+(?![^\s\"'`),;?!.”\\]|\.\w)"
)
_CALLED_OTHERWISE = (
    r"(?i)(?:(?<![a-z])id|(?-i:I[dD])|uuid|guid|hash|sha-?\d*(?:sum)?|md5|checksum|digest|commit"
    r"|rev(?:ision)?|nonce|address|wallet|etag|base64|integrity|fingerprint|h1|ssh-\w+|ecdsa-\S+"
    r"|cursor|version|trace|request|transaction|tx|container|image|session|branch|file|decode"
    r"|(?:public|pub|publishable|primary|cache|idempotency|host|object|site|page|next|gpg)"
    r"[ _-]?(?:key|token))s?\W{0,6}(?:(?:is|was|this)\W{1,4})?$|[?&][\w-]+=$"
)
_CREDENTIAL = (
    r"(?i)(?<![a-z])(?:api[ _-]?keys?|(?:my|this|the|our|new|secret|access|private) (?:\w+ )?"
    r"(?:key|token|secret)|password|credentials?|creds|(?:2fa|mfa|t?otp) (?:seed|secret|key)"
    r"|(?<=\w )login(?=  ))(?![a-z])"
)
_LOGIN_CUES = (*PASSWORD_CUES, "sudo -s", "/user:", "ldap", "get in", "log in", "sign in", "wifi.")
_LOGIN = (
    rf"(?i:{PASSWORD}|(?:store|key)pass\b|-pass(?:in|out)\b|/user:|\bldap[a-z]+ -"
    r"|  to (?:get|log|sign) in\b|wifi\.\w+\(\S+, )|sudo -S"
)
# People make a password of a word or two and a number, with symbols if they must.
_CHOSEN = (
    r"(?a)(?<![^\s\"'`“:=])[A-Za-z][A-Za-z@$!#]{3,20}+(?:\d{2,8}+|\d(?=[!@#$%&*]))"
    r"(?:[!@#$%^&*]\w{0,4}+){0,3}+(?=[\s\"'`”,;?]|\.(?!\w)|$)"
)
_SOMETHING_ELSE = (
    r"(?i)(?<![a-z])(?:user(?:_?name)?|login|name|host|server|database|db|account|ssid|id|error"
    r"|for|in|on|as|of|from|the|my|our|-[uhd]|(?:(?:up|down)grad|migrat)\w+ to)(?: is)?\W{1,4}$"
)
# In prose, a value straight after a noun is that noun's name: "the build X", "uses template X".
_NOUN = (
    r"\b(?!(?:is|was|be|to|it|its|use|using|try|tried|typed?|enter(?:ed)?|put|pasted|with|now"
    r"|still|just|like|and|or|one|following|other|value|string|here|maybe|probably"
    r"|either|says?|said|me|new|old"
    rf"|ist|war|lautet|est|es|era|é|è|är|er|je|это|\w*pass|{PASSWORD}) $)[^\W\d_]+ $"
)
_IN_A_COMMAND = r" [-/]\w"
_FOR_WHAT = rf"(?i)(?:{PASSWORD}) (?:for|to|of|für|de|del|du|от|для)\b"


def chosen_passwords(text: str) -> Iterator[Found]:
    """Words that look like a password, close to talk of one, whatever stands between."""
    lowered = for_cues(text)
    if not any(cue in lowered for cue in _LOGIN_CUES):
        return
    for found in re.finditer(_CHOSEN, text):
        value, (start, end) = found[0], found.span()
        before = text[max(0, start - 60) : start]
        near = before + " " + text[end : end + 30].partition("\n")[0]
        is_other = re.search(_SOMETHING_ELSE, before) or names_a_secret(value)
        if value.isalnum() and re.search(f"(?i){_NOUN}", before):
            is_other = is_other or not re.search(f"{_FOR_WHAT}|{_IN_A_COMMAND}", before)
        if not is_other and re.search(_LOGIN, near) and is_mixed(value) and not is_stand_in(value):
            yield "password", (start, end)


def random_strings(text: str) -> Iterator[Found]:
    """Find long random strings that are likely to be secrets.

    Hashes and ids are random too, so a hexadecimal string needs talk of a credential nearby.
    """
    if max(map(len, text.split()), default=0) < 20:
        return
    for found in re.finditer(_STRING, text):
        value, (start, end) = found[0], found.span()
        if not is_random(value) or _is_path_or_id(value):
            continue
        before = text[max(0, start - 40) : start]
        if re.search(_CALLED_OTHERWISE, before):
            continue
        near = text[max(0, start - 80) : start] + " " + text[end : end + 30].partition("\n")[0]
        after = text[end : end + 42]
        is_named = re.search(f"(?i){_NOUN}", before) and re.match(" [a-z]", after)
        if re.search(_CREDENTIAL, near) or (not is_named and _is_key_shaped(value, after, near)):
            yield "key or token", (start, end)


def _is_path_or_id(value: str) -> bool:
    """Whether it is an id with a prefix, as in `cus_…`, or a path or slug that holds words."""
    if re.match(
        r"sha\d+-|0x[\da-fA-F]{40}$|[a-z]{2,10}[_-](?!(?:live|key|secret|api|sk|pat)_)", value
    ):
        return not re.match(r"(?:api|key|secret|token|pat|sk)[_-]", value)
    parts = re.split(r"[/_-]", value)
    return sum(len(part) >= 4 and part.isalpha() and oddness(part) < 0.2 for part in parts) >= 2


def _is_key_shaped(value: str, after: str, near: str) -> bool:
    """Whether it has both cases and digits, a key's length, and is no line of encoded data."""
    has_all = all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d"))
    in_block = re.match(r"\r?\n[\w+/]{40}", after) or re.search(r"[\w+/]{60}\r?\n ", near)
    is_public = re.match(r"Qm\w{44}$|[13][^\W0OIl_]{32,33}$|AAAA", value)
    return (
        32 <= len(value) <= 100
        and has_all
        and oddness(value) >= 0.5
        and not (in_block or is_public)
    )
