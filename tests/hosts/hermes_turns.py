"""Run in Hermes's environment: one turn for each JSON object, set up as its gateway does."""

import json
import sys

from run_agent import AIAgent

for turn in map(json.loads, sys.argv[2:]):
    message = turn.pop("message")
    agent = AIAgent(base_url=sys.argv[1], api_key="none", model="scripted", quiet_mode=True, **turn)
    print(agent.run_conversation(message)["final_response"])
    agent.shutdown_memory_provider()
