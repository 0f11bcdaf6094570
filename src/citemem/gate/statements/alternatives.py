"""Words among which a person picks one: tabs or spaces, Celsius or Fahrenheit."""

from citemem.gate.statements.wording import MONTHS, WEEKDAYS, stems

_CHOICES = tuple(
    map(
        stems,
        (
            "metric imperial",
            "celsius fahrenheit kelvin",
            "kilometres kilometers miles",
            "tabs spaces",
            "dark light",
            "british american australian canadian uk",
            "brief shorter detailed long longer thorough verbose",
            "formal informal casual",
            "morning afternoon evening night",
            "window aisle",
            "tea coffee",
            "single double",
            "remote remotely office hybrid",
            "npm pnpm yarn bun",
            "pip poetry uv conda pipenv",
            "vim neovim emacs helix vscode zed sublime intellij pycharm",
            "bash zsh fish powershell",
            "windows macos mac linux ubuntu debian fedora arch",
            "iphone android pixel samsung",
            "postgres postgresql mysql sqlite mongodb mongo mariadb dynamodb",
            "aws azure gcp heroku",
            "chrome firefox safari",
            "utc gmt bst cet cest eet est edt cst mst pst pdt ist jst aest",
            "euros dollars pounds",
            "english french german spanish italian portuguese dutch polish turkish russian chinese "
            "japanese korean arabic hindi swedish",
        ),
    )
)
# A day, month or number is a rival of another only in claims about the same thing.
_SCALES = (stems(" ".join(WEEKDAYS)), stems(" ".join(MONTHS)))


def are_alternatives(
    first: frozenset[str], second: frozenset[str], shared: frozenset[str] = frozenset()
) -> bool:
    """Whether the two sets of stems hold rival values. `shared` is what their claims agree on."""
    if any(first & choice and second & choice for choice in _CHOICES):
        return True
    numbers = all(any(word[0].isdigit() for word in words) for words in (first, second))
    return bool(shared) and (numbers or any(first & one and second & one for one in _SCALES))


def choices_in(words: frozenset[str]) -> set[str]:
    """A name for each set of rivals that the stems touch."""
    return {f"choice:{min(choice)}" for choice in _CHOICES if words & choice}
