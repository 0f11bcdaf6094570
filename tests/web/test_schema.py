"""Requests generated from the OpenAPI description, valid and not, meet no server error."""

import os
import subprocess
import sys
from pathlib import Path

from talking import teach

EXAMPLES = os.environ.get("SCHEMATHESIS_EXAMPLES", "5")
CHECKS = "not_a_server_error,response_schema_conformance,status_code_conformance"


def test_schemathesis_finds_no_server_error(served, ws):
    teach(ws, "I live in Izmir. I am allergic to peanuts.")
    # Without these, nearly every request would stop at the guard, at a freeze or a deletion.
    Path("schemathesis.toml").write_text('[parameters]\n"path.profile" = "default"\n')
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{served.url}/openapi.json"]
    command += ["--header", f"Authorization: Bearer {served.token()}", "--checks", CHECKS]
    command += ["--seed", "1", "--max-examples", EXAMPLES, "--phases", "examples,fuzzing"]
    command += ["--generation-database", "none", "--suppress-health-check", "all"]
    command += ["--exclude-operation-id", "freeze", "--exclude-operation-id", "delete_profile"]
    command += ["--request-timeout", "60"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "passed" in run.stdout
