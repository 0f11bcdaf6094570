"""Carrying out a command that a person typed in a coding agent. The answer is for that person."""

from citemem.actions import dream, editing, facts, history, review, work
from citemem.actions.background import start_dream
from citemem.actions.opening import OpenProfile
from citemem.actions.undo import undo
from citemem.errors import InputError, RefusedError
from citemem.hosts.commands import COMMANDS, Typed, command_name
from citemem.records import Change, Fact
from citemem.records.events import Event
from citemem.records.reasons import explain
from citemem.text.times import stamp
from citemem.text.words import printable

_MOST_SHOWN = 10
_BASES = {
    "written": "You wrote this yourself.",
    "stated": "You said this.",
    "inferred": "This is a guess. You did not say it.",
}
_NOT_YOURS = "An agent or an import reported this. No turn of yours backs it."


def answer(ws: OpenProfile, event: Event, typed: Typed) -> str:
    """Run the command, and return what happened. Raises a CitememError if it cannot be run."""
    only_reads = typed.name == "why" or typed == Typed("review", "")
    if event.scripted and not only_reads:
        raise RefusedError(
            "A program sent this prompt, so its words may not be yours, and nothing was changed. "
            f"Run `citemem {typed.name}` in a terminal."
        )
    notices: list[str] = []
    ws.notify = notices.append
    lines = getattr(_Answers(ws, event.host), typed.name)(typed.words)
    return printable("\n".join([*lines, *notices]))


class _Answers:
    """One method for each command. It takes the typed words, and returns the lines to show."""

    def __init__(self, ws: OpenProfile, host: str) -> None:
        self._ws = ws
        self._host = host

    def remember(self, words: str) -> list[str]:
        if not words:
            raise self._usage("remember")
        fact = editing.remember(self._ws, words, target=None)
        where = "this project" if fact.project else "every project"
        back = f"{self._command('forget')} {fact.id}"
        return [_line(fact), f"Remembered, for {where}. To take this back: {back}"]

    def why(self, words: str) -> list[str]:
        if not words:
            raise self._usage("why")
        story = facts.why(self._ws, editing.find_fact(self._ws, words).id)
        fact = story.fact
        lines = [_line(fact), fact.said_by or _BASES.get(fact.basis, _NOT_YOURS)]
        if finding := work.get_finding(self._ws, fact.id):
            lines[1:] = finding.told()
        for source in fact.evidence[-_MOST_SHOWN:]:
            where = ", ".join(filter(None, [stamp(source.at), source.host, source.speaker]))
            lines.append(f"  {where}: “{source.quote}”")
        lines += [f"It replaced {_line(old)}" for old in story.replaced]
        lines += [f"It was replaced by #{fact.superseded_by}."] if fact.superseded_by else []
        lines += [
            f"  {step.change.id}  {stamp(step.change.at)}  {step.what} ({step.change.actor})"
            for step in story.history[-_MOST_SHOWN:]
        ]
        if max(len(fact.evidence), len(story.history)) > _MOST_SHOWN:
            lines.append(f"`citemem why {fact.id}` shows the earlier sources and changes too.")
        return lines

    def correct(self, words: str) -> list[str]:
        parts = words.split(maxsplit=1)
        if len(parts) < 2 or not (numbers := _numbers(parts[0])):
            raise self._usage("correct")
        new = editing.correct(self._ws, numbers[0], parts[1])
        if new.id == numbers[0]:
            return [_line(new), "It was so already."]
        change = history.list_changes(self._ws, fact=numbers[0], actor="user")[-1]
        return self._changed("Corrected", [numbers[0], new.id], change)

    def forget(self, words: str) -> list[str]:
        if not words:
            raise self._usage("forget")
        numbers = _numbers(words) or [editing.find_fact(self._ws, words).id]
        return self._changed("Forgotten", numbers, editing.forget(self._ws, *numbers))

    def undo(self, words: str) -> list[str]:
        if not words:
            raise self._usage("undo")
        undone = undo(self._ws, words)
        assert undone.change
        return self._changed("Undone", list(undone.facts), undone.change)

    def review(self, words: str) -> list[str]:
        if not words:
            return self._proposals()
        verb, *rest = words.lower().split()
        numbers = _numbers(" ".join(rest))
        if verb not in ("apply", "discard") or not numbers:
            raise self._usage("review")
        if verb == "apply":
            return self._changed("Applied", numbers, review.apply(self._ws, numbers))
        return self._changed("Discarded", numbers, review.discard(self._ws, numbers))

    def _proposals(self) -> list[str]:
        waiting = review.pending(self._ws)
        if not waiting:
            return ["Nothing awaits review."]
        lines = []
        for fact in waiting[:_MOST_SHOWN]:
            lines.append(_line(fact))
            lines += [f"  “{source.quote}”" for source in fact.evidence[-1:]]
            lines.append(f"  {explain(fact.reason)}")
            lines += [f"  It would end {_line(old)}" for old in review.would_end(self._ws, fact.id)]
        if waiting[_MOST_SHOWN:]:
            lines.append(f"{len(waiting) - _MOST_SHOWN:,} more come after these.")
        command = self._command("review")
        return [*lines, f"Decide with {command} apply N, or {command} discard N."]

    def dream(self, words: str) -> list[str]:
        """Dream runs in a process of its own, since a host gives a hook only seconds."""
        ws = self._ws
        ws.refuse_if_frozen()
        if not ws.config["dream.enabled"]:
            return ["Dream is off. `citemem config set dream.enabled true` turns it on."]
        last = next(iter(dream.list_runs(ws, limit=1)), None)
        if last and last.status == "running":
            return ["Dream is running. Type this again for its result."]
        lines = []
        if last:
            lines.append(f"The last Dream, at {stamp(last.started)}, learned {len(last.learned)}.")
            lines += [*self._listed([*last.learned, *last.pending]), *filter(None, [last.error])]
        if not dream.count_waiting(ws):
            return [*lines, "There is nothing new to learn from."]
        start_dream(ws)
        return [*lines, "Dream has started on the waiting turns. Type this again for its result."]

    def _changed(self, verb: str, numbers: list[int], change: Change) -> list[str]:
        lines = self._listed(numbers)
        lines.append(f"{verb}. To take this back: {self._command('undo')} {change.id}")
        if retellings := editing.retellings_found(self._ws, change):
            lines.append(f"These facts retell it, and await {self._command('review')}:")
            lines += map(_line, retellings)
        return lines

    def _listed(self, numbers: list[int]) -> list[str]:
        lines = [_line(fact) for fact in facts.get_facts(self._ws, numbers[:_MOST_SHOWN])]
        return lines + (
            [f"and {len(numbers) - len(lines):,} more"] if numbers[len(lines) :] else []
        )

    def _command(self, name: str) -> str:
        return command_name(self._host, name)

    def _usage(self, name: str) -> InputError:
        return InputError(f"Type {self._command(name)} {COMMANDS[name].arguments}")


def _line(fact: Fact) -> str:
    return f"#{fact.id} {fact.text}" + ("" if fact.status == "active" else f" ({fact.status})")


def _numbers(words: str) -> list[int]:
    """Return the facts' numbers, or none if any word is something else."""
    digits = [word.removeprefix("#") for word in words.replace(",", " ").split()]
    are_numbers = all(word.isdecimal() and len(word) <= 18 for word in digits)
    return list(dict.fromkeys(map(int, digits))) if are_numbers else []
