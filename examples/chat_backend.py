"""A chat back end with one memory for each user. Run it with `uvicorn chat_backend:app`."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, FastAPI, Header, Request
from fastapi.responses import JSONResponse
from openai import AsyncOpenAI
from pydantic import BaseModel

from citemem import AsyncMemory, CitememError

app = FastAPI()
model = AsyncOpenAI()


async def users_memory(x_user: Annotated[str, Header()]) -> AsyncIterator[AsyncMemory]:
    # The header stands in for your sign-in. Take the id from a session that you have verified.
    async with AsyncMemory(profile=x_user) as memory:
        yield memory


UsersMemory = Annotated[AsyncMemory, Depends(users_memory, scope="function")]


class Message(BaseModel):
    conversation: str
    text: str


@app.post("/chat")
async def chat(message: Message, memory: UsersMemory):
    earlier = await memory.turns(message.conversation)
    asked = {"role": "user", "content": message.text}
    answer = await model.responses.create(
        model="gpt-6.1-sol",
        instructions=await memory.context(message.text, session=message.conversation),
        input=[*({"role": turn.role, "content": turn.text} for turn in earlier[-20:]), asked],
    )
    learned = await memory.add(
        [asked, {"role": "assistant", "content": answer.output_text}],
        session=message.conversation,
        metadata={"channel": "web"},
    )
    return {"reply": answer.output_text, "learned": [fact.text for fact in learned]}


@app.get("/memories")
async def memories(memory: UsersMemory):
    return [
        {"id": fact.id, "text": fact.text, "because": [cited.quote for cited in fact.evidence]}
        for fact in await memory.facts()
    ]


@app.delete("/memories/{fact_id}", status_code=204)
async def forget(fact_id: int, memory: UsersMemory):
    await memory.forget(fact_id)


@app.delete("/account", status_code=204)
async def delete_account(memory: UsersMemory):
    await memory.delete_profile()


@app.exception_handler(CitememError)
async def explain(request: Request, error: CitememError):
    status = {"not_found": 404, "conflict": 409, "bad_input": 422, "too_large": 413}
    return JSONResponse({"error": error.code}, status.get(error.code, 503))
