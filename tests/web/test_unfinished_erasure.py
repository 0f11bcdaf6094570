import pytest
from residue import holders

from citemem.erase import job
from citemem.erase import run as erasing


def test_a_request_finishes_an_erasure_that_another_process_left(api, ws, home, monkeypatch):
    def die(ws):
        raise KeyboardInterrupt

    fact = api.post("facts", json={"text": "My therapist is Dr. Quillfeather."}).json()
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(erasing, "_finish", die)
        erasing.erase(ws, erasing.plan(ws, fact=fact["id"]))
    assert holders(home, "quillfeather")
    api.get("facts")
    assert not job.unfinished(ws.db)
    assert holders(home, "quillfeather") == []
