"""The bot keeps each player's characters, and a button pays its cost once."""

import asyncio
import re
import sqlite3
import threading
from contextlib import closing

import pytest

from dicewright.apps.bot import characters
from dicewright.storage.bot_store import BotStore
from support.discord_stand_in import EPHEMERAL, buttons

pytestmark = pytest.mark.asyncio

GAME = """
sheet tool { edge: 0..9 }
sheet hero { might, wits: 1..5 = 2; luck: 0..9 = 5; tools: list of tool = [] }
rule test(who: hero, skill: 1..5 from who, using: list of tool from who = []) {
  score = skill + total([it.edge for it in using])
  may retry if who.luck > 0 { score += d1000000; who.luck -= 2 }
}
rule duel(who: hero, target: hero) { target.luck -= who.might }
rule dare(who: hero) { who.luck -= choose([1, 2]) }
main test { shows = score }
main duel
main dare
"""


async def said(sending):
    return await (await sending).first("message")


async def text(sending):
    return (await said(sending))["content"]


@pytest.fixture
def table(discord, start, write):
    async def table(makes=True):
        await start(write("game.dice", GAME))
        entries = 'wits = 4, tools = [tool("Rope", 1), tool("Iron bar", 3)]'
        return makes and await said(discord.command("character make", name="Zoë O'Brien", entries=entries))

    return table


async def luck(discord, user=7, **which):
    return int(re.search(r"luck +(\d)", await text(discord.command("character show", user, **which)))[1])


async def test_make_change_switch_and_delete(discord, table):
    made = await table()
    assert made["flags"] & EPHEMERAL and "Iron bar (edge 3)" in made["content"]
    assert "Luck 5 → 9" in await text(discord.command("character change", entry="luck", add="7"))
    assert "edge 3 → 2" in await text(
        discord.command("character change", entry="tools.iron_bar.edge", to="2")
    )
    assert "→ Iron bar." in await text(discord.command("character change", entry="tools", remove="Rope"))
    assert "a name of its own" in await text(discord.command("character make", name="zoë o'brien"))
    await said(discord.command("character make", name="Bo"))
    assert await luck(discord) == 5
    await said(discord.command("character switch", name="Zoë O'Brien"))
    await table(makes=False)
    assert await luck(discord) == 9
    await said(discord.command("character delete", name="Zoë O'Brien"))
    assert await luck(discord) == 5
    assert await discord.suggestions("character show", name="") == {"Bo": "Bo"}


@pytest.mark.parametrize(
    ("entries", "words"),
    [("wits = 9", "from 1 to 5"), ("wit = 2", "did you mean wits"), ("); (1", "not"), ("wits 4", "error")],
)
async def test_bad_entries_make_nobody(discord, table, entries, words):
    await table(makes=False)
    assert words in await text(discord.command("character make", name="Bo", entries=entries))
    assert "you keep no character" in await text(discord.command("character show"))


async def test_there_is_a_cap(discord, table, monkeypatch):
    monkeypatch.setattr(characters, "MOST", 1)
    await table()
    assert "you can keep 1" in await text(discord.command("character make", name="Bo"))


async def test_a_main_roll_reads_the_active_character(discord, table):
    await table()
    assert await discord.suggestions("test", skill="") == {"might (2)": "might", "wits (4)": "wits"}
    assert await discord.suggestions("test", using="Rope, ir") == {"Rope, Iron bar": "Rope, Iron bar"}
    assert "Score 8" in await text(discord.command("test", skill="wits", using="rope, Iron bar"))
    assert "Score 3" in await text(discord.command("test", skill="3"))
    assert "twice" in await text(discord.command("test", skill="3", using="Rope, rope"))
    assert "**5**" in await text(discord.command("roll", dice="me.wits + 1"))
    await said(discord.command("character make", name="Bo"))
    await said(discord.command("duel", target="Zoë O'Brien"))
    assert (await luck(discord), await luck(discord, name="Zoë O'Brien")) == (5, 3)


async def test_nobody_reads_or_changes_anothers(discord, table):
    await table()
    await said(discord.command("character make", 8, name="Rival"))
    assert "cannot be" in await text(discord.command("duel", 8, target="Zoë O'Brien"))
    assert "no name called" in await text(discord.command("roll", 8, dice="zoë_o_brien.luck"))
    assert "no character called" in await text(discord.command("character delete", 8, name="Zoë O'Brien"))
    assert list(await discord.suggestions("duel", 8, target="")) == ["Rival"]
    discord.server = 40
    assert "you keep none" in await text(discord.command("test", skill="1"))


async def test_a_button_pays_once_whatever_happens(discord, table):
    await table()
    (retry,) = buttons(await said(discord.command("test", skill="wits")))
    assert retry["label"] == "Retry: Luck −2"
    await said(discord.command("character change", entry="luck", to="8"))
    discord.refuses_messages = True
    lost = await (await discord.press(retry)).first("refused")
    discord.refuses_messages = False
    await table(makes=False)
    messages = [await press.first("message") for press in [await discord.press(retry) for _ in range(4)]]
    assert [one["content"] for one in messages if not one["flags"] & EPHEMERAL] == [lost["content"]]
    assert "Luck 8 → 6" in lost["content"] and await luck(discord) == 6


async def test_a_waiting_roll_overwrites_no_later_change(discord, table):
    await table()
    one, _ = buttons(await said(discord.command("dare")))
    await said(discord.command("character change", entry="luck", to="8"))
    assert "has changed" in await text(discord.press(one)) and await luck(discord) == 8


async def test_a_press_is_answered_before_the_store_is_read(discord, table, monkeypatch):
    await table()
    (retry,) = buttons(await said(discord.command("test", skill="wits")))
    is_free, find = threading.Event(), BotStore.find
    monkeypatch.setattr(BotStore, "find", lambda *arguments: is_free.wait(60) and find(*arguments))
    press = await discord.press(retry)
    try:
        await asyncio.wait_for(press.first("seen"), 30)
    finally:
        is_free.set()
    assert "Luck 5 → 3" in (await press.first("message"))["content"]


async def test_a_store_from_a_later_release_is_left_alone(table, store_path):
    await table()
    with closing(sqlite3.connect(store_path)) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(Exception, match="left as it is"):
        BotStore(store_path)
