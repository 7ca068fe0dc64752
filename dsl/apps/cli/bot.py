"""`dicewright bot`."""

from __future__ import annotations

import os
from pathlib import Path

import click
from platformdirs import user_data_path

from ...api.rules import load
from ...diagnostics import error

_TOKEN = "DISCORD_TOKEN"


@click.command(short_help="Run a Discord bot for a game.")
@click.option(
    "-r",
    "--rules",
    multiple=True,
    metavar="NAME|FILE",
    help="A shipped ruleset or .dice file, instead of the default games. Can be repeated.",
)
@click.option(
    "--store",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Where to keep characters and buttons, instead of in your own data folder.",
)
def bot(rules: tuple[str, ...], store: Path | None) -> None:
    """Run a Discord bot, with /roll, /odds, /character and a command for each of a game's main rolls.

    It reads its token from the environment variable DISCORD_TOKEN, and runs until Ctrl-C.

    \b
    Examples:
      dicewright bot -r electric_state
      dicewright bot -r my_game.dice --store buttons.sqlite3
    """
    try:
        from ...storage.bot_store import BotStore
        from ..bot.client import serve
    except ModuleNotFoundError as missing:
        if (missing.name or "").partition(".")[0] not in ("discord", "aiohttp"):
            raise
        hint = 'in the Dicewright folder, run pip install ".[discord]"'
        raise error("the bot needs the discord extra, which is not installed", help=hint) from None
    loaded = load(rules or None)
    if not (token := os.environ.get(_TOKEN, "").strip()):
        hint = "set it to the token from the Bot page of your application in Discord's developer portal"
        raise error(f"the environment variable {_TOKEN} is not set", help=hint)
    if not (token.isascii() and token.isprintable()):
        raise error(f"{_TOKEN} holds characters that no token has", help="copy the token again")
    serve(loaded, BotStore(store or user_data_path("dicewright") / "bot.sqlite3"), token)
