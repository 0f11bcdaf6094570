"""A floor under the error rates in docs/support.md, on a sample of the held-out claims."""

import json
from pathlib import Path

import pytest

from citemem import check_support

pytestmark = pytest.mark.no_database

CASES = Path(__file__).parents[3] / "benchmarks" / "cases"


@pytest.mark.parametrize(
    ("name", "accepts", "rejects"),
    [("claims-held-out.jsonl", 0.85, 0.95), ("claims-held-out-hard.jsonl", 0.65, 0.85)],
)
def test_held_out_claims_are_judged_no_worse_than_before(name, accepts, rejects):
    cases = [json.loads(line) for line in (CASES / name).read_bytes().splitlines()]
    for supported, least in ((True, accepts), (False, rejects)):
        sample = [case for case in cases if case["supported"] is supported][::3]
        verdicts = [check_support(case["claim"], case["turns"]).supported for case in sample]
        assert verdicts.count(supported) >= least * len(sample)
