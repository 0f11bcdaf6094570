"""The user's own guidance to Dream's model: the profile's prompts/dream.md."""

from pathlib import Path

from citemem.errors import InputError, LimitError, RefusedError
from citemem.learn.prompting import prompt_file
from citemem.store.connect import is_shared
from citemem.store.files import write_atomically
from citemem.store.workspace import Workspace
from citemem.text.decoding import decode
from citemem.text.secrets import find_secret, redact
from citemem.text.words import normalise, storable

MAX_GUIDANCE_CHARS = 20_000
_RULES_HEADING = "## My rules"


def guidance_path(ws: Workspace) -> Path | None:
    """None where the guidance is kept in the database."""
    if not ws.files or is_shared(ws.config):
        return None
    return ws.folder / "prompts" / "dream.md"


def guidance(ws: Workspace) -> str:
    """The guidance in force."""
    return redact(own_guidance(ws)) or prompt_file("dream")


def own_guidance(ws: Workspace) -> str:
    """What the user saved; empty if the defaults hold."""
    path = guidance_path(ws)
    if path is None:
        return ws.db.mark("guidance") or ""
    try:
        with path.open("rb") as stream:
            data = stream.read(8 * MAX_GUIDANCE_CHARS)
            if stream.read(1):
                raise _too_long(str(path))
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Make it a readable file, or remove it."
        ) from None
    return _tidy(decode(data, str(path))[0], str(path))


def init_guidance(ws: Workspace) -> Path | None:
    """Save the defaults to be edited, unless the user has guidance already. Gives the file."""
    with ws.lock():
        if not own_guidance(ws):
            _store(ws, prompt_file("dream"))
    return guidance_path(ws)


def save_guidance(ws: Workspace, text: str) -> None:
    """Empty text brings the defaults back."""
    text = _tidy(text, "The guidance")
    _refuse_secret(text)
    with ws.lock():
        _store(ws, text)


def add_rule(ws: Workspace, rule: str) -> None:
    """Add one line to the guidance in force, unless it is there."""
    line = " ".join(_tidy(rule, "The rule").split())
    if not line:
        raise InputError("The rule is empty. Say what Dream should keep or leave out.")
    _refuse_secret(line)
    with ws.lock():
        text = own_guidance(ws) or prompt_file("dream")
        lines = text.splitlines()
        if normalise(f"- {line}") in map(normalise, lines):
            return
        headings = [each for each in lines if each.startswith("#")]
        opening = "" if headings[-1:] == [_RULES_HEADING] else f"\n{_RULES_HEADING}\n\n"
        _store(ws, _tidy(f"{text}{opening}- {line}", "The guidance"))


def _store(ws: Workspace, text: str) -> None:
    if path := guidance_path(ws):
        write_atomically(path, text.encode())
    else:
        with ws.db.transaction():
            ws.db.set_mark("guidance", text or None)


def _tidy(text: str, name: str) -> str:
    text = storable("\n".join(text.splitlines())).strip()
    if len(text) > MAX_GUIDANCE_CHARS:
        raise _too_long(name)
    return text and text + "\n"


def _too_long(name: str) -> LimitError:
    return LimitError(
        f"{name} is over the limit of {MAX_GUIDANCE_CHARS:,} characters. "
        "Shorten it: it goes into every call that Dream makes."
    )


def _refuse_secret(text: str) -> None:
    if kind := find_secret(text):
        raise RefusedError(f"The guidance holds a secret ({kind}). Take it out and save again.")
