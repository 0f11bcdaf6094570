"""How much the fault tests do. Read at import, as each test's environment is then cleared."""

import os
import random

from databases import SERVER

LONG = os.environ.get("CITEMEM_TEST_FAULTS") == "long"
SEED = os.environ.get("CITEMEM_TEST_SEED", "0")


def times(quick, long):
    """A quick run does half as much on PostgreSQL, where each step costs more."""
    if LONG:
        return long
    return max(1, quick // 2) if SERVER else quick


def seeded(*purpose):
    return random.Random(repr((SEED, *purpose)))
