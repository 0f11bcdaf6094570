"""A language model that is reached through an installed coding agent, on its user's own plan."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from citemem import system
from citemem.errors import BusyError, InputError, ModelError
from citemem.models.host_programs import PROGRAMS
from citemem.models.language import Answer, LanguageModel, UnusableReply, believed
from citemem.store.filelock import file_lock
from citemem.store.workspace import Workspace
from citemem.text.words import count_tokens, storable

# Not passed on: our own settings and key, the marks of the conversation whose hook started this
# run, and API keys that the program would bill in place of the plan without asking.
_WITHHELD = re.compile(
    r"CITEMEM_.*|CLAUDECODE|CLAUDE_CODE_(?:ENTRYPOINT|SESSION_ID|SSE_PORT)|GEMINI_CLI_IDE_.*"
    r"|ANTHROPIC_API_KEY|CODEX_API_KEY"
)
_TOO_LONG = re.compile(r"(?i)prompt is too long|context[ _](?:length|window)[ _]exceeded")


class HostModel(LanguageModel):
    def __init__(self, ws: Workspace, source: str, host: str, model: str) -> None:
        super().__init__(ws, source, f"{host}:{model}" if model else host)
        self._program = PROGRAMS[host]
        self._choice = [f"--model={model}"] if model else []

    def ask(
        self,
        instructions: str,
        prompt: str,
        *,
        schema: dict[str, Any] | None = None,
        max_tokens: int = 1024,
    ) -> Answer:
        """The program sets its own limit on a reply, so `max_tokens` is not used."""
        if schema:
            instructions += f"\n\nReply only with JSON of this schema:\n{json.dumps(schema)}"
        estimate = count_tokens(instructions) + count_tokens(prompt)
        self.admit(estimate)
        # Turns are lines of JSON, in which a character's escape means the same.
        escapes = {mark: f"\\u{ord(mark):04x}" for mark in self._program.marks}
        status, printed = self._run(instructions, prompt.translate(str.maketrans(escapes)))
        try:
            output = self._program.read(printed)
            text = storable(output.text.strip())
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._failure(status, printed) from None
        for mark, escape in escapes.items():
            text = re.sub(rf"\\?{re.escape(escape)}", mark, text)
        answer = Answer(
            text,
            believed(output.input_tokens, estimate),
            believed(output.output_tokens, count_tokens(text)),
        )
        self._count(answer, None)
        if status:
            raise self._failure(status, "")
        if not text:
            raise UnusableReply(f"{self.name} sent an empty reply. Try again.")
        return answer

    def _failure(self, status: int, printed: str) -> ModelError:
        """The program's own message is left out, because it can hold the prompt."""
        if _TOO_LONG.search(printed):
            return UnusableReply(f"The text is too long for {self.name}. Lower dream.batch_tokens.")
        return ModelError(
            f"{self.name} gave no answer (exit status {status}). Run `{self._program.command}` to "
            "see that it is signed in, up to date, and within its plan's limits."
        )

    def _run(self, instructions: str, prompt: str) -> tuple[int, str]:
        program = self._program
        if (path := system.find_program(program.command)) is None:
            raise ModelError(
                f"The model is {self.name}, but `{program.command}` is not on PATH. "
                "Install it, or choose another model."
            )
        env = {name: value for name, value in os.environ.items() if not _WITHHELD.fullmatch(name)}
        try:
            with self._empty_folder() as folder:
                file = folder / "instructions.md"
                file.write_text(instructions, "utf-8")
                call = program.call(folder, file)
                env |= call.env | {"CITEMEM_TEMPORARY": "1", "PWD": str(folder)}
                command = [os.path.abspath(path), *call.arguments, *self._choice]
                return self._communicate(command, folder, env, prompt)
        except (BusyError, InputError, OSError) as error:
            raise ModelError(f"Cannot run {self.name}: {error}") from None

    @contextmanager
    def _empty_folder(self) -> Iterator[Path]:
        """Lend a folder to one call at a time.

        It is always the same one, because the programs list each folder that they have run in.
        """
        folder = self._ws.home / "host-model"

        def clear() -> None:
            self._program.remove_history(folder)
            shutil.rmtree(folder, ignore_errors=True)

        self._ws.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with file_lock(folder.with_suffix(".lock"), self._ws.config["limits.timeout_seconds"]):
            clear()
            folder.mkdir(mode=0o700)
            try:
                yield folder
            finally:
                clear()

    def _communicate(
        self, command: list[str], folder: Path, env: dict[str, str], prompt: str
    ) -> tuple[int, str]:
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        timeout = self._ws.config["limits.timeout_seconds"]
        with subprocess.Popen(
            command, cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=nowhere
        ) as process:
            try:
                printed, _ = process.communicate(prompt.encode(), timeout)
            except subprocess.TimeoutExpired:
                raise ModelError(
                    f"{self.name} timed out. See that `{self._program.command}` is signed in, "
                    "or raise limits.timeout_seconds."
                ) from None
            finally:
                system.stop(process)
        return process.returncode, printed.decode(errors="replace")
