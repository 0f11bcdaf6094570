"""What differs between systems. `make test-windows` runs these on CPython for Windows too."""

import json
import os
import shlex
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from citemem import Memory, system
from citemem.config import check_name
from citemem.errors import BusyError, InputError
from citemem.host_folders import main_file
from citemem.hosts.connect.json_text import JsonText
from citemem.hosts.connect.launch import Launch, this_launch
from citemem.hosts.connect.settings import our_hooks, set_hooks
from citemem.hosts.obstacles import obstacle
from citemem.store.filelock import file_lock, share_lock
from citemem.store.files import write_atomically

pytestmark = pytest.mark.sqlite_only
windows_only = pytest.mark.skipif(sys.platform != "win32", reason="concerns Windows alone")

WORDS = "I live in İzmir, and my cat is called 小白."
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}


def citemem(*words, **variables):
    command = [sys.executable, "-m", "citemem", *words]
    done = subprocess.run(command, input=b"", capture_output=True, env=os.environ | variables)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_many_may_share_a_folder_and_one_may_have_it_alone(tmp_path):
    before = set(tmp_path.iterdir())
    for leave in [share_lock(tmp_path, 0), share_lock(tmp_path, 0)]:
        with pytest.raises(BusyError), file_lock(tmp_path, 0):
            pass
        leave()
    with file_lock(tmp_path, 0):
        # The scan after an erasure reads every file, locked or not.
        assert not any(file.read_bytes() for file in tmp_path.iterdir() if file.is_file())
    assert set(tmp_path.iterdir()) == before


def test_a_lock_keeps_other_processes_out_and_dies_with_its_holder(tmp_path):
    code = (
        "import pathlib, sys; from citemem.store.filelock import file_lock\n"
        "with file_lock(pathlib.Path(sys.argv[1]), 0): print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", code, tmp_path / "lock"], **PIPES) as holder:
        assert holder.stdout.readline()
        with pytest.raises(BusyError), file_lock(tmp_path / "lock", 0):
            pass
        holder.kill()
    with file_lock(tmp_path / "lock", 30):
        pass


def test_a_file_is_replaced_though_someone_is_reading_it(tmp_path):
    file = tmp_path / "USER.md"
    file.write_bytes(b"old")
    closing = threading.Timer(0.2, file.open("rb").close)
    closing.start()
    write_atomically(file, b"new\n")
    closing.join()
    assert file.read_bytes() == b"new\n"


def test_a_profile_is_deleted_with_its_read_only_git_objects(home, cli):
    with Memory(home, profile="work") as memory:
        memory.remember(WORDS)
    objects = list(home.glob("profiles/work/.git/objects/??/*"))
    assert objects
    for file in objects:
        file.chmod(0o444)
    cli("profile", "delete", "work", "--yes")
    assert not (home / "profiles/work").exists()


def test_commits_ask_the_drive_to_empty_its_cache(ws):
    assert ws.db.value("PRAGMA fullfsync") == 1


def test_a_console_that_lacks_a_letter_shows_its_escape(memory):
    memory.remember(WORDS)
    assert rb"\u0130zmir" in citemem("context", PYTHONIOENCODING="cp437")


def test_a_detached_program_runs_in_the_folder_and_environment_given(tmp_path):
    command = [sys.executable, "-c", "import os; print(1); os.mkdir(os.environ['NAME'])"]
    assert system.start_detached(command, tmp_path, os.environ | {"NAME": "made"}).wait(60) == 0
    assert (tmp_path / "made").is_dir()


@pytest.mark.parametrize(
    ("host", "program", "line"),
    [
        ("codex", r"C:\py\citemem.exe", "C:/py/citemem.exe hook codex --home D:/m"),
        ("codex", r"C:\O'B $x\citemem.exe", "& 'C:/O''B $x/citemem.exe' hook codex --home D:/m"),
        ("claude-code", r"C:\a b\citemem.exe", "'C:/a b/citemem.exe' hook claude-code --home D:/m"),
    ],
)
def test_a_windows_hook_is_quoted_for_its_hosts_shell(host, program, line, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_GIT_BASH_PATH", "bash.exe")
    assert Launch([program], [], {"CITEMEM_HOME": r"D:\m"}).windows_hook_line(host) == line
    settings = JsonText("{}")
    set_hooks(settings, host, line)
    assert len(our_hooks(settings, "Stop", host)) == 1


def test_a_quoted_program_is_not_reported_as_gone(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    program = tmp_path / "O'Brien" / "citemem.exe"
    write_atomically(program, b"")
    settings = JsonText("{}")
    set_hooks(settings, "cursor", Launch([str(program)], [], {}).windows_hook_line("cursor"))
    write_atomically(main_file("cursor"), settings.text.encode())
    assert obstacle("cursor", tmp_path) is None
    program.unlink()
    assert "is gone" in obstacle("cursor", tmp_path)


def test_a_hook_uses_the_home_that_its_line_names(memory):
    memory.remember(WORDS)
    line = this_launch(None, None).windows_hook_line("codex")
    event = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": os.getcwd()}
    done = subprocess.run(
        shlex.split(line.removeprefix("& ")),
        input=json.dumps(event).encode("utf-8-sig"),
        capture_output=True,
        env=os.environ | {"CITEMEM_HOME": os.path.abspath("elsewhere")},
    )
    assert WORDS in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


@windows_only
def test_words_go_in_unexpanded_and_come_down_a_pipe_as_utf8():
    words = "My prompt shows %USERNAME% and $PATH in İzmir."
    citemem("remember", words)
    assert words.encode() in citemem("context")


@windows_only
def test_no_name_is_taken_for_a_device_or_a_drive(home):
    with Memory(home, profile="con") as memory:
        memory.remember(WORDS)
        assert WORDS in memory.path("USER.md").read_text("utf-8")
        for name in ("C:/Windows/win.ini", "nul", ".. /USER.md"):
            with pytest.raises(InputError):
                memory.path(name)
    with pytest.raises(InputError, match="for a device"):
        check_name("persona", "aux")


@windows_only
def test_a_program_in_the_current_folder_is_not_run():
    Path("claude.cmd").write_bytes(b"")
    assert system.find_program("claude") != os.path.abspath("claude.cmd")
    assert os.path.isabs(system.find_program("cmd"))
