"""Which model a setting names, where it is, and the key that goes with it."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from citemem.errors import InputError

_ADDRESSES = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "openrouter": "https://openrouter.ai/api/v1",
    "ollama": "http://localhost:11434/v1",
}
_OWN_KEYS = {
    "openai": re.compile(r"sk-(?:proj|svcacct|admin)-|sk-.*T3BlbkFJ"),
    "anthropic": re.compile(r"sk-ant-"),
    "openrouter": re.compile(r"sk-or-"),
}
_HOST_PROGRAMS = ("claude-code", "codex", "gemini")
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Endpoint:
    """`foreign`: the address is another machine's, and was not given along with the key."""

    provider: str
    model: str
    url: str = field(repr=False)
    foreign: bool = False

    @property
    def hosted(self) -> bool:
        """Whether this is the provider's own service, whose prices and habits are known."""
        return self.provider != "ollama" and self.url == _ADDRESSES[self.provider]

    @property
    def key_variable(self) -> str:
        return f"{self.provider.upper()}_API_KEY"

    @property
    def withholds_key(self) -> bool:
        """Whether to keep a provider's key from this address.

        The key may have been set for other programs.
        """
        shape = _OWN_KEYS.get(self.provider)
        return bool(self.foreign and shape and shape.match(self._given_key))

    @property
    def key(self) -> str:
        return "" if self.withholds_key else self._given_key

    @property
    def _given_key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()

    def __str__(self) -> str:
        """The endpoint for messages, without the parts that can hold a credential."""
        return f"{self.provider}:{self.model} at {urlsplit(self.url).netloc.rpartition('@')[2]}"


def find_host_program(name: str) -> tuple[str, str] | None:
    """Return the coding agent that a setting names, and the model that it is to use, if any."""
    host, _, model = (part.strip() for part in name.partition(":"))
    return (host.lower(), model) if host.lower() in _HOST_PROGRAMS else None


def find_endpoint(name: str, base_url: str) -> Endpoint:
    if find_host_program(name):
        raise InputError(
            f"{name!r} can run Dream and compaction, but not chat. "
            "Set chat.model to a provider's model, such as ollama:llama3.2."
        )
    provider, _, model = (part.strip() for part in name.partition(":"))
    provider = provider.lower()
    if provider not in _ADDRESSES or not model:
        raise InputError(
            f"{name!r} does not name a model. Write PROVIDER:NAME, with one of "
            f"{', '.join(_ADDRESSES)}. For any other server use openai:NAME and set base_url. "
            f"To use a coding agent's own plan, write one of {', '.join(_HOST_PROGRAMS)}."
        )
    paired = os.environ.get(f"{provider.upper()}_BASE_URL", "").strip()
    given = base_url.strip() or paired
    url = _address(provider, given) if given else _ADDRESSES[provider]
    trusted = (*_THIS_MACHINE, urlsplit(_ADDRESSES[provider]).hostname)
    return Endpoint(provider, model, url, given != paired and urlsplit(url).hostname not in trusted)


def _address(provider: str, given: str) -> str:
    try:
        parts = urlsplit(given)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not given.isprintable():
        raise InputError(
            "The model's address is not a web address. "
            "Set base_url (CITEMEM_BASE_URL) to one such as http://localhost:11434/v1."
        )
    # People give the address with and without the part that the client adds itself.
    url = given.rstrip("/")
    if provider == "anthropic":
        return url.removesuffix("/messages").removesuffix("/v1")
    url = url.removesuffix("/chat/completions")
    return f"{url}/v1" if provider == "ollama" and not parts.path.strip("/") else url
