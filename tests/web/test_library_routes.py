"""What the library can do, the API can."""

import gzip
import json
from urllib.parse import quote

import pytest
from residue import holders
from serving import Visitor

from citemem import Memory
from citemem.store.settings import save_setting

PEANUTS = "I'm allergic to peanuts."
WEB = json.dumps({"channel": "web"})


def items(response):
    assert response.is_success, response.text
    return response.json()["items"]


def add(client, text=PEANUTS):
    messages = [{"role": "user", "content": text}, {"role": "assistant", "content": None, "x": 1}]
    body = {"messages": messages, "session": "s", "metadata": {"channel": "web"}}
    return items(client.post("messages", json=body))


def test_messages_metadata_expiry_and_history(api):
    [fact] = add(api)
    assert (fact["text"], fact["metadata"]) == (PEANUTS, {"channel": "web"})
    over = {"text": "I avoid walnuts.", "until": "2020-01-01T00:00Z", "metadata": {"n": 1}}
    assert api.post("facts", json=over).json()["metadata"] == {"n": 1}
    assert items(api.get("facts", params={"where": WEB})) == [fact]
    assert [hit["status"] for hit in items(api.get("search?q=walnuts"))] == ["expired"]
    for narrowing in ({"active": True}, {"where": WEB}):
        assert items(api.get("search", params={"q": "walnuts", **narrowing})) == []
    for bad in ("{", "[1]", '{"n": {"gt": 1}}'):
        assert api.get("facts", params={"where": bad}).status_code == 422
    api.post("facts/1/correct", json={"text": "I'm allergic to cashews."})
    steps = items(api.get("facts/1/history"))
    assert [step["what"] for step in steps] == ["stated", "written", "superseded by #3"]
    assert steps[0]["evidence"] == fact["evidence"]


@pytest.mark.parametrize("route", ["erase", "facts/2/erase"])
def test_a_doubtful_match_is_picked_by_its_key(api, route):
    api.post("facts", json={"text": "I live in Izmir."})
    api.post("facts/1/correct", json={"text": "I live in Ankara."})
    [doubt] = api.post("erase/preview", json={"fact": 2}).json()["replaced"]
    assert api.get("facts/2").json()["status"] == "active"
    body = {"also": [doubt["key"]]} | ({"fact": 2} if route == "erase" else {})
    report = api.post(route, json=body).json()
    assert (report["facts"], report["doubts"], report["complete"]) == ([1, 2], [], True)


def test_a_backup_travels_without_the_servers_settings(served, api, home, tmp_path):
    add(api)
    save_setting(home, "limits.retries", 9)
    save_setting(home, "rules.never_store", ["money"], profile="default")
    header = json.loads(gzip.decompress(api.get("export").content).splitlines()[0])
    assert header["settings"] == {"rules.never_store": ["money"]}
    with Memory(home) as memory:
        memory.export(tmp_path / "backup.jsonl")
    copy = served.client(served.token(profiles=["copy"]), "/v1/profiles/copy")
    assert copy.post("restore", content=b"nonsense").status_code == 422
    restored = copy.post("restore", content=(tmp_path / "backup.jsonl").read_bytes()).json()
    assert restored["settings_left_out"] == ["limits.retries"]
    assert items(copy.get("facts")) == items(api.get("facts"))
    assert copy.post("verify").json()["sound"]
    assert copy.post("restore", content=api.get("export").content).status_code == 409


@pytest.mark.parametrize("user", ["auth0|Zorblatt", "https://id.example/zorblatt?a=%2F"])
def test_a_user_comes_and_goes(served, home, user):
    path = f"/v1/profiles/{quote(user, safe='')}"
    service = served.client(served.token(profiles=["*"]))
    own = served.client(served.token(profiles=[user]), path)
    add(own)
    assert items(service.get("/v1/profiles")) == [{"name": user}]
    assert "peanuts" in Visitor(served).get(f"{served.url}/ui/{quote(user, safe='')}/memory")
    assert served.client(served.token()).delete(path).status_code == 403
    assert service.delete(path).status_code == 204
    assert (own.get("facts").status_code, service.delete(path).status_code) == (401, 404)
    assert holders(home, "peanuts", "zorblatt") == []


def test_an_agent_may_add_messages_and_nothing_that_is_a_persons(served, agent):
    assert len(add(agent)) == 1
    refused = [
        agent.get("export"),
        agent.delete(f"{served.url}/v1/profiles/default"),
        agent.post("facts", json={"text": PEANUTS, "until": "2020-01-01T00:00Z"}),
        *(agent.post(route, json={}) for route in ("erase", "erase/preview", "restore", "verify")),
    ]
    assert {response.status_code for response in refused} == {403}
