import json
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citemem.errors import ModelError
from citemem.models.embedding import DEFAULT_MODEL, DEFAULT_REVISION, default_embedder, embedder_for
from citemem.models.embedding_onnx import OnnxEmbedder
from citemem.models.english_onnx import TENSORS, EnglishEncoder
from citemem.models.folders import snapshot_folder
from citemem.models.model_files import model_files

pytestmark = pytest.mark.no_database


@pytest.fixture(scope="module")
def embedder():
    return default_embedder() or pytest.fail("The embedding model is missing. Run `make models`.")


@pytest.fixture(scope="module")
def published(embedder):
    """The default model on the graph that it is published with, as any other model is run."""
    return OnnxEmbedder("published", *model_files(DEFAULT_MODEL, DEFAULT_REVISION))


@pytest.mark.parametrize("which", ["embedder", "published"])
def test_a_vector_does_not_depend_on_its_batch(request, which, monkeypatch):
    embedder = request.getfixturevalue(which)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    others = [f"Trains are {'very ' * count}late." for count in range(9)]
    together = embedder.embed(["Zero!!!", "I like tea.", *others])
    assert (together[1] == embedder.embed(["I like tea."])[0]).all()
    assert (together[-1] == embedder.embed(others[-1:])[0]).all()
    assert together[1] @ together[1] == pytest.approx(1)


def test_our_graph_gives_the_published_vectors(embedder, published):
    texts = [
        "The gasket for the espresso machine turned out to be 58 mm.",
        "invoice job slow again",
        "def parse(row): return row['ID'] or None  # TODO",
        "Where does Zoë's sister live?",
        "We drove along the coast, and stopped for lunch by the lighthouse. " * 30,
    ]
    assert (embedder.embed(texts) * published.embed(texts)).sum(axis=1).min() > 0.98


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(st.characters(codec="ascii")) | st.text() | st.text("aE1", min_size=98))
def test_words_are_split_as_the_tokenizer_splits_them(embedder, published, text):
    assert embedder.pieces(text) == published.pieces(text)


def test_each_known_piece_is_read_as_the_tokenizer_reads_it(embedder, published):
    for piece in embedder._vocabulary:
        assert piece.isascii() or embedder.pieces(piece) == published.pieces(piece)


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: b"cut off",
        lambda whole: b"longer" + whole,
        lambda whole: whole[:-100_000] + bytes(100_000),
    ],
    ids=["empty", "cut off", "another file", "unfinished"],
)
def test_a_damaged_file_of_weights_is_explained(tmp_path, damage):
    tokenizer, weights = model_files(DEFAULT_MODEL, DEFAULT_REVISION)
    (tmp_path / "model.onnx").write_bytes(damage(weights.read_bytes()))
    with pytest.raises(ModelError, match=r"is damaged.*Delete .*L6-v2, and it is downloaded again"):
        EnglishEncoder("damaged", tokenizer, tmp_path / "model.onnx")


def test_another_form_of_the_default_model_is_not_taken_for_it(tmp_path, monkeypatch, capsys):
    tokenizer, _ = model_files(DEFAULT_MODEL, DEFAULT_REVISION)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("CITEMEM_OFFLINE", "1")
    snapshot = snapshot_folder(DEFAULT_MODEL, DEFAULT_REVISION)
    (snapshot / "onnx").mkdir(parents=True)
    (snapshot / "onnx/model.onnx").write_bytes(b"what another program downloaded")
    (snapshot / tokenizer.name).write_bytes(tokenizer.read_bytes())
    assert default_embedder.__wrapped__() is None
    assert "is not downloaded" in capsys.readouterr().err


def test_weights_are_small_enough_for_processors_that_add_in_16_bits():
    """Without VNNI, two products of a weight and an input of up to 255 must fit in 16 bits."""
    content = model_files(DEFAULT_MODEL, DEFAULT_REVISION)[1].read_bytes()
    places = json.loads(TENSORS.read_bytes()).values()
    matrices = [np.ndarray(shape, kind, content, at) for at, kind, shape in places if kind == "|i1"]
    assert 2 * 255 * max(abs(each.astype(int)).max() for each in matrices) < 1 << 15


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
