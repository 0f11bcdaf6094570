"""The memory tool in a loop of your own, here on the OpenAI client."""

from openai import OpenAI

from citemem import Memory
from citemem.hosts.plain import MemoryTool

prompt = "I'm allergic to peanuts. What can I cook tonight?"

with Memory() as memory, MemoryTool() as tool:
    memory.record("dinner", "user", prompt)
    items = [{"role": "user", "content": prompt}]
    while True:
        answer = OpenAI().responses.create(
            model="gpt-6.1-sol",
            instructions=memory.context(prompt, session="dinner"),
            input=items,
            tools=[{"type": "function", "strict": False, **tool.schema}],
        )
        calls = [item for item in answer.output if item.type == "function_call"]
        if not calls:
            break
        items += answer.output
        for call in calls:
            reply = tool(call.arguments, session="dinner")
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": reply})
    memory.record("dinner", "assistant", answer.output_text)
    print(answer.output_text)
