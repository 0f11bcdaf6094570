"""How long links, cookies and tokens open the dashboard, and where a sign-in leads."""

from datetime import UTC, datetime, timedelta

import pytest
from serving import API, UI


@pytest.fixture
def clock(clock, served):
    clock.now = datetime.now(UTC)
    served.site.tokens.clock = clock
    return clock


def test_an_unused_link_lasts_12_hours_and_a_sign_in_30_days(served, clock):
    used, unused, browser = served.link(), served.link(), served.client()
    clock.advance(hours=11)
    browser.get(used)
    clock.advance(hours=2)
    assert "has expired" in served.client(follow_redirects=True).get(unused).text
    clock.advance(days=29)
    assert browser.get(f"{UI}/memory").status_code == 200
    clock.advance(days=1)
    assert browser.get(f"{UI}/memory").status_code == 401


def test_an_expired_token_opens_nothing_and_a_revoked_one_signs_its_browsers_out(served, clock):
    brief, lasting, browser = served.token(life=timedelta(hours=1)), served.token(), served.client()
    assert served.client(brief, API).get("status").status_code == 200
    clock.advance(hours=1)
    assert served.client(brief, API).get("status").status_code == 401
    assert browser.post("/signin", data={"token": brief}).status_code == 401

    browser.post("/signin", data={"token": lasting})
    assert browser.get(f"{UI}/memory").status_code == 200
    served.site.tokens.revoke(lasting)
    assert browser.get(f"{UI}/memory").status_code == 401


def test_signing_in_leads_to_the_page_that_was_asked_for(served):
    def landing(wanted, sign_in):
        browser = served.client()
        assert browser.get(wanted).status_code == 401
        return sign_in(browser).headers["location"]

    def by_token(browser):
        return browser.post("/signin", data={"token": served.token()})

    fact = f"{UI}/memory?fact=3"
    assert landing(fact, by_token) == landing(fact, lambda b: b.get(served.link())) == fact
    assert landing("/ui/uncovered/memory", by_token) == f"{UI}/memory"
