"""What a chat needs of memory beyond recording: its model, its recall and its summaries."""

from citemem.actions.refresh import refresh
from citemem.config import Config
from citemem.errors import InputError
from citemem.models.endpoint import find_endpoint
from citemem.recall.context import assemble
from citemem.store.workspace import Workspace
from citemem.transcript.sessions import session_ids
from citemem.transcript.summaries import latest_summaries

_MOST_SUMMARIES = 20


def chat_model(config: Config) -> str:
    """Return the name of the model to chat with, once it is known to be usable."""
    name = config.model_for("chat")
    if name is None:
        raise InputError(
            "Chat needs a language model. Choose one, such as with "
            "`citemem config set model ollama:llama3.2`, or set CITEMEM_MODEL to openai:NAME, "
            "anthropic:NAME or openrouter:NAME, with that provider's key in its variable."
        )
    find_endpoint(name, config["base_url"])
    return name


def recall_for(ws: Workspace, message: str, session: str) -> tuple[str, str]:
    """Return standing memory, for the instructions, and what bears on the message."""
    refresh(ws)
    return assemble(ws, None).text, assemble(ws, message, session=session, standing=False).text


def summaries_up_to(ws: Workspace, session: str, last_turn: int) -> list[str]:
    return [
        summary.text
        for session_id in session_ids(ws.db, session)
        for summary in latest_summaries(ws.db, _MOST_SUMMARIES, session_id)
        if (summary.last_turn or 0) <= last_turn
    ]
