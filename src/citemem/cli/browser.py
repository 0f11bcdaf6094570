"""A full-screen browser of the memory files, with a read-only preview."""

import io
from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Footer, OptionList, Static
from textual.widgets.option_list import Option

from citemem.actions.documents import delete_session_log, list_documents, read_document
from citemem.actions.opening import OpenProfile
from citemem.actions.sessions import sessions_by_log
from citemem.cli.output import day
from citemem.errors import CitememError
from citemem.records.documents import Document, Listing
from citemem.records.sessions import Conversation
from citemem.text.times import stamp
from citemem.text.words import printable

_PREVIEW_CHARS = 200_000


class Browser(App[None]):
    """`switch` is asked to turn memory on or off, and gives the state that results."""

    ENABLE_COMMAND_PALETTE = False
    CSS = """
    #title { background: $primary; color: $text; padding: 0 1; text-style: bold; }
    #files { width: 2fr; max-width: 44; height: 1fr; text-wrap: nowrap; text-overflow: ellipsis; }
    #pane { width: 3fr; padding: 0 1; border: round $border-blurred; }
    #pane:focus { border: round $border; }
    #note { padding: 0 1; color: $warning; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "copy", "Copy path"),
        Binding("x", "delete", "Delete log"),
        Binding("t", "toggle_memory", "Memory on/off"),
        Binding("q,escape", "quit", "Close"),
    ]

    def __init__(self, ws: OpenProfile, memory_on: bool, switch: Callable[[bool], bool]) -> None:
        super().__init__()
        self.memory_on = memory_on
        self._ws = ws
        self._switch = switch
        self._files: dict[str, Listing] = {}
        self._sessions: dict[str, Conversation] = {}
        self._chosen: Listing | None = None
        self._confirming_delete = False

    def compose(self) -> ComposeResult:
        yield Static(id="title", markup=False)
        with Horizontal():
            yield OptionList(id="files")
            with VerticalScroll(id="pane"):
                yield Static(id="preview", markup=False)
        yield Static(id="note", markup=False)
        yield Footer()

    def on_mount(self) -> None:
        self._show_title()
        self._list_files()

    def _show_title(self) -> None:
        state = "on" if self.memory_on else "off"
        self.query_one("#title", Static).update(f"citemem · {self._ws.profile} · memory is {state}")

    def _list_files(self) -> None:
        self._files = {file.path: file for file in list_documents(self._ws)}
        self._sessions = sessions_by_log(self._ws)
        options = self.query_one(OptionList)
        place = options.highlighted or 1
        options.clear_options()
        for group in ("Global", "Projects", "Sessions"):
            members = [file for file in self._files.values() if _group(file) == group]
            if group == "Sessions":
                members.reverse()
            if members:
                options.add_option(Option(Text(group, "bold"), disabled=True))
                options.add_options(Option(self._label(f), id=f.path) for f in members)
        options.highlighted = min(place, options.option_count - 1)

    def _label(self, file: Listing) -> Text:
        talk = self._sessions.get(file.path)
        if talk is None:
            return Text(f" {printable(file.path.removeprefix('projects/'))}")
        place = f"{day(talk.started)} · {talk.project or 'no project'}"
        return Text.assemble(f" {printable(talk.title)}\n", (f"   {printable(place)}", "dim"))

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self._chosen, self._confirming_delete = self._files.get(event.option.id or ""), False
        if self._chosen is None:
            return
        file, pane = self._chosen, self.query_one("#pane")
        try:
            text = _numbered(read_document(self._ws, file.path))
        except CitememError as error:
            text = str(error)
        if len(text) > _PREVIEW_CHARS:
            text = f"{text[:_PREVIEW_CHARS]}\n\n[{len(text) - _PREVIEW_CHARS:,} more characters]"
        preview = Text(printable(text) or "Nothing here yet.")
        preview.highlight_regex(r"(?m)^ *#{1,6} .*$", "bold")
        preview.highlight_regex(r"(?m)^ *#\d+ ", "cyan")
        self.query_one("#preview", Static).update(preview)
        pane.border_title = Text(printable(file.path))
        changed = f" · {stamp(file.updated)}" if file.updated else ""
        pane.border_subtitle = f"{file.tokens:,} tokens{changed}"
        pane.scroll_home(animate=False)

    def _show_note(self, note: str) -> None:
        self.query_one("#note", Static).update(printable(note))

    def action_copy(self) -> None:
        if self._chosen and self._ws.files:
            path = str(self._ws.folder / self._chosen.path)
            self.copy_to_clipboard(path)
            self._show_note(f"Copied {path}")
        else:
            self._show_note("This profile keeps no plain files. Use `citemem edit`.")

    def action_delete(self) -> None:
        file, confirming, self._confirming_delete = self._chosen, self._confirming_delete, False
        if file is None or file.kind != "session":
            self._show_note("Only a session log can be deleted here.")
        elif not confirming:
            self._confirming_delete = True
            self._show_note("Press x again to delete this log for good. Its turns stay.")
        else:
            try:
                delete_session_log(self._ws, file.path)
                self._list_files()
                self._show_note(f"Deleted {file.path}")
            except CitememError as error:
                self._show_note(str(error))

    def action_toggle_memory(self) -> None:
        wanted = not self.memory_on
        try:
            self.memory_on = self._switch(wanted)
        except CitememError as error:
            self._show_note(str(error))
            return
        self._show_title()
        overridden = self.memory_on != wanted
        self._show_note(
            "CITEMEM_MEMORY overrides the setting." if overridden else "Nothing was deleted."
        )


def _group(file: Listing) -> str:
    if file.kind == "session":
        return "Sessions"
    return "Projects" if file.path.startswith("projects/") else "Global"


def _numbered(document: Document) -> str:
    """The text with each fact's number in a margin."""
    numbers = {lines.first: f"#{lines.fact}" for lines in document.facts}
    if not numbers:
        return document.text
    width = max(map(len, numbers.values()))
    lines = enumerate(io.StringIO(document.text, newline=""), 1)
    return "".join(f"{numbers.get(place, ''):>{width}} {line}" for place, line in lines)
