"""Fetch and load the default models, and fail if either is missing."""

import sys

from citemem.models.embedding import default_embedder
from citemem.models.entailment import entailment_model

if None in (default_embedder(), entailment_model()):
    sys.exit("A default model is missing, so the tests that need it would be skipped.")
