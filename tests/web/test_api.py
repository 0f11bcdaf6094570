import io
import zipfile
from datetime import UTC, datetime

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


def texts(api, **query):
    return [fact["text"] for fact in api.get("facts", params=query).json()["items"]]


def code(response):
    assert set(response.json()) == {"error"}
    assert set(response.json()["error"]) == {"code", "message"}
    return response.status_code, response.json()["error"]["code"]


def say(api, text, **more):
    return api.post("turns", json={"session": "chat", "role": "user", "text": text, **more})


def test_a_conversation_becomes_a_cited_fact_that_is_recalled(api):
    first = say(api, "I live in Izmir.", ref="1")
    assert first.status_code == 201
    assert say(api, "I live in Izmir.", ref="1").json() == first.json()
    assert api.get("status").json()["waiting"] == 1

    assert api.post("dreams").json()["learned"] == [1]

    assert api.get("facts/1").json()["evidence"][0]["quote"] == "I live in Izmir."
    assert api.get("search?q=izmir&source=fact").json()["items"][0]["id"] == 1
    assert "Izmir" in api.post("context", json={"q": "Where am I?"}).json()["text"]
    assert "Izmir" in api.post("compact", json={"session": "chat"}).json()["text"]
    assert api.post("compact", json={"session": "chat"}).json() is None
    assert api.get("dreams").json()["items"][0]["status"] == "done"


def test_a_person_corrects_undoes_rolls_back_and_erases(api):
    api.post("facts", json={"text": "I drink oolong."})
    moment = datetime.now(UTC).isoformat()
    assert api.post("facts/1/correct", json={"text": "I drink sencha."}).json()["id"] == 2
    change = api.post("facts/2/forget").json()
    assert "-- I drink sencha." in api.get(f"changes/{change['id']}").json()["diff"]
    api.post(f"changes/{change['id']}/undo")
    assert texts(api) == ["I drink sencha."]

    assert code(api.post("rollback", json={"to": moment})) == (409, "conflict")
    api.post("freeze")
    assert code(say(api, "Hello")) == (423, "frozen")
    api.post("rollback", json={"to": moment})
    api.post("unfreeze")
    assert texts(api) == ["I drink oolong."]

    assert api.post("facts/1/erase").json()["complete"]
    assert "oolong" not in api.get("documents/HISTORY.md").text + api.get("context").text


@pytest.mark.parametrize("things", ["facts", "turns", "changes", "documents", "search"])
def test_pages_give_everything_once(api, things):
    for number in range(5):
        api.post("facts", json={"text": f"I own boat {number}."})
        say(api, f"Where is boat {number}?")
    query = {"q": "boat", "source": "fact", "now": "2030-01-01T00:00:00Z"}
    seen, page = [], {"next": "0"}
    while page["next"]:
        page = api.get(things, params=query | {"limit": 2, "cursor": page["next"]}).json()
        assert 0 < len(page["items"]) <= 2
        seen += page["items"]
    assert len(seen) >= 5
    assert seen == api.get(things, params=query).json()["items"]


def test_a_document_is_saved_only_against_its_etag(api):
    etag = api.get("documents/USER.md").headers["etag"]
    assert api.get("documents/USER.md", headers={"If-None-Match": etag}).status_code == 304

    def save(text, **headers):
        return api.put("documents/USER.md", json={"text": text}, headers=headers)

    assert code(save("- I sail.\n")) == (428, "etag_required")
    assert code(save(" ", **{"If-Match": etag})) == (422, "bad_input")
    saved = save("- I sail.\n", **{"If-Match": etag})
    assert saved.headers["etag"] == api.get("documents/USER.md").headers["etag"] != etag
    assert code(save("- I row.\n", **{"If-Match": etag})) == (412, "stale")
    assert texts(api) == ["I sail."]


def test_import_takes_content_and_never_a_path(api, tmp_path):
    line = b'{"role": "user", "text": "I keep bees."}\n'
    report = api.post("import", content=line + b"{broken\n").json()
    assert (report["turns_added"], report["problems"][0]["file"]) == (1, "upload.jsonl")

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("notes/USER.md", "- The user plays chess.\n")
    report = api.post("import?name=old.zip", content=packed.getvalue()).json()
    assert report["facts_added"][0]["basis"] == "reported"

    file = tmp_path / "private.jsonl"
    file.write_bytes(line.replace(b"bees", b"goats"))
    assert code(api.post("import", params={"name": str(file)})) == (422, "bad_input")
    assert code(api.post("import", json={"path": str(file)})) == (422, "bad_input")
    assert code(api.post("import", content=b"PK\x03\x04 cut short")) == (422, "bad_input")
    assert "goats" not in api.get("turns").text


def test_a_project_keeps_its_own_facts(api):
    api.post("facts?project=shop", json={"text": "We ship on Tuesdays.", "target": "memory"})
    assert texts(api) == texts(api, project="blog") == []
    assert texts(api, project="shop") == ["We ship on Tuesdays."]


def test_every_error_has_one_shape(api):
    assert code(api.get("facts/7")) == (404, "not_found")
    assert code(api.get("nothing")) == (404, "not_found")
    assert code(api.delete("facts")) == (405, "bad_method")
    assert code(api.post("facts", json={"txet": "I sail."})) == (422, "bad_input")
    as_json = {"Content-Type": "application/json"}
    assert code(api.post("facts", content=b"\xff{", headers=as_json)) == (422, "bad_input")
    assert code(say(api, "Hi", at="0001-01-01T00:00:00+05:00")) == (422, "bad_input")
    assert code(say(api, "x" * 1_100_000)) == (413, "too_large")
    assert code(api.post("facts", json={"text": "My key is sk-" + "aB3" * 16})) == (422, "refused")


