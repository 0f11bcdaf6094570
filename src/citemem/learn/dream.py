"""Dream: read waiting turns in batches, and commit what the gate lets through with the progress."""

from contextlib import ExitStack, suppress
from functools import partial

from citemem.documents.sync import changing, sync
from citemem.errors import (
    BudgetError,
    BusyError,
    CitememError,
    FrozenError,
    ModelContentError,
    ModelError,
)
from citemem.gate.conflicts.known import Known
from citemem.gate.decide import Gate
from citemem.gate.quotes import overlaps
from citemem.gate.source import Source
from citemem.gate.verify import Claim, Verifier
from citemem.learn import runs
from citemem.learn.apart import has_arrivals, weigh_arrivals
from citemem.learn.model_proposer import ModelProposer
from citemem.learn.proposer import Exchange, Proposed, Proposer
from citemem.learn.schedule import next_batch
from citemem.learn.second_opinion import second_opinion
from citemem.learn.tidying import tidy
from citemem.learn.tool import regate
from citemem.learn.verbatim import VerbatimProposer
from citemem.ledger.facts import active_facts_in
from citemem.models import entailment, multilingual
from citemem.models.language import LanguageModel, open_model
from citemem.recall.language import is_multilingual, judging_by_its_languages
from citemem.records import DreamRun
from citemem.store.workspace import Workspace
from citemem.transcript import turn_rows
from citemem.transcript.spool import drain
from citemem.transcript.turn_rows import Waiting

_FAILURES_BEFORE_ASIDE = 3
_NO_JUDGE = (
    "A model that judges your words is not here, so little was learned, and the turns still "
    "wait. Run `citemem dream` once while online to download it."
)


def dream(ws: Workspace, *, wait: float = 0) -> DreamRun:
    """Run once. A model's failure is told in the result; `wait` is for another run to end."""
    ws.refuse_if_frozen()
    if not ws.config["dream.enabled"]:
        return DreamRun(None, "off", ws.clock())
    with ExitStack() as stack:
        try:
            # The lease is a lock that dies with its holder, so a killed run blocks nothing.
            stack.enter_context(ws.db.lock("dream", wait))
        except BusyError:
            return DreamRun(None, "busy", ws.clock())
        drain(ws)
        sync(ws)
        stack.enter_context(judging_by_its_languages(ws))
        regate(ws)
        tidy(ws)
        if has_arrivals(ws.db) and _has_models(ws):
            weigh_arrivals(ws)
        if not turn_rows.any_waiting(ws.db):
            return DreamRun(None, "idle", ws.clock())
        can_judge = _has_models(ws)
        return _Run(ws, open_model(ws, "dream") if can_judge else None, can_judge).finish()


def _has_models(ws: Workspace) -> bool:
    """Whether the models that judge this profile's words are here, or could be fetched."""
    if entailment.entailment_model() is None:
        return False
    return not is_multilingual(ws) or multilingual.fetch(ws.notify) is not None


