import io
import json
import zipfile

import pytest
from import_samples import EXCHANGE, chatgpt, claude_ai, codex

from citemem.errors import InputError, LimitError
from citemem.importers import walk
from citemem.importers.archives import zstd
from citemem.importers.run import import_content, import_path

pytestmark = pytest.mark.sqlite_only


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def export(*conversations):
    return zipped({"conversations.json": json.dumps(conversations)})


def test_the_privacy_portals_zip_of_zips_is_read_without_its_uploads(ws, save, said):
    portal = zipped(
        {
            "User Online Activity/Conversations__a-0001.zip": export(chatgpt()),
            "User Online Activity/Files__a-0001.zip": zipped({"USER.md": "- I am an upload."}),
        }
    )
    assert said(save("export.zip", portal)) == EXCHANGE
    report = import_content(ws, "export.zip", portal)
    assert (report.turns_known, report.facts_added) == (2, [])


def test_a_broken_zip_in_a_folder_costs_only_itself(ws, save):
    save("a.zip", export(chatgpt("a"))[:-30])
    report = import_path(ws, save("b.zip", export(chatgpt("b"))).parent)
    assert (report.turns_added, report.problem_count) == (2, 1)


def test_a_zip_in_an_agents_workspace_is_not_opened(ws, save):
    save("old/backup.zip", zipped({"USER.md": "- Lives in Ghent."}))
    report = import_path(ws, save("USER.md", "- Lives in Lyon.").parent)
    assert [fact.text for fact in report.facts_added] == ["Lives in Lyon."]
    assert "backup.zip" in report.skipped[0].file


@pytest.mark.parametrize("whole_folder", [True, False])
def test_a_manifest_brings_its_zips_and_names_a_missing_one(whole_folder, ws, save):
    names = ["conversations-000.zip", "conversations-001.zip", "../conversations.zip"]
    parts = [{"category": "conversations", "filename": name, "export_url": ""} for name in names]
    save(names[0], export(claude_ai()))
    manifest = save("manifest-1.json", json.dumps({"data_files": parts}))
    report = import_path(ws, manifest.parent if whole_folder else manifest)
    assert report.turns_added == 2
    assert [problem.message[:32] for problem in report.problems] == [f"{names[1]} is missing"]


def test_a_compressed_rollout_is_read_and_one_cut_short_is_refused(ws, save, said):
    packed = zstd.compress("\n".join(map(json.dumps, codex())).encode())
    assert said(save("2026/rollout.jsonl.zst", packed).parent) == EXCHANGE
    with pytest.raises(InputError, match=r"cut\.jsonl\.zst"):
        import_path(ws, save("cut.jsonl.zst", packed[:-9]))


@pytest.mark.parametrize(
    "content",
    [
        zipped({name: zipped({"a.json": " " * 3000}) for name in ("a.zip", "b.zip")}),
        zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": export()})})}),
        zipped({"a.jsonl.zst": zstd.compress(b" " * 6000)}),
    ],
    ids=["together", "deep", "zstandard"],
)
def test_the_limits_hold_across_levels(content, ws, save, monkeypatch):
    monkeypatch.setattr(walk, "MAX_UNPACKED_BYTES", 5000)
    with pytest.raises(LimitError, match="past the limit"):
        import_path(ws, save("export.zip", content))
