import asyncio

import pytest
import pytest_asyncio
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from dicewright import load
from dicewright.apps.bot import client
from dicewright.storage.bot_store import BotStore
from support.discord_stand_in import TOKEN, StandIn


@pytest_asyncio.fixture(autouse=True)
async def discord(monkeypatch):
    """Every test here has discord.py pointed at the stand-in, so none can reach the live service."""
    stand_in = StandIn()
    await stand_in.start()
    monkeypatch.setattr(Route, "BASE", f"http://{stand_in.address}/api")
    monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", yarl.URL(f"ws://{stand_in.address}/gateway"))
    monkeypatch.delenv("DISCORD_TOKEN", raising=False)
    yield stand_in
    await stand_in.stop()
    assert stand_in.faults == []


@pytest.fixture
def store_path(tmp_path):
    return tmp_path / "buttons.sqlite3"


@pytest_asyncio.fixture
async def start(discord, store_path, monkeypatch):
    """Start a bot, after stopping the one before."""
    # However slow the machine, an answer is direct unless a test says otherwise.
    monkeypatch.setattr(client, "PATIENCE", 60)
    running = []

    async def stop():
        while running:
            bot, connection = running.pop()
            await bot.close()
            await connection

    async def start(rules):
        await stop()
        bot = client.Bot(load(rules), BotStore(store_path))
        await bot.login(TOKEN)
        connected = asyncio.ensure_future(bot.wait_for("connect", timeout=60))
        running.append((bot, asyncio.create_task(bot.connect(reconnect=False))))
        await connected
        return bot

    yield start
    await stop()
