"""A real server on loopback, in a thread of the test's own process."""

import html
import re
import threading
from contextlib import closing, contextmanager

import httpx2

from citemem.web.serving import http_server, listen
from citemem.web.site import Site

API = "/v1/profiles/default"
UI = "/ui/default"


class Served:
    def __init__(self, site, url):
        self.site = site
        self.url = url
        self.clients = []

    def client(self, token=None, path="", **options):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # There is no TLS here, and loading certificates for it would be most of a test's time.
        options = {"trust_env": False, "verify": False, "timeout": 60, **options}
        self.clients.append(httpx2.Client(base_url=self.url + path, headers=headers, **options))
        return self.clients[-1]

    def token(self, kind="person", profiles=("default",), **details):
        return self.site.tokens.create(kind, profiles, **details)

    def link(self):
        return f"{self.url}/signin?key={self.site.tokens.new_link()}"


class Visitor:
    """A signed-in browser without scripts."""

    def __init__(self, served):
        self.client = served.client(path=UI, follow_redirects=True)
        self.key = form_key(self.client.get(served.link()).text)

    def get(self, page, /, status=200, **query):
        return _text(self.client.get(page, params=query or None), status)

    def post(self, page, status=200, **fields):
        return _text(self.client.post(page, data={"form_key": self.key, **fields}), status)

    def press(self, page, button, status=200, **typed):
        """Send a form of a page that was fetched earlier, as its button would."""
        action, fields = form_of(page, button)
        return self.post(action, status, **fields | typed)


def form_of(page, button):
    """The address and hidden fields of the first form that holds this button."""
    forms = re.findall(r'(?s)<form method="post" action="([^"]*)"(.*?)</form>', page)
    action, body = next(form for form in forms if re.search(f">{button}</button>", form[1]))
    fields = {}
    for name, value in re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', body):
        fields.setdefault(name, []).append(html.unescape(value))
    return action.removeprefix(f"{UI}/"), fields


def _text(response, status):
    assert response.status_code == status, response.text
    return response.text


def form_key(page):
    return re.search(r'name="form_key" value="(\w+)"', page)[1]


@contextmanager
def serving(home, **options):
    with closing(Site(home, **options)) as site, listen("127.0.0.1", 0) as listener:
        served = Served(site, f"http://127.0.0.1:{listener.getsockname()[1]}")
        server = http_server(site)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield served
        finally:
            for client in served.clients:
                client.close()
            server.should_exit = True
            thread.join()
