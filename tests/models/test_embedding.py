import os
import subprocess
import sys

import pytest

from citemem.models.embedding import default_embedder, embedder_for

pytestmark = pytest.mark.no_database


@pytest.fixture
def embedder():
    return default_embedder() or pytest.fail("The embedding model is missing. Run `make models`.")


def test_a_vector_does_not_depend_on_its_batch(embedder, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    together = embedder.embed(["I like tea.", *["A much longer sentence about trains."] * 8])
    assert (together[0] == embedder.embed(["I like tea."])[0]).all()
    assert together[0] @ together[0] == pytest.approx(1)


def test_tokens_know_their_words(embedder):
    text = "Café zzqx, 東京"
    (read,) = embedder.embed_tokens([text])
    words = [text[start:stop] for start, stop in dict.fromkeys(read.spans)]
    assert words == ["Café", "zzqx", ",", "東", "京"] and len(read.vectors) == len(read.spans)
    assert read.sentence @ embedder.embed([text])[0] == pytest.approx(1, abs=1e-4)


def test_a_missing_model_is_said_once(tmp_path):
    program = "from citemem.models.embedding import default_embedder as d; print(d(), d())"
    offline = {"CITEMEM_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | offline, capture_output=True, text=True
    )
    assert done.stdout == "None None\n" and done.stderr.count("words alone") == 1


@pytest.mark.parametrize("files", [(), ("tokenizer.json", "model.onnx")])
def test_a_folder_without_a_usable_model_is_explained(tmp_path, capsys, files):
    for name in files:
        (tmp_path / name).write_text("broken")
    assert embedder_for(str(tmp_path)) is None
    assert str(tmp_path) in capsys.readouterr().err
