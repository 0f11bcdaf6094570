import json
import subprocess
import tomllib

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from citemem.host_folders import main_file
from citemem.hosts.catalog import HOSTS
from citemem.hosts.connect import yaml_text
from citemem.hosts.connect.json_text import JsonText

KEY = "sk-ant-api03-" + "Zq7xK2mP9vL4" * 6
THEIR_HOOK = {"matcher": "", "hooks": [{"type": "command", "command": "say done"}]}
THEIR_SERVERS = {"mcpServers": {"other": {"command": "other", "env": {"KEY": KEY}}}}
THEIRS = {
    ".claude/settings.json": json.dumps({"model": "ö", "hooks": {"Stop": [THEIR_HOOK]}}, indent=4),
    ".claude.json": json.dumps(THEIR_SERVERS),
    ".codex/hooks.json": json.dumps({"hooks": {"Stop": [THEIR_HOOK]}}, indent="\t") + "\n",
    ".codex/config.toml": '# Mine\nmodel = "x"  # fast\n\n[mcp_servers.other]\ncommand = "other"\n',
    ".gemini/settings.json": '{\n  // Mine\n  "url": "http://a/*b" // last, here\n}\n',
    ".cursor/mcp.json": json.dumps(THEIR_SERVERS, indent=2),
    ".cursor/hooks.json": json.dumps({"version": 1, "hooks": {"sessionEnd": [{"command": "x"}]}}),
    ".hermes/config.yaml": "# Mine\nmemory:\n    nudge_interval: 3  # often\nmodel: x\n",
    ".nanobot/config.json": json.dumps({"tools": {"mcp_servers": {"other": {}}}}, indent=2),
}


@pytest.fixture(autouse=True)
def no_real_nanobot(monkeypatch, user_home):
    monkeypatch.setenv("PATH", str(user_home / "env/bin"))


