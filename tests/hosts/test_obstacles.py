import json
from pathlib import Path

import pytest

from citemem.host_folders import host_folder, main_file
from citemem.hosts.obstacles import obstacle

pytestmark = pytest.mark.sqlite_only


def add_settings(file, settings):
    file.parent.mkdir(exist_ok=True)
    present = json.loads(file.read_text()) if file.exists() else {}
    file.write_text(json.dumps(present | settings), encoding="utf-8-sig")


def test_status_says_that_gemini_does_not_trust_the_folder(cli):
    cli("connect", "gemini")
    assert "does not trust" in json.loads(cli("status", "--json").stdout)["hosts"][0]["obstacle"]
    assert "will not run citemem" in cli("status").output


@pytest.mark.parametrize(
    ("rules", "trusted"),
    [
        ({"": "TRUST_FOLDER"}, True),
        ({"other": "TRUST_PARENT"}, True),
        ({"wor": "TRUST_FOLDER"}, False),
        ({"": "TRUST_FOLDER", "work": "DO_NOT_TRUST"}, False),
        ({"": "DO_NOT_TRUST", "work": "TRUST_FOLDER"}, True),
    ],
)
def test_geminis_longest_rule_decides(rules, trusted, tmp_path):
    rules = {str(tmp_path / name): level for name, level in rules.items()}
    add_settings(host_folder("gemini") / "trustedFolders.json", rules)
    assert (obstacle("gemini", tmp_path / "work") is None) == trusted


def test_hooks_that_are_switched_off_are_named(cli, monkeypatch):
    here = Path.cwd()
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    for host in ("claude-code", "gemini", "codex"):
        cli("connect", host)
    assert obstacle("claude-code", here) is obstacle("gemini", here) is None
    assert "not trusted" in obstacle("codex", here)

    add_settings(here / ".claude/settings.local.json", {"disableAllHooks": True})
    add_settings(main_file("gemini"), {"hooksConfig": {"enabled": False}})
    (host_folder("codex") / "config.toml").write_text("[features]\nhooks = false\n")
    assert "settings.local.json" in obstacle("claude-code", here)
    assert "hooksConfig.enabled" in obstacle("gemini", here)
    assert "features.hooks" in obstacle("codex", here)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            '{"hooks": {"Stop": [{"hooks": [{"command": "/gone/citemem hook claude-code"}]}]}}',
            "/gone/citemem is gone",
        ),
        ('{"hooks": "citemem hook claude-code",}', "not valid JSON"),
        ('{"hooks": "citemem hook claude-code"}', "not as it expects"),
    ],
)
def test_broken_settings_are_named(text, said):
    main_file("claude-code").parent.mkdir()
    main_file("claude-code").write_text(text)
    assert said in obstacle("claude-code", Path.cwd())
