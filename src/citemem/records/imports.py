"""What an import did, and what it could not read."""

from collections.abc import Callable
from dataclasses import dataclass, field

MAX_LISTED = 1000

Progress = Callable[[str, int, int], None]
"""Takes what an import is doing, how much of it is done, and its total."""


@dataclass(frozen=True)
class Problem:
    """A record or a file that was not imported."""

    file: str
    line: int | None
    message: str

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return f"{place}: {self.message}"


@dataclass(frozen=True)
class ImportedFact:
    """`id` is None in a dry run."""

    id: int | None
    text: str
    target: str
    basis: str
    status: str
    project: str | None
    topic: str = "Notes"


@dataclass(frozen=True)
class ProfileImport:
    """What went to another profile, because the file names whose each memory is."""

    profile: str
    facts_added: int
    facts_known: int = 0
    change: str | None = None


@dataclass
class ImportReport:
    """Counts of what was added or, in a dry run, would be."""

    path: str
    dry_run: bool = False
    formats: list[str] = field(default_factory=list)
    files: int = 0
    sessions: int = 0
    turns_added: int = 0
    turns_known: int = 0
    turns_private: int = 0
    """Turns that were off the record, with their replies."""
    turns_cut_off: int = 0
    """Replies that the user stopped, which are left out."""
    summaries_added: int = 0
    facts_added: list[ImportedFact] = field(default_factory=list)
    facts_known: int = 0
    facts_verified: int = 0
    """Facts that were `reported` until this import brought the user's own words."""
    facts_ended: int = 0
    """Facts from an earlier import that their file no longer says."""
    profiles: list[ProfileImport] = field(default_factory=list)
    change: str | None = None
    """The id of the one change that holds the facts."""
    refused: list[Problem] = field(default_factory=list)
    """Entries that the gate stopped, such as a secret or something forgotten."""
    problem_count: int = 0
    problems: list[Problem] = field(default_factory=list)
    """The first thousand: a file of noise must not fill the memory with complaints."""
    skipped: list[Problem] = field(default_factory=list)
    """Files in no known format, and parts of files that are no memory. These are not faults."""

    def add_problem(self, problem: Problem) -> None:
        self.problem_count += 1
        if len(self.problems) < MAX_LISTED:
            self.problems.append(problem)
