"""Settings: a flag, then a `CITEMEM_*` variable, then `config.toml`, then the default."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from citemem import system
from citemem.errors import InputError
from citemem.quick_typing import Any, NamedTuple
from citemem.text.decoding import decode

Folder = str | os.PathLike[str]


class Setting(NamedTuple):
    """The default's type is the setting's type."""

    default: Any
    help: str
    choices: tuple[str, ...] = ()
    least: float = 0


SETTINGS = {
    "profile": Setting("default", "The profile that commands use."),
    "persona": Setting("", "The persona that commands use."),
    "model": Setting("", "The language model, as PROVIDER:NAME. Empty means none."),
    "base_url": Setting("", "The model's address, if not the provider's own."),
    "database_url": Setting("", "A PostgreSQL address. Empty means SQLite."),
    "key_file": Setting("", "The file with an encrypted profile's key."),
    "memory.enabled": Setting(True, "Whether agents record and recall."),
    "memory.exclude": Setting([], "Folders in which agents neither record nor recall."),
    "gateway.owners": Setting([], "The senders on a chat gateway who are you."),
    "dream.enabled": Setting(True, "Whether Dream runs. Turns wait while it is off."),
    "dream.background": Setting(True, "Whether agents start Dream and compaction when due."),
    "dream.model": Setting("", "Dream's own model. `none` picks the user's own sentences."),
    "dream.judge": Setting(False, "Also ask the model whether the words support each claim."),
    "dream.auto_apply": Setting(False, "Approve Dream's notes without review."),
    "dream.review_all": Setting(False, "Hold everything Dream or an agent writes for review."),
    "dream.mood": Setting(False, "Let Dream propose a mood for the persona."),
    "dream.schedule": Setting("hours", "When Dream is due.", ("hours", "turns", "session_end")),
    "dream.hours": Setting(2.0, "Hours between runs; at a session's end, the least."),
    "dream.turns": Setting(20, "Waiting turns that make a run due, by `turns`.", least=1),
    "dream.sessions": Setting(1, "Least sessions waiting, by `session_end`.", least=1),
    "dream.archive_days": Setting(30, "Days before an unreviewed proposal is archived.", least=1),
    "dream.batch_tokens": Setting(3000, "Tokens of turns that one model call reads.", least=100),
    "compaction.model": Setting("", "Compaction's own model. `none` picks sentences."),
    "compaction.idle": Setting(True, "Whether idle sessions are compacted."),
    "compaction.idle_minutes": Setting(15.0, "Minutes after which a session is idle."),
    "compaction.tokens": Setting(12000, "Size past which a session is compacted.", least=1),
    "chat.model": Setting("", "The chat's own model."),
    "limits.run_calls": Setting(50, "Most model calls in one run.", least=1),
    "limits.run_tokens": Setting(250000, "Most model tokens in one run.", least=1),
    "limits.daily_tokens": Setting(0, "Most model tokens in a UTC day. 0 means no cap."),
    "limits.daily_dollars": Setting(0.0, "Most US dollars in a UTC day. 0 means no cap."),
    "limits.timeout_seconds": Setting(300.0, "How long to wait for a model.", least=0.1),
    "limits.retries": Setting(3, "Retries after a rate limit."),
    "rules.never_store": Setting([], "Subjects never to store.", ("health", "money", "people")),
    "rules.patterns": Setting([], "Regular expressions for text never to store."),
    "embedding.model": Setting("default", "`default`, `none`, an ONNX model, or openai:NAME."),
    "embedding.base_url": Setting("", "The address of an `openai:` embedding model."),
    "server.rate_limit": Setting(6000, "Requests a minute for a new token. 0 means no limit."),
}

_SWITCH = {"1": True, "true": True, "on": True, "yes": True}
_SWITCH |= {"0": False, "false": False, "off": False, "no": False}


def find_home(home: Folder | None = None) -> Path:
    return Path(home or os.environ.get("CITEMEM_HOME") or "~/.citemem").expanduser().absolute()


def is_simple_name(name: str) -> bool:
    """Whether a name is safe as a folder's."""
    return re.fullmatch(r"\w(?:[\w.@-]{0,62}\w)?", name) is not None


def check_name(what: str, name: str) -> str:
    """A profile's name may be any user id. Any other name is also a folder's, so never a path."""
    if what == "profile":
        return _check_user_id(name)
    if not isinstance(name, str) or not is_simple_name(name):
        raise InputError(
            f"{name!r} cannot name a {what}. Use up to 64 letters and digits, "
            "with - _ . or @ between them."
        )
    if system.is_reserved(name):
        raise InputError(f"Windows keeps {name!r} for a device. Give the {what} another name.")
    return name


