"""A Pydantic AI agent that remembers from one conversation to the next."""

from pydantic_ai import Agent

from citemem.hosts.pydantic_ai import MemoryCapability

with MemoryCapability() as memory:
    agent = Agent("openai:gpt-6.1-sol", capabilities=[memory])
    agent.run_sync("I'm allergic to peanuts.")
    print(agent.run_sync("What can I cook tonight?").output)