def test_an_agents_writes_pass_the_gate(api, agent):
    reported = agent.post("facts", json={"text": "The user plays the cello."})
    assert (reported.status_code, reported.json()["basis"]) == (201, "reported")

    say(agent, "I live in Izmir.")
    stated = agent.post("facts", json={"text": "I live in Izmir.", "session": "chat"}).json()
    assert stated["basis"] == "stated"

    unsaid = agent.post("facts", json={"text": "The user owns a yacht.", "session": "chat"})
    assert (unsaid.status_code, unsaid.json()["status"]) == (202, "pending")
    api.post(f"facts/{unsaid.json()['id']}/discard")
    assert "yacht" not in api.get("context").text


def test_an_agent_can_only_ask_to_change_what_a_person_wrote(api, agent):
    api.post("facts", json={"text": "I drink oolong."})
    asked = agent.post("facts/1/correct", json={"text": "The user drinks sencha."})
    assert asked.status_code == agent.post("facts/1/forget").status_code == 202
    assert texts(api) == ["I drink oolong."]

    api.post(f"facts/{asked.json()['id']}/approve")
    assert texts(api) == ["The user drinks sencha."]


def test_an_agent_has_no_door_to_a_persons_powers(api, agent):
    api.post("facts", json={"text": "I am allergic to peanuts.", "level": "seared"})
    held = agent.post("facts", json={"text": "The user has a yacht.", "session": "s"}).json()["id"]
    before = api.get("changes").json()["items"]
    anything = {"If-Match": "*"}
    attempts = [
        agent.post(f"facts/{held}/approve"),
        agent.post(f"facts/{held}/discard"),
        agent.post("facts", json={"text": "The user sails.", "level": "seared"}),
        agent.post("facts/1/level", json={"level": "faint"}),
        agent.post("facts/1/correct", json={"text": "The user loves peanuts."}),
        agent.post("facts/1/forget"),
        agent.post("facts/1/erase"),
        agent.post(f"changes/{before[0]['id']}/undo"),
        agent.put("documents/USER.md", json={"text": "- I sail.\n"}, headers=anything),
        agent.post("rollback", json={"to": "2020-01-01T00:00:00Z"}),
        agent.post("unfreeze"),
    ]
    assert [code(attempt) for attempt in attempts] == [(403, "forbidden")] * len(attempts)
    assert agent.post(f"facts/{held}/correct", json={"text": "I sail."}).status_code == 409
    assert api.get("changes").json()["items"] == before


def test_an_agent_cannot_approve_its_proposal_by_repeating_it(api, agent):
    api.post("facts", json={"text": "I live in Izmir."})
    for _ in range(2):
        assert agent.post("facts", json={"text": "The user lives in Ankara."}).status_code == 202
    assert texts(api) == ["I live in Izmir."]


def test_switching_memory_off_holds_for_agents_at_once(api, agent, visitor):
    assert agent.get("context").status_code == 200
    visitor.post("settings/switch", key="memory.enabled", value="off")
    assert code(agent.get("context")) == code(say(agent, "Hi")) == (409, "off")
    assert code(api.get("context")) == code(say(api, "Hi")) == (409, "off")
    assert api.get("facts").status_code == 200


def test_a_freeze_leaves_an_agent_nothing_to_read(api, agent):
    say(api, "I live in Izmir.")
    api.post("dreams")
    change = api.get("changes").json()["items"][-1]["id"]
    agent.post("freeze")
    lists = ["turns", "dreams", "facts", "changes", "documents", "search?q=Izmir"]
    for route in [*lists, "facts/1", f"changes/{change}", "documents/USER.md"]:
        assert code(agent.get(route)) == (423, "frozen"), route
        assert api.get(route).status_code == 200, route
    assert agent.get("status").json()["frozen"]
    assert "Izmir" not in agent.get("status").text + agent.get("context?q=Izmir").text


def test_a_monitor_may_ask_for_the_health_checks_head(served):
    assert served.client(None).head(served.url + "/healthz").status_code == 200


def test_mcp_serves_the_tokens_profile_and_no_other(served, api):
    async def call(address, tool, arguments):
        headers = {"Authorization": f"Bearer {served.token()}"}
        async with httpx2.AsyncClient(headers=headers, trust_env=False) as http:
            transport = streamable_http_client(served.url + address, http_client=http)
            async with Client(transport) as client:
                return await client.call_tool(tool, arguments)

    anyio.run(call, "/mcp", "memory", {"action": "add", "text": "The user plays the cello."})
    assert api.get("facts/1").json()["basis"] == "reported"
    refused = anyio.run(call, "/mcp?profile=other", "context", {})
    assert refused.is_error
    assert "does not cover" in refused.content[0].text


def test_only_a_person_finds_what_was_forgotten(api, agent):
    api.post("turns", json={"session": "s", "role": "user", "text": "I live in Izmir."})
    api.post("dreams")
    assert "Izmir" in agent.get("search?q=Izmir").text
    api.post("facts/1/forget")
    assert "Izmir" in api.get("search?q=Izmir").text
    assert "Izmir" not in agent.get("search?q=Izmir").text