def _check_user_id(name: str) -> str:
    """A leading dot is kept for the store's own rows, and `*` for a token that covers all."""
    usable = isinstance(name, str) and 0 < len(name) <= 255 and name.isprintable()
    if not usable or name != name.strip() or name.startswith(".") or name == "*":
        raise InputError(
            f"{name!r:.80} cannot name a profile. Give text of 1 to 255 printable characters, "
            "other than *, with no dot at its start and no space at either end."
        )
    return name


def variable_for(key: str) -> str:
    if key == "memory.enabled":
        return "CITEMEM_MEMORY"
    return "CITEMEM_" + key.upper().replace(".", "_")


def setting_for(key: str, where: str = "") -> Setting:
    if key not in SETTINGS:
        import difflib

        close = difflib.get_close_matches(key, SETTINGS, n=1)
        remedy = f"Did you mean {close[0]}?" if close else "`citemem config` lists them."
        raise InputError(f"There is no setting {key!r}{where and ' in ' + where}. {remedy}")
    return SETTINGS[key]


def convert(key: str, value: Any, where: str) -> Any:
    """Check a value from a file, or read one typed as text."""
    setting = setting_for(key, where)
    try:
        value = _as_type_of(setting, value)
        for item in value if isinstance(value, list) else [value]:
            if setting.choices and item not in setting.choices:
                raise ValueError(item)
            if key == "rules.patterns":
                re.compile(item)
    except (ValueError, KeyError, TypeError, OverflowError, re.error):
        raise InputError(
            f"{key} cannot be {value!r} ({where}). Give {_expected(key, setting)}."
        ) from None
    return value


def _as_type_of(setting: Setting, value: Any) -> Any:
    kind = type(setting.default)
    if kind is bool:
        return _SWITCH[str(value).strip().lower()]
    if kind in (int, float):
        number = kind(str(value))
        if not setting.least <= number < 1e12:
            raise ValueError(value)
        return number
    if kind is list and isinstance(value, str):
        value = _typed_list(value, by_commas=bool(setting.choices))
    items = value if isinstance(value, list) else [value]
    if not isinstance(value, kind) or not all(isinstance(item, str) for item in items):
        raise TypeError(value)
    folded = [item.strip().lower() if setting.choices else item for item in items]
    return folded if kind is list else folded[0]


def _typed_list(text: str, *, by_commas: bool) -> Any:
    if re.match(r'\s*\[\s*["\]]', text):
        import json

        return json.loads(text)
    return [item for item in (text.split(",") if by_commas else [text]) if item.strip()]


def _expected(key: str, setting: Setting) -> str:
    if setting.choices:
        return "one of " + ", ".join(setting.choices)
    if key == "rules.patterns":
        return "valid regular expressions"
    return {
        bool: "true or false",
        int: f"a whole number, {setting.least} or more",
        float: f"a number, {setting.least} or more",
        list: 'a list, such as ["a", "b"]',
        str: "text in quotes",
    }[type(setting.default)]


class Config:
    """The settings in force. `[profiles.NAME]` in the file overrides the rest of the file."""

    def __init__(
        self, home: Path, profile: str | None = None, flags: Mapping[str, Any] | None = None
    ) -> None:
        self.file = home / "config.toml"
        self.flags = {key: value for key, value in (flags or {}).items() if value is not None}
        table = read_toml(self.file)
        profiles = table.pop("profiles", {})
        self.shared = _flatten(table, str(self.file))
        self.own: dict[str, Any] = {}
        self.profile: str = self["profile"] if profile is None else profile
        own = profiles.get(self.profile, {}) if isinstance(profiles, dict) else None
        if not isinstance(own, dict):
            raise InputError(f"{self.file}: write a profile's settings under [profiles.NAME].")
        self.own = _flatten(own, str(self.file))

    def __getitem__(self, key: str) -> Any:
        return self.lookup(key)[0]

    def lookup(self, key: str) -> tuple[Any, str]:
        """A setting's value, and where it comes from."""
        default = setting_for(key).default
        if key in self.flags:
            return self.flags[key], "flag"
        variable = variable_for(key)
        if typed := os.environ.get(variable):
            return convert(key, typed, variable), variable
        if key in self.own:
            return self.own[key], "profile"
        if key in self.shared:
            return self.shared[key], "config.toml"
        return default, "default"

    def model_for(self, source: str) -> str | None:
        """The model that `dream`, `compaction` or `chat` uses, if any."""
        name: str = (self[f"{source}.model"] or self["model"]).strip()
        return None if name.lower() in ("", "none") else name


def read_config_text(file: Path) -> str:
    try:
        return decode(file.read_bytes(), str(file))[0]
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from None


def read_toml(file: Path) -> dict[str, Any]:
    text = read_config_text(file)
    if not text:
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{file} is not valid TOML: {error}. Correct that line.") from None


def _flatten(table: Mapping[str, Any], where: str, prefix: str = "") -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in table.items():
        key = prefix + name.lower().replace("-", "_")
        if isinstance(value, dict):
            found |= _flatten(value, where, key + ".")
        else:
            found[key] = convert(key, value, where)
    return found
