"""Secrets that stand beside a name, as in `DB_PASS=…`, "my password is …" or a table's column.

The surer the name, the less the value has to look like a secret.
"""

import re
from collections.abc import Iterator

from citemem.quick_typing import Literal
from citemem.text.secrets.shapes import (
    Found,
    for_cues,
    is_code,
    is_mixed,
    is_random,
    is_stand_in,
    is_strong,
    names_a_secret,
    oddness,
)

PASSWORD = (
    r"pass(?:word|wd|phrase|code|wort)|\bpw\b|kennwort|contraseña|senha|şifre\w{0,3}|пароль"
    r"|mot de passe|wachtwoord|hasło|heslo|lösenord|passord|adgangskode|salasana|jelszó"
    r"|kata sandi|mật khẩu"
)
PASSWORD_CUES = (
    *("pass", "pw", "kennwort", "contraseña", "senha", "şifre", "пароль", "wachtwoord", "hasło"),
    *("heslo", "lösenord", "adgangskode", "salasana", "jelszó", "kata sandi", "mật khẩu"),
)

_Name = Literal["password", "key", "vague"]

_CUES = (*PASSWORD_CUES, "key", "token", "secret", "credential", "auth", "psk")
_NAME = (
    rf"(?i)(?P<word>{PASSWORD}|pass|pwd?|psk|key|token|secret|credentials?|auth)"
    r"(?:[_-]?(?:base|value|data|string|prod|dev|live|test|\d))?(?![^\W_])"
)
_SECRET_KINDS = (
    r"(?:api|access|secret|private|auth|licen[cs]e|encryption|signing|account|master|client|jwt"
    r"|app|bot|webhook|refresh|bearer|admin|session|consumer|subscription)[ _.-]?$"
)
_OPEN_KINDS = (
    r"(?:public|pub|publishable|primary|foreign|sort|partition|cache|idempotency|host|object|row"
    r"|site|page|next|continuation|s3|gpg)[ _.-]?$"
)
_MAKES_PASS_A_PASSWORD = (
    r"(?i)(?:_|--|db|require|\b(?:user(?:name)?|login)\b.{2,22}|@[\w-]+\.[\w.]+\W{1,3})$"
)
_LONGEST_VALUE = 500
_VALUE = r"""
    (?:[bfr]?\\?(?P<quote>["'`“‘]))?
    (?P<value>(?(quote)[^\s"'`”’\\][^\n"'`”’]{0,500}?(?=\\?["'`”’])
                     |(?:(?![;&][\w ]{1,30}=|</|\\n|,\w+[=:])[^\s"'`]){0,500}
                      [^\s"'`.,;:)\]}?。，\\<&]))
"""
_LINK = r"""(?ix)
    (?: (?P<assigned>\\?["'*`\]]{0,3}(?::\ ?\w{3,9}(?=\ =))?[ \t]{0,20}(?:=>|:=|->|[:=：])
            \*{0,2}[ \t]{0,20}(?!=)
          | ["']?\s{1,40}value[:=]\ ? | >(?=[^<\n]{1,500}</))
      | (?P<said>(?:\ (?:for|to|on|of|at|d[aeiou]|de[lrs]|para|pour|fürs?|vo[mn]|zu[mr]?)
                (?:\ [\w.@'’/-]{1,40}){1,5}?)?
            (?:\ (?:is|was|to|ist|lautet|est|es|[éè]|will\ be)|['’]s|(?=:))
            (?:\ (?:now|still|just|actually|set\ to|changed\ to|jetzt|ahora))?:?\s{1,12})
      | (?P<beside>["'],\ ?(?=["'])|\((?=["'])|(?:\ [-–—])?[ \t]{1,20}))
"""
_DESCRIPTIONS = frozenset(
    """again alone bitwarden blank bool boolean broken bytes correct down easy empty enough false
    fine forgotten gone good hard here hidden incorrect insecure invalid keepass known lengthy login
    long lost mine none nothing null okay open plaintext private random ready reset right safe same
    secret secure short simple stale stolen string strong text that them there this true unique
    unknown unsafe unset valid varchar weak what work wrong
    """.split()  # noqa: SIM905
)
_NAMESPACED = r"[a-z_-]{2,20}[:/]"
"""The key of a cache or a bucket, such as `session:…` or `uploads/…`."""
_DESCRIBES = r"(?:ed|ing|ble|ly|ive|ous|ful|less|ent|ary|al|ory|ic|Str)$"
_SMALL_WORD = r"(?i)\b(?:\w\w|the|and|your|for|not|must|new|please|too|enter|\w+ed)\b"


def beside_names(text: str) -> Iterator[Found]:
    lowered = for_cues(text)
    if not any(cue in lowered for cue in _CUES):
        return
    read_to = 0
    for word in re.finditer(_NAME, text):
        if word.start() < read_to:
            continue
        before = text[max(0, word.start() - 24) : word.start()]
        name = _kind_of_name(before, word["word"])
        given = name and re.compile(_LINK + _VALUE).match(text, word.end())
        if given and len(given["value"]) > _LONGEST_VALUE:
            # Judging each name inside an endless value again would take minutes.
            read_to = given.end()
        if name and given and _is_secret(name, before + word[0], given):
            yield "password" if name == "password" else "key or token", given.span("value")


