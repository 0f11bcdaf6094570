import json
import logging
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from datetime import UTC, datetime
from http.client import HTTPConnection

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families
from serving import API, UI, form_key, serving

from citemem.store.connect import profile_names
from citemem.web.api import recall
from citemem.web.logs import JsonLines


def test_only_health_is_open(served, api, visitor):
    described = api.get(served.url + "/openapi.json").json()["paths"]
    routes = [(method, re.sub(r"\{\w+\}", "1", p)) for p in described for method in described[p]]
    routes += [("get", "/openapi.json"), ("get", "/metrics"), ("post", "/mcp"), ("get", "/docs")]
    # Neither a sign-in link nor a browser's cookie is a token.
    for secret in (None, "wrong", served.site.tokens.new_link(), visitor.client.cookies["citemem"]):
        client = served.client(secret, cookies=visitor.client.cookies)
        answers = {path: client.request(method, path).status_code for method, path in routes}
        assert {path: status for path, status in answers.items() if status != 401} == {
            "/healthz": 200
        }


def test_a_token_learns_nothing_of_other_profiles(served, api):
    other = served.client(served.token(profiles=["other"]))
    other.post("/v1/profiles/other/facts", json={"text": "I keep bees."})

    client = served.client(served.token())
    real, unreal = (client.get(f"/v1/profiles/{name}/facts") for name in ("other", "nobody"))
    assert (real.status_code, real.text) == (403, unreal.text)
    assert client.post("/v1/profiles/nobody/facts", json={"text": "I sail."}).status_code == 403
    assert client.get("/v1/profiles").json()["items"] == [{"name": "default"}]
    assert client.get(f"{API}/documents/..%2Fother%2FUSER.md").status_code == 422
    assert api.get("search?q=bees").json()["items"] == []
    assert "nobody" not in profile_names(served.site.home, served.site.config)


def test_reading_creates_no_profile_even_for_a_token_that_covers_all(served):
    client = served.client(served.token(profiles=["*"]), "/v1/profiles")
    assert client.get("ada/facts").status_code == 404
    assert client.post("ada/facts", json={"text": "I sail."}).status_code == 201
    assert profile_names(served.site.home, served.site.config) == ["ada"]


def test_a_token_is_printed_alone_kept_hashed_and_revoked_at_once(served, cli):
    printed = cli("token", "create").stdout
    assert re.fullmatch(r"citemem_\w+\n", printed)
    client = served.client(printed.strip())
    assert client.get(f"{API}/facts").status_code == 200
    client.post("/signin", data={"token": printed})
    assert client.get(f"{UI}/memory").status_code == 200

    stored = served.site.tokens.db.all("SELECT * FROM tokens WHERE profile = :p")
    assert printed.strip()[-48:] not in str([tuple(row) for row in stored])
    (listed,) = json.loads(cli("token", "list", "--json").stdout)
    assert (listed["profiles"], listed["rate_limit"]) == (["default"], 6000)

    cli("token", "revoke", listed["id"])
    assert client.get(f"{API}/facts").status_code == client.get(f"{UI}/memory").status_code == 401
    assert "no such token" in cli("token", "revoke", listed["id"], status=1).output
    made = json.loads(cli("token", "create", "--agent", "--json").stdout)
    assert served.site.tokens.find(made["token"], ["agent"]).id == made["id"]


def test_servers_share_a_tokens_rate_limit_and_a_sign_in(served, home, clock, visitor):
    with serving(home) as second:
        cookies = visitor.client.cookies
        assert second.client(cookies=cookies).get(f"{UI}/memory").status_code == 200

        served.site.tokens.clock = second.site.tokens.clock = clock
        token = served.token(rate_limit=4)
        clients = [served.client(token), second.client(token)] * 3
        answers = [client.get("/v1/profiles") for client in clients]
        assert [answer.status_code for answer in answers] == [200] * 4 + [429] * 2
        assert answers[-1].headers["retry-after"] == "60"
        assert second.client(served.token(rate_limit=4)).get("/v1/profiles").status_code == 200
        clock.advance(minutes=1)
        assert clients[0].get("/v1/profiles").status_code == 200


def test_a_large_limit_is_exact_though_claimed_in_shares(served, clock):
    served.site.tokens.clock = clock
    token = served.site.tokens.find(served.token(rate_limit=1005), ["person"])
    assert not any(served.site.rates.spend(token) for _ in range(1005))
    assert 0 < served.site.rates.spend(token) <= 60


def test_one_server_sees_what_another_wrote(api, served, home):
    with serving(home) as second:
        elsewhere = second.client(served.token(), API)
        assert "bees" not in elsewhere.get("documents/USER.md").text
        api.post("facts", json={"text": "I keep bees."})
        assert "bees" in elsewhere.get("documents/USER.md").text
        api.post("facts/1/erase")
        assert "bees" not in elsewhere.get("documents/USER.md").text
    if served.site.config["database_url"]:
        assert not home.exists()


