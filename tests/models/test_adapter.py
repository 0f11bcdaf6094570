import numpy as np
import pytest

from citemem.errors import ModelError
from citemem.gate.statements.tagger import ADAPTER
from citemem.models.adapter import Adapted, pair, single
from citemem.models.embedding import default_embedder
from citemem.models.embedding_onnx import OnnxEmbedder

pytestmark = pytest.mark.no_database


@pytest.fixture
def base():
    return default_embedder() or pytest.skip("needs the default embedding model")


def test_an_adapter_leaves_the_model_and_its_file_as_they_were(base):
    vector, content = base.embed(["I keep bees."]), base.files[1].read_bytes()
    row = single(base, [id for id, _ in base.pieces("I keep bees.")])
    assert Adapted(base, ADAPTER).scores(row).shape == (len(row.ids), 4)
    assert np.array_equal(base.embed(["I keep bees."]), vector)
    assert base.files[1].read_bytes() == content


def test_other_weights_are_refused_with_a_remedy(base, tmp_path):
    content = bytearray(base.files[1].read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "model.onnx").write_bytes(content)
    with pytest.raises(ModelError, match="Delete it"):
        Adapted(OnnxEmbedder("changed", base.files[0], tmp_path / "model.onnx"), ADAPTER)


def test_a_pair_marks_the_words_that_only_one_side_has(base):
    row = pair(base, "My cats like fish", "my cat likes rice")
    marked = [id for id, kind in zip(*row, strict=True) if kind]
    assert marked == [id for id, _ in base.pieces("fish rice")]