def _kind_of_name(before: str, word: str) -> _Name | None:
    """The kind of secret that a word names. None for "bypass", say, or for a public key."""
    lowered = word.lower()
    if re.fullmatch(f"(?i){PASSWORD}|pwd|psk", word):
        return "password"
    if lowered in ("pass", "pw"):
        if re.search(_MAKES_PASS_A_PASSWORD, before):
            return "vague" if before.lower().endswith("proxy_") else "password"
    elif re.search(_OPEN_KINDS, before.lower()):
        return None
    elif re.search(_SECRET_KINDS, before.lower()) or (word == "SECRET" and before[-1:] == "_"):
        return "key"
    return None if before[-1:].isalpha() and word.islower() else "vague"


def _is_secret(name: _Name, label: str, given: re.Match[str]) -> bool:
    value = given["value"]
    if is_stand_in(value) or (not given["quote"] and is_code(value)):
        return False
    if given["assigned"] == ":" and value[0] == "?" and label[-1].isupper():
        return False  # A shell's message for a variable that is not set.
    if name == "password":
        return _is_password(label, given)
    if name == "vague" and label.lower().endswith("key") and re.match(_NAMESPACED, value):
        return False
    if is_random(value, 16 if given["beside"] else 12):
        return True
    if name == "vague":
        is_chosen = re.search(r"(?i)(?:pass|secret|wi-?fi key)$", label) and not given["beside"]
        return bool(is_chosen) and is_strong(value)
    if given["beside"] or len(value) < 8 or " " in value or _is_variable(label, given):
        return False
    return is_mixed(value) or is_random(value, 8) or _is_setting(label, given)


def _is_password(label: str, given: re.Match[str]) -> bool:
    value = given["value"]
    if len(value) < 4 or value.lower().strip("*!") in _DESCRIPTIONS or _is_variable(label, given):
        return False
    if value.isalpha() and re.search(f"(?i){PASSWORD}", value):
        return False
    if " " in value:
        return not given["beside"] and not re.search(f"{_SMALL_WORD}|{PASSWORD}", value)
    is_flag = bool(re.search(r"--[\w-]+$", label)) and value[0] != "-"
    is_sql = given["beside"] == " " and given["quote"] and label.endswith("PASSWORD")
    if (given["beside"] and not (is_flag or is_sql)) or "\n" in (given["said"] or ""):
        is_number_or_name = re.fullmatch(r"\d{1,5}|[a-z]+(?:[_-][a-z]+)+\d?|\w+[:=]\w*", value)
        return len(value) >= 6 and is_mixed(value) and not is_number_or_name
    if given["quote"] or is_mixed(value) or (len(value) >= 7 and oddness(value) >= 0.3):
        return True
    return is_flag or _is_setting(label, given) or _is_plain_password(label, given)


def _is_variable(label: str, given: re.Match[str]) -> bool:
    """In code, a bare name on the right of `=` or `:` refers to the secret, and is not it."""
    value = given["value"]
    is_name = re.fullmatch(r"[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+\d?|[a-z]+\d?", value)
    if given["quote"] or not given["assigned"] or not is_name or _is_setting(label, given):
        return False
    return names_a_secret(value) or ("_" in value and oddness(value) < 0.3)


def _is_setting(label: str, given: re.Match[str]) -> bool:
    """`NAME=value`, as in an environment file, where the value is never code."""
    return given["assigned"] == "=" and bool(re.search(r"[A-Z]{3}\d?$", label))


def _is_plain_password(label: str, given: re.Match[str]) -> bool:
    """Whether an ordinary word is a password: it ends the statement and does not describe one."""
    following = given.string[given.end() : given.end() + 6]
    link = given["assigned"] or given["said"]
    if re.search(_DESCRIBES, given["value"]) or not re.search(r"(?i)^=$|[:>]|\b(?:is|to)\b", link):
        return False
    if link == "=":
        return not following or following[0] in "\r\n;&"
    is_own = re.search(r"(?i)\b(?:my|our|wi-?fi)\b", label) and " is" in link
    return bool(
        re.match(r"[.!]?\r?\n|[.!]?$|[.!,] |</", following)
        or (is_own and re.match(r" (?:and|but|if|so|btw)\b", following))
    )


def in_tables(text: str) -> Iterator[Found]:
    """The cells under a heading such as "password", in Markdown, CSV or a pasted spreadsheet."""
    lowered = for_cues(text)
    if "\n" not in text or not any(cue in lowered for cue in _CUES):
        return
    columns: dict[int, _Name] = {}
    separator, width = "", 0
    for line in re.finditer(r"[^\r\n]+", text):
        if columns and line[0].count(separator) == width:
            start = line.start()
            for index, cell in enumerate(line[0].split(separator)):
                value = cell.strip(" `\"'")
                if index in columns and _fills(columns[index], value):
                    at = start + cell.index(value)
                    yield "password or key", (at, at + len(value))
                start += len(cell) + 1
        else:
            separator = next((mark for mark in "|\t,;" if mark in line[0]), "")
            columns = _secret_columns(line[0].split(separator)) if separator else {}
            width = line[0].count(separator)


def _secret_columns(headings: list[str]) -> dict[int, _Name]:
    columns = {}
    for index, heading in enumerate(heading.strip(" *`\"'") for heading in headings[:50]):
        word = len(heading) <= 30 and re.search(_NAME + "$", heading)
        if word and (name := _kind_of_name(heading[: word.start()], word["word"])):
            columns[index] = name
    return columns


def _fills(name: _Name, value: str) -> bool:
    if " " in value or '":' in value or is_stand_in(value) or is_code(value):
        return False
    return is_random(value) or (name == "password" and len(value) >= 6 and is_mixed(value))
