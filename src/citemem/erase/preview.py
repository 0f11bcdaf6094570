"""The preview of an erasure."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from citemem.documents import damaged
from citemem.documents.sync import sync
from citemem.erase.doubts import find_doubts, read_key
from citemem.erase.files import files_of, in_mirror, is_ours
from citemem.erase.matching import Matcher
from citemem.erase.scan import Needles, in_file
from citemem.erase.targets import Request, Targets, find_targets
from citemem.errors import InputError, LimitError, NotFoundError
from citemem.ledger.facts import current_number, fact_from, fact_row
from citemem.records import MAX_FACT_CHARS
from citemem.records.erasure import Passage, Preview
from citemem.store.archives import archive_names, open_archive
from citemem.store.workspace import Workspace
from citemem.text.words import storable
from citemem.transcript import spool
from citemem.transcript.sessions import require_session
from citemem.transcript.turns import turns_by_id

_MARGIN, _LONGEST = 40, 300


@dataclass(frozen=True)
class ErasePlan:
    preview: Preview
    targets: Targets = field(repr=False)


def plan(
    ws: Workspace,
    *,
    fact: int | None = None,
    session: str | None = None,
    matching: str | None = None,
    also: Sequence[str] = (),
) -> ErasePlan:
    """What erasing a fact, a session or a piece of text would touch, in every project.

    `also` holds the keys of doubtful matches that are to go too.
    """
    if isinstance(also, str) or not isinstance(also, Sequence):
        raise InputError("`also` is a list of keys from a preview, such as ['f12', 't34:0-56'].")
    picks = [read_key(ws.db, key) for key in also]
    request = _checked(Request(fact, session, matching, picks=picks))
    spool.drain(ws, repair=True)
    sync(ws)
    if fact is not None:
        wordings = _archived_wordings(ws, fact)
        request = request._replace(fact=current_number(ws.db, fact), wordings=wordings)
    found = find_targets(ws.db, request)
    archives = [name for name in archive_names(ws) if _archive_holds(ws, name, found)]
    if session is not None and not archives:
        require_session(ws.db, session)
    files = (*_files(ws, found.matcher), *_put_aside(ws, found))
    preview = Preview(
        facts=tuple(map(fact_from, found.facts)),
        altered=tuple(fact_from(fact_row(ws.db, number)) for number in found.altered),
        turns=_passages(ws, found),
        summaries=len(found.summaries),
        metadata=tuple(sorted({key for _, key in found.metadata})),
        files=files,
        archives=tuple(archives),
        is_empty=not (found or files or archives),
        **find_doubts(ws, found)._asdict(),
    )
    return ErasePlan(preview, found)


def _checked(request: Request) -> Request:
    asked = sum(part is not None for part in request[:3])
    if asked > 1 or not (asked or request.picks):
        raise InputError("Say what to erase: one of a fact's number, a session, or matching text.")
    text = request.matching
    if text is None:
        return request
    if not isinstance(text, str) or sum(character.isalnum() for character in text) < 2:
        raise InputError("That would match too much. Give at least two letters or digits.")
    if len(text) > MAX_FACT_CHARS:
        raise LimitError(f"The text is over {MAX_FACT_CHARS:,} characters. Give a piece of it.")
    return request._replace(matching=storable(text))


def _archived_wordings(ws: Workspace, fact: int) -> list[str]:
    """The wordings of a fact that the profile lacks, if one of its archives has that number."""
    try:
        fact_row(ws.db, fact)
    except NotFoundError:
        for name in archive_names(ws):
            with open_archive(ws, name) as archive:
                if wordings := find_targets(archive.db, Request(fact)).wordings:
                    return wordings
        raise
    return []


def for_archives(found: Targets) -> Request:
    """The request to put to archives. It names the words, as their numbers may differ there."""
    return found.request._replace(fact=None, wordings=found.wordings, picks=())


def _archive_holds(ws: Workspace, name: str, found: Targets) -> bool:
    with open_archive(ws, name) as archive:
        return bool(find_targets(archive.db, for_archives(found)))


def _passages(ws: Workspace, found: Targets) -> tuple[Passage, ...]:
    passages = []
    for number, turn in sorted(turns_by_id(ws.db, list(found.turns)).items()):
        spans = found.turns[number]
        start = max(0, spans[0][0] - _MARGIN)
        end = min(spans[-1][1] + _MARGIN, start + _LONGEST)
        within = tuple((a - start, min(b, end) - start) for a, b in spans if a < end)
        passages.append(
            Passage(number, turn.session, turn.role, turn.host, turn.text[start:end], within)
        )
    return tuple(passages)


def _put_aside(ws: Workspace, found: Targets) -> list[str]:
    goes = found and (ws.folder / damaged.FOLDER).exists()
    return [f"{damaged.FOLDER}/ (deleted whole)"] if goes else []


def _files(ws: Workspace, matcher: Matcher) -> tuple[str, ...]:
    needles = Needles(matcher.spellings)
    return tuple(
        file.relative_to(ws.folder).as_posix()
        for file in (files_of(ws) if needles.all else ())
        if is_ours(ws, file) and not in_mirror(ws, file) and in_file(file, needles)
    )
