"""Run in nanobot's environment: one turn of its SDK for each JSON object of arguments."""

import asyncio
import json
import sys

from nanobot import Nanobot


async def main():
    bot = Nanobot.from_config()
    for turn in sys.argv[1:]:
        print((await bot.run(**json.loads(turn))).content)
    await bot.aclose()


asyncio.run(main())
