"""The conversation with Discord. Dice and the database are worked in threads, never on the event loop."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import aiohttp
import discord
from attrs import evolve
from discord import Interaction, InteractionType, app_commands, ui

from ...api.rules import Rules, load
from ...diagnostics import DiceError, OddsLimitError, error
from ...storage.bot_store import DAYS_KEPT, Blank, BotStore, Button, Post, Seat, StoredButton
from . import sizes
from .characters import Characters
from .commands import slash_commands
from .replies import CHAT_LIMITS, Replier
from .wording import code_block

# Discord wants a first answer within three seconds. Past this, the answer is "thinking".
PATIENCE = 1.0
# More would only take turns with the event loop at Python's one lock.
_WORKERS = 2
_MOST_FORMS = 50_000
_NOT_YOURS = "Only the player who rolled can press this."
_USED = "This roll has already been followed up."

_log = logging.getLogger(__name__)


class Bot(discord.Client):
    def __init__(self, rules: Rules, store: BotStore) -> None:
        intents = discord.Intents(guilds=True)
        super().__init__(intents=intents, allowed_mentions=discord.AllowedMentions.none(), max_messages=None)
        self._replier, self._store = Replier(load(rules, limits=CHAT_LIMITS)), store
        self._workers = ThreadPoolExecutor(_WORKERS)
        # Each player's work waits for their last, so that one player cannot take all the workers.
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        # A form must be the first answer to a press, so it cannot wait for the store.
        self._forms = {button.id: (button, owner) for button, owner in store.forms()}
        self.tree = app_commands.CommandTree(self)
        for command in slash_commands(self._replier, self):
            self.tree.add_command(command)

    async def setup_hook(self) -> None:
        await self.tree.sync()

    async def on_ready(self) -> None:
        _log.info("Ready, with %s", " ".join(f"/{command.name}" for command in self.tree.get_commands()))

    async def close(self) -> None:
        await super().close()
        self._workers.shutdown(wait=False, cancel_futures=True)

    def _turn(self, interaction: Interaction) -> asyncio.Lock:
        return self._turns.setdefault(interaction.user.id, asyncio.Lock())

    async def characters_of(self, interaction: Interaction) -> Characters:
        return await asyncio.to_thread(self._store.characters, _seat(interaction))

    async def _worked(
        self, interaction: Interaction, work: Callable[[Characters], Post], answers: int | None = None
    ) -> Post | str:
        """The reply, with its buttons and changes stored; or else why there is none."""
        try:
            kept = await self.characters_of(interaction)
            reply = await asyncio.get_running_loop().run_in_executor(self._workers, work, kept)
            if not await asyncio.to_thread(self._store.keep, _seat(interaction), reply, answers):
                return _USED
        except DiceError as mistake:
            return _explained(mistake)
        except Exception:
            _log.exception("No reply could be made")
            return "Something went wrong in the bot. Its log says what."
        self._forms |= {one.id: (one, interaction.user.id) for one in reply.buttons if one.blanks}
        while len(self._forms) > _MOST_FORMS:
            del self._forms[next(iter(self._forms))]
        return reply

    async def answer(
        self, interaction: Interaction, work: Callable[[Characters], Post], is_private: bool
    ) -> None:
        async def in_turn() -> Post | str:
            async with self._turn(interaction):
                return await self._worked(interaction, work)

        working = asyncio.create_task(in_turn())
        if (await asyncio.wait([working], timeout=PATIENCE))[0]:
            await interaction.response.send_message(**_message(working.result()))
        else:
            await interaction.response.defer(thinking=True, ephemeral=is_private)
            message = _message(await working)
            await interaction.edit_original_response(content=message["content"], view=message.get("view"))

    async def on_interaction(self, interaction: Interaction) -> None:
        """Buttons and forms are found by their id in the store, so a restart loses none."""
        if interaction.type not in (InteractionType.component, InteractionType.modal_submit):
            return
        data: Any = interaction.data
        if interaction.type is InteractionType.component and (form := self._forms.get(data["custom_id"])):
            if form[1] == interaction.user.id:
                await interaction.response.send_modal(_form(form[0]))
            else:
                await interaction.response.send_message(**_message(_NOT_YOURS))
            return
        await interaction.response.defer()
        # Held until the answer is sent, so that a second press finds the first one done.
        async with self._turn(interaction):
            stored = await asyncio.to_thread(self._store.find, data["custom_id"])
            reply = await self._pressed(interaction, stored, data)
            await interaction.followup.send(**_message(reply))
            if not stored or isinstance(reply, str):
                return
            await asyncio.to_thread(self._store.mark_sent, stored.offer)
        # The first message may have been deleted.
        with suppress(discord.NotFound):
            await interaction.edit_original_response(view=None)

    async def _pressed(self, interaction: Interaction, stored: StoredButton | None, data: Any) -> Post | str:
        if stored is None:
            return f"This button has expired: they last {DAYS_KEPT} days."
        if stored.owner != interaction.user.id:
            return _NOT_YOURS
        if stored.is_taken:
            return stored.unsent or _USED
        answers, player = dict(_filled(stored.button.blanks, data)), interaction.user.display_name
        work = partial(self._replier.press, stored=stored, answers=answers, player=player)
        return await self._worked(interaction, work, stored.offer)


def _seat(interaction: Interaction) -> Seat:
    return Seat(interaction.guild_id or 0, interaction.user.id)


def _explained(mistake: DiceError) -> str:
    if isinstance(mistake, OddsLimitError):
        # Its help speaks of limits and samples, which no player can set.
        mistake = DiceError(*(evolve(one, help="ask for less") for one in mistake.diagnostics))
    return code_block(str(mistake))


def _message(reply: Post | str) -> dict[str, Any]:
    """A refusal is for its cause alone to see."""
    if isinstance(reply, str):
        return {"content": reply, "ephemeral": True, "suppress_embeds": True}
    message: dict[str, Any] = {"content": reply.text, "ephemeral": reply.is_private, "suppress_embeds": True}
    if reply.buttons:
        view = message["view"] = ui.View(timeout=None)
        for button in reply.buttons:
            view.add_item(
                ui.Button(label=button.label, custom_id=button.id, style=discord.ButtonStyle.primary)
            )
        # Or discord.py would hold on to it, to handle its presses.
        view.stop()
    return message


def _form(button: Button) -> ui.Modal:
    form = ui.Modal(title=sizes.clipped(button.label, sizes.FORM_LABEL), custom_id=button.id)
    for at, blank in enumerate(button.blanks):
        field: ui.Item[Any] = ui.TextInput(custom_id=str(at), required=blank.required, max_length=200)
        if blank.options:
            options = [discord.SelectOption(label=option) for option in blank.options]
            field = ui.Select(
                custom_id=str(at),
                options=options,
                required=blank.required,
                min_values=max(blank.least, int(blank.required)),
                max_values=blank.most,
            )
        text = sizes.clipped(blank.name.replace("_", " ").capitalize(), sizes.FORM_LABEL)
        form.add_item(ui.Label(text=text, description=blank.help, component=field))
    form.stop()
    return form


def _filled(blanks: Sequence[Blank], data: Any) -> Iterator[tuple[str, str]]:
    for label in data.get("components", ()):
        field = label["component"]
        yield blanks[int(field["custom_id"])].name, field.get("value") or "\n".join(field.get("values") or ())


def serve(rules: Rules, store: BotStore, token: str) -> None:
    # The bot never speaks, so the libraries for voice are not missed.
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    try:
        Bot(rules, store).run(token, root_logger=True)
    except discord.LoginFailure:
        hint = "copy it again from the Bot page of your application in Discord's developer portal"
        raise error("Discord refused the token", help=hint) from None
    except (discord.DiscordException, aiohttp.ClientError, OSError) as refused:
        raise error(f"cannot work with Discord: {refused}") from None
