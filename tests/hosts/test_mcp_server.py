"""The official client, over standard input and output."""

import asyncio
import os
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters

from citemem.actions.lazy_profile import LazyProfile
from citemem.hosts.mcp_server import build_server

BEES = {"action": "add", "text": "The user keeps bees.", "target": "user"}


def talk(conversation, server, mode="auto"):
    async def run():
        async with Client(server, mode=mode) as client:
            await conversation(client)

    asyncio.run(run())


def command(*flags):
    arguments = ["-m", "citemem", "mcp", *flags]
    return StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))


async def told(client, name, **arguments):
    return (await client.call_tool(name, arguments)).content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_saves_searches_and_reads(mode, memory):
    async def conversation(client):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["memory", "search", "context", "why"]
        assert (await told(client, "memory", **BEES)).startswith("Saved as #1")
        assert "keeps bees" in await told(client, "search", query="bees")
        assert "unverified" in await told(client, "context")
        assert "Reported" in await told(client, "why", fact=1)
        wrong = await client.call_tool("why", {"fact": 99})
        assert wrong.is_error and "no fact #99" in wrong.content[0].text
        files = {file.name: file.uri for file in (await client.list_resources()).resources}
        assert "keeps bees" in (await client.read_resource(files["USER.md"])).contents[0].text

        memory.freeze()
        assert "Answer without memory" in await told(client, "memory", **BEES)
        with pytest.raises(MCPError, match="frozen"):
            await client.read_resource(files["USER.md"])

    talk(conversation, command(), mode)


def test_a_server_that_is_off_says_so_and_writes_no_byte(home):
    async def conversation(client):
        assert "Memory is off" in await told(client, "memory", **BEES)
        assert (await client.list_resources()).resources == []

    talk(conversation, command("--no-memory", "--memory"))
    assert not home.exists()


def test_resources_are_the_memory_files_as_prompts_may_see_them(memory):
    secret = "sk-ant-api03-" + "Zq7xK2mP9vL4" * 6
    memory.path("USER.md").write_text(f"- I keep bees.\n- My key is {secret}\n")

    async def conversation(client):
        text = (await client.read_resource("citemem:///USER.md")).contents[0].text
        assert "bees" in text and secret not in text
        for name in ("memory.db", "../../config.toml", "projects/other-1/MEMORY.md"):
            with pytest.raises(MCPError, match="no resource"):
                await client.read_resource(f"citemem:///{name}")

    with LazyProfile() as link:
        talk(conversation, build_server(lambda request: link.caller(None)))
