"""Finding the entailment model, which the gate judges with. Importing this loads nothing heavy."""

from __future__ import annotations

import os
import sys
from functools import cache
from typing import TYPE_CHECKING

from citemem.errors import ModelError

if TYPE_CHECKING:
    from citemem.models.entailment_onnx import EntailmentModel

MODEL = "cross-encoder/nli-deberta-v3-xsmall"
REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"


@cache
def entailment_model() -> EntailmentModel | None:
    """The model, or None, said once, if it is neither here nor can be fetched."""
    from citemem.models.model_files import model_files

    try:
        name = os.environ.get("CITEMEM_ENTAILMENT_MODEL") or MODEL
        files = model_files(name, REVISION, ["model.safetensors"])
        from citemem.models.entailment_onnx import EntailmentModel

        return EntailmentModel(*files)
    except ModelError as error:
        print(f"citemem: {error} Without it, your words cannot be judged.", file=sys.stderr)
        return None
