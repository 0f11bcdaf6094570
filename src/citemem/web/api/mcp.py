"""MCP over streamable HTTP. Whatever the token, these are an agent's tools."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from citemem.actions.agent import Caller
from citemem.actions.profile_pool import View
from citemem.hosts import mcp_server
from citemem.web.api.access import opened
from citemem.web.guard import MAX_BODY_BYTES
from citemem.web.site import site_of, token_of


class McpEndpoint:
    """The endpoint keeps no sessions, so any server can answer any request."""

    def __init__(self) -> None:
        self.manager = StreamableHTTPSessionManager(
            mcp_server.build_server(_caller),
            json_response=True,
            stateless=True,
            max_request_body_size=MAX_BODY_BYTES,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.manager.handle_request(scope, receive, send)


@contextmanager
def _caller(call: mcp_server.Request) -> Iterator[Caller]:
    request = call.request
    assert isinstance(request, Request)
    asked = {name: value for name, value in request.query_params.items() if value}
    usual = token_of(request).first_profile(site_of(request).config.profile)
    view = View(asked.get("profile", usual), asked.get("project"), asked.get("persona"))
    with opened(request, view) as ws:
        ws.refuse_if_off()
        yield Caller(ws)
