"""Fetch and load the default models, and fail if any is missing."""

import sys

from citemem.models import multilingual
from citemem.models.embedding import default_embedder
from citemem.models.entailment import entailment_model

if None in (default_embedder(), entailment_model(), multilingual.fetch(print)):
    sys.exit("A default model is missing, so the tests that need it would be skipped.")