def test_a_foreign_host_or_origin_is_refused(api, home):
    for headers in ({"Host": "elsewhere.test"}, {"Host": "localhost.test"}, {"Host": "[oops"}):
        assert api.get("facts", headers=headers).status_code == 403
    for origin in ("http://elsewhere.test", "null", "http://127.0.0.1:1"):
        assert api.post("freeze", headers={"Origin": origin}).status_code == 403
    assert not api.get("status").json()["frozen"]

    with serving(home, hosts=["Memory.test"]) as proxied:
        headers = {"Host": "memory.test", "Origin": "https://memory.test"}
        answer = proxied.client().post("/signin", data={"token": proxied.token()}, headers=headers)
        assert "Secure" in answer.headers["set-cookie"]


def test_a_form_from_elsewhere_changes_nothing(visitor, api):
    assert visitor.client.post("freeze").status_code == 403
    cross_site = {"Sec-Fetch-Site": "same-site"}
    answer = visitor.client.post("freeze", data={"form_key": visitor.key}, headers=cross_site)
    assert answer.status_code == 403
    assert not api.get("status").json()["frozen"]
    assert "default-src 'none'" in answer.headers["content-security-policy"]


def test_a_body_over_8_mb_is_refused_with_or_without_a_length(api):
    megabyte = b" " * 1024 * 1024
    for body in (megabyte * 8 + b" ", iter([megabyte] * 9)):
        assert api.post("import", content=body).json()["error"]["code"] == "too_large"


@pytest.mark.parametrize("status", [413, 401])
def test_a_client_that_sends_its_whole_body_first_still_reads_the_refusal(status, served):
    token = served.token() if status == 413 else "wrong"
    headers = {"Authorization": f"Bearer {token}", "Connection": "close"}
    with closing(HTTPConnection(served.url.removeprefix("http://"), timeout=60)) as client:
        client.request("POST", f"{API}/import", b" " * 12 * 1024 * 1024, headers)
        assert client.getresponse().status == status


def test_json_that_is_not_marked_as_such_is_explained(api):
    assert "Content-Type" in api.post("facts", content=b'{"text": "I sail."}').text


def test_a_link_redirects_away_from_its_secret_and_soon_expires(served, clock):
    clock.now = datetime.now(UTC)
    served.site.tokens.clock = clock
    link, browser = served.link(), served.client()
    answer = browser.get(link)
    assert (answer.status_code, answer.headers["location"]) == (303, f"{UI}/memory")
    assert "HttpOnly" in answer.headers["set-cookie"]
    assert link[-48:] not in str(answer.headers)

    clock.advance(minutes=11)
    assert "has expired" in served.client(follow_redirects=True).get(link).text
    page = browser.get(f"{UI}/memory")
    secret = browser.cookies["citemem"]
    browser.post("/signout", data={"form_key": form_key(page.text)})
    assert served.client(cookies={"citemem": secret}).get(f"{UI}/memory").status_code == 401


def test_the_dashboard_opens_to_no_agent_and_no_uncovered_profile(served):
    browser = served.client()
    assert browser.post("/signin", data={"token": served.token("agent")}).status_code == 401
    browser.post("/signin", data={"token": served.token(profiles=["ada"])})
    assert browser.get("/").headers["location"] == "/ui/ada/memory"
    assert browser.get(f"{UI}/memory").status_code == 403


def test_logs_and_metrics_hold_no_memory_text(served, api, visitor, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "citemem")
    api.post("facts", json={"text": "I keep zebras."})
    api.get("search?q=zebras")
    api.get("documents/zebras.md")
    api.get("zebras")
    visitor.get("search", q="zebras")
    monkeypatch.setattr(recall, "context", lambda ws, query, **rest: int(query))
    fault = api.get("context?q=zebras")
    assert (fault.status_code, fault.json()["error"]["code"]) == (500, "error")
    logging.getLogger("library").warning("cannot read zebras")
    metrics = api.get(served.url + "/metrics").text

    lines = [json.loads(JsonLines().format(record)) for record in caplog.records]
    assert "zebras" not in str(lines) + metrics + fault.text
    assert any(line.get("exception") == "ValueError" for line in lines)
    search = next(line for line in lines if line.get("route") == "/v1/profiles/{profile}/search")
    assert (search["status"], search["profile"]) == (200, "default")
    families = {family.name: family for family in text_string_to_metric_families(metrics)}
    counts = {s.labels["status"]: s.value for s in families["citemem_http_requests"].samples}
    assert "201" in counts
    assert 'default"' not in metrics


def test_serve_prints_a_link_and_dreams_when_due(memory):
    memory.record("chat", "user", "I live in Izmir.")
    command = [sys.executable, "-m", "citemem", "serve", "--port", "0", "--verbose"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            link = re.search(r"http://127\.0\.0\.1:\S+", run.stdout.readline())[0]
            deadline = time.monotonic() + 60
            while not memory.facts() and time.monotonic() < deadline:
                time.sleep(0.1)
            with httpx2.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
                assert "I live in Izmir." in browser.get(link).text
        finally:
            run.send_signal(signal.SIGINT)
        logged = run.communicate(timeout=30)[1]
    assert run.returncode == 0
    assert '"route": "/signin"' in logged
    assert link[-48:] not in logged


def test_a_port_in_use_is_explained(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in cli("serve", "--port", taken.getsockname()[1], status=1).output
