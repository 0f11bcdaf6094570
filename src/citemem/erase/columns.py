"""Every table that erasure must cover. Each one's owner declares what its text columns hold."""

from citemem.erase.matching import Matcher
from citemem.learn.runs import BATCHES, RUNS, VERDICTS
from citemem.ledger.blocks import BLOCKS
from citemem.ledger.evidence import EVIDENCE
from citemem.ledger.facts import FACTS
from citemem.ledger.ops import OPS, TEXTS
from citemem.ledger.tombstones import TOMBSTONES
from citemem.models.usage import MODEL_USAGE
from citemem.recall.entries import ENTRIES, SPEAKERS
from citemem.store.database import MARKS, Database
from citemem.store.log import CHANGES
from citemem.store.metadata import METADATA
from citemem.store.personas import PERSONAS
from citemem.store.profiles import PROFILES
from citemem.store.projects import PROJECT_ALIASES
from citemem.store.synced import SYNC_FILES, SYNCED
from citemem.transcript.erased import ERASED
from citemem.transcript.live import HOST_SESSIONS
from citemem.transcript.sessions import SESSIONS
from citemem.transcript.summaries import SUMMARIES
from citemem.transcript.turn_rows import TURNS

TABLES = (
    *(PROFILES, MARKS, PERSONAS, PROJECT_ALIASES, CHANGES, MODEL_USAGE, SYNCED, SYNC_FILES),
    *(SESSIONS, HOST_SESSIONS, TURNS, SUMMARIES, ERASED, METADATA),
    *(OPS, TEXTS, EVIDENCE, FACTS, TOMBSTONES, BLOCKS),
    *(ENTRIES, SPEAKERS, RUNS, BATCHES, VERDICTS),
)

# What goes from these depends on who said it and which facts rest on it, so `targets` decides.
_JUDGED_IN_CONTEXT = {("turns", "text"), ("summaries", "text"), ("texts", "body")}


def blank_declared(db: Database, matcher: Matcher) -> None:
    """Blank the erased words in every other column that is declared as text."""
    for table in TABLES:
        for column in table.text:
            if (table.name, column) not in _JUDGED_IN_CONTEXT:
                table.rewrite(db, column, matcher.blanked)