class _Run:
    def __init__(self, ws: Workspace, model: LanguageModel | None, can_judge: bool) -> None:
        self._ws = ws
        self._can_judge = can_judge
        self._model = model
        self._known = Known(ws.db)
        self._failed: set[int] = set()
        self._error: str | None = None
        self._id = runs.start_run(ws, ws.config.model_for("dream") or "verbatim")

    def finish(self) -> DreamRun:
        ws, status = self._ws, "interrupted"
        budget = ws.config["dream.batch_tokens"] if self._model else None
        try:
            while runs.is_running(ws.db, self._id):
                if not (batch := next_batch(ws.db, self._failed, budget)):
                    break
                self._attempt(batch)
            status = "failed" if self._error else "done"
        except BudgetError as error:
            status, self._error = "capped", " ".join(filter(None, (str(error), self._error)))
        except (ModelError, FrozenError) as error:
            status, self._error = "failed", str(error)
        finally:
            # If the store itself has failed, the next run marks this one as interrupted.
            with suppress(CitememError):
                runs.finish_run(ws, self._id, status, self._error)
        return runs.get_run(ws.db, self._id)

    def _attempt(self, batch: list[Waiting]) -> None:
        epoch, ids = self._ws.epoch, [turn.id for turn in batch]
        try:
            proposed, claims = self._propose(ids)
        except ModelContentError as error:
            self._fail(batch, epoch, error)
            return
        with changing(self._ws, "dream", f"dream {self._id}") as draft:
            if self._stands(ids, epoch):
                gate = Gate(draft, self._known)
                verdicts = [gate.admit(claim) for claim in claims]
                seq = draft.change.seq if draft.change else None
                if not self._can_judge:
                    self._failed.update(ids)
                    self._error = _NO_JUDGE
                    return
                turn_rows.set_dream_state(self._ws.db, ids, "read")
                runs.add_batch(
                    self._ws.db, self._id, "read", ids, proposed, verdicts=verdicts, seq=seq
                )

    def _stands(self, ids: list[int], epoch: int) -> bool:
        """Whether work begun earlier may be committed. If not, its turns are read afresh."""
        db = self._ws.db
        return (
            self._ws.epoch == epoch
            and runs.is_running(db, self._id)
            and turn_rows.still_waiting(db, ids)
        )

    def _propose(self, ids: list[int]) -> tuple[Proposed, list[Claim]]:
        ws, model = self._ws, self._model
        judged = model is not None and ws.config["dream.judge"]
        verifier = Verifier(ws, partial(second_opinion, model) if model and judged else None)
        sources = list(filter(None, map(verifier.source, ids)))
        if not sources:
            return Proposed(()), []
        proposer: Proposer = ModelProposer(ws, model) if model else VerbatimProposer(verifier)
        first = sources[0].turn
        known = active_facts_in(ws.db, first.project, first.persona) if model else []
        proposed = proposer.propose([Exchange(s.turn, s.previous) for s in sources], known)
        claims = [claim for proposal in proposed.proposals for claim in verifier.verify(proposal)]
        if model:
            claims += [claim for source in sources for claim in _missed(verifier, source, claims)]
        order = {turn_id: index for index, turn_id in enumerate(ids)}
        claims.sort(key=lambda c: [(order.get(e.turn, -1), e.start) for e in c.assertion.evidence])
        return proposed, claims

    def _fail(self, batch: list[Waiting], epoch: int, error: ModelContentError) -> None:
        """Leave the turns waiting. If they have failed before, find the bad one by halving."""
        ws, ids = self._ws, [turn.id for turn in batch]
        halve = len(batch) > 1 and batch[0].failures > 0
        with ws.writing():
            if not self._stands(ids, epoch):
                return
            aside = len(batch) == 1 and batch[0].failures + 1 >= _FAILURES_BEFORE_ASIDE
            aside = aside and self._model_works()
            reply = Proposed((), getattr(error, "reply", ""))
            outcome = "aside" if aside else "failed"
            runs.add_batch(ws.db, self._id, outcome, ids, reply, error=str(error))
            if aside:
                turn_rows.set_dream_state(ws.db, ids, "aside")
            elif not halve:
                turn_rows.count_failure(ws.db, ids)
        if halve:
            self._attempt(batch[: len(batch) // 2])
            self._attempt(batch[len(batch) // 2 :])
        else:
            self._failed.update(ids)
            self._error = str(error)

    def _model_works(self) -> bool:
        """Whether the model works at all.

        If it does not, a failure says nothing about any one turn.
        """
        recent = runs.list_runs(self._ws.db, archived=True, limit=_FAILURES_BEFORE_ASIDE + 1)
        return any(run.turns and run.proposer == recent[0].proposer for run in recent)


def _missed(verifier: Verifier, source: Source, claims: list[Claim]) -> list[Claim]:
    """What the user asked to have remembered, corrected or forgotten, and the model passed over.

    What is said beside a correction is often the new value, so it counts as part of it.
    """
    corrects = any(statement.correction for statement in source.statements)
    covered = [
        (cited.start, cited.stop, claim.action)
        for claim in claims
        if claim.assertion.basis == "stated"
        for cited in claim.assertion.evidence
        if cited.turn == source.turn.id
    ]
    return [
        verifier.from_statement(source, statement)
        for statement in source.statements
        if (statement.explicit or corrects or statement.action != "assert")
        and not any(
            action == statement.action and overlaps((start, stop), (statement.start, statement.end))
            for start, stop, action in covered
        )
    ]