def lay_out(folder, newline="\n", encoding="utf-8"):
    for name, text in THEIRS.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding=encoding, newline=newline)
    return contents(folder)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("saved_as", [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
@pytest.mark.parametrize("host", HOSTS)
def test_connecting_is_repeatable_and_removing_gives_the_bytes_back(host, saved_as, cli, user_home):
    before = lay_out(user_home, *saved_as)
    shown = cli("connect", host, "--dry-run").output
    assert "citemem" in shown and KEY not in shown
    assert contents(user_home) == before

    cli("connect", host)
    connected = contents(user_home)
    assert connected != before
    assert "already connected" in cli("connect", host).output
    assert contents(user_home) == connected

    cli("connect", host, "--remove")
    assert contents(user_home) == before
    assert "not connected" in cli("connect", host, "--remove").output


@pytest.mark.parametrize("host", HOSTS)
def test_a_host_without_settings_gets_some_and_removal_alone_makes_none(host, cli, user_home):
    cli("connect", host, "--remove")
    assert contents(user_home) == {}
    assert json.loads(cli("connect", host, "--json").stdout)["files"][0]["action"] == "create"
    cli("connect", host, "--remove")
    assert not any(b"citemem" in data for data in contents(user_home).values())


@pytest.mark.parametrize(
    ("host", "name", "text"),
    [
        ("claude-code", ".claude.json", '{"a": 1,}'),
        ("claude-code", ".claude/settings.json", '{"hooks": {"Stop": "x"}}'),
        ("codex", ".codex/config.toml", "model = "),
        ("codex", ".codex/config.toml", "mcp_servers = 3"),
        ("gemini", ".gemini/settings.json", "[]"),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": []}'),
        ("hermes", ".hermes/config.yaml", "a: [b"),
        ("hermes", ".hermes/config.yaml", "memory: off"),
        ("nanobot", ".nanobot/config.json", "\udcff"),
    ],
)
def test_settings_that_cannot_be_parsed_are_left_alone(host, name, text, cli, user_home):
    lay_out(user_home)
    (user_home / name).write_text(text, errors="surrogateescape")
    before = contents(user_home)
    assert name in cli("connect", host, status=1).output
    assert contents(user_home) == before


def test_the_written_hook_works_in_a_bare_shell(cli, tmp_path, monkeypatch):
    home = tmp_path / "it's $my home"
    monkeypatch.setenv("CITEMEM_HOME", str(home))
    cli("remember", "I keep bees.", "--profile", "work")
    cli("connect", "gemini", "--profile", "work")
    hook = json.loads(main_file("gemini").read_text())["hooks"]["SessionStart"][0]["hooks"][0]
    event = b'{"hook_event_name": "SessionStart", "session_id": "s"}'
    monkeypatch.delenv("CITEMEM_HOME")
    done = subprocess.run(hook["command"], shell=True, input=event, capture_output=True)
    assert b"I keep bees." in done.stdout
    assert hook["timeout"] == 10_000


def test_connecting_again_updates_our_entries_and_keeps_the_users_additions(cli, user_home):
    cli("connect", "codex")
    config = user_home / ".codex/config.toml"
    config.write_text(config.read_text().replace("args =", "tool_timeout_sec = 5\nargs ="))
    cli("connect", "codex", "--profile", "work")
    server = tomllib.loads(config.read_text())["mcp_servers"]["citemem"]
    assert server["args"][-1] == "work" and server["tool_timeout_sec"] == 5
    (group,) = json.loads(main_file("codex").read_text())["hooks"]["Stop"]
    assert group["hooks"][0]["command"].endswith("hook codex --profile work")


def test_a_linked_file_stays_linked_and_keeps_its_mode(cli, user_home, tmp_path):
    (user_home / ".cursor").mkdir()
    real = tmp_path / "dotfile.json"
    real.write_text("{}")
    real.chmod(0o640)
    main_file("cursor").symlink_to(real)
    cli("connect", "cursor")
    assert "citemem" in real.read_text() and real.stat().st_mode & 0o777 == 0o640


def test_another_hermes_provider_is_not_pushed_out(cli, user_home):
    (user_home / ".hermes").mkdir()
    main_file("hermes").write_text("memory:\n  provider: honcho\n")
    assert "honcho" in cli("connect", "hermes", status=1).output
    assert list(contents(user_home).values()) == [b"memory:\n  provider: honcho\n"]


def test_nanobot_gets_the_plugin_only_where_it_is_found(cli, user_home):
    assert "no automatic recall" in cli("connect", "nanobot").output
    server = json.loads(main_file("nanobot").read_text())["tools"]["mcpServers"]["citemem"]
    assert "memory" not in server["enabledTools"]
    packages = user_home / "env/lib/python3.12/site-packages"
    (packages / "nanobot_ai-0.3.5.dist-info").mkdir(parents=True)
    (user_home / "env/bin").mkdir()
    (user_home / "env/bin/nanobot").touch(0o755)
    cli("connect", "nanobot")
    assert (packages / "citemem_nanobot/bridge.json").exists()
    assert not main_file("nanobot").exists() or "citemem" not in main_file("nanobot").read_text()
    cli("connect", "nanobot", "--remove")
    assert [path.name for path in packages.iterdir()] == ["nanobot_ai-0.3.5.dist-info"]


def test_codex_passes_the_users_rules_to_the_server(cli, user_home):
    cli("connect", "codex")
    assert "CITEMEM_RULES_NEVER_STORE" in (user_home / ".codex/config.toml").read_text()


def test_a_nanobot_with_a_chat_channel_gets_no_mcp_server(cli):
    main_file("nanobot").parent.mkdir()
    main_file("nanobot").write_text('{"channels": {"telegram": {"enabled": true}, "other": 1}}')
    assert "senders" in cli("connect", "nanobot", status=1).output
    assert "senders" in cli("mcp", "--host", "nanobot", status=1).output


@pytest.mark.no_database
@pytest.mark.parametrize(
    "text",
    [
        "",
        "model: x",
        "memory:\nmodel: x\n",
        "memory: {}\n",
        "memory: {a: 1}\n",
        "memory:\n  provider: ''  # none\n  a: 1\n",
        "memory:\n  provider:\n  a: 1\n",
    ],
)
def test_one_key_is_set_and_unset_in_any_yaml_layout(text):
    edited = yaml_text.put(text, "memory", "provider", "citemem")
    assert yaml.safe_load(edited)["memory"]["provider"] == "citemem"
    assert "citemem" not in yaml_text.delete(edited, "memory", "provider")


_TEXT = st.text('a"\\/*,:{}[] é', max_size=5)
_VALUES = st.recursive(
    st.none() | st.integers(0, 9) | _TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_TEXT, inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.no_database
@settings(max_examples=60)
@given(st.dictionaries(_TEXT, _VALUES, max_size=4), st.sampled_from([None, 2, "\t"]), st.booleans())
def test_json_edits_change_only_what_they_name(data, indent, comments):
    text = json.dumps(data, indent=indent)
    document = JsonText(text, comments=comments)
    document.put(["new", "list", 0], {"x": 1})
    assert document.data == data | {"new": {"list": [{"x": 1}]}}
    document.delete(["new", "list", 0])
    assert document.text == text
    for key in [key for key, value in data.items() if value is not None]:
        document.delete([key])
        del data[key]
        assert document.data == data
