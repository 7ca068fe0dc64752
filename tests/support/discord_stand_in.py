"""A stand-in for Discord on loopback: its HTTP API and gateway, held to the documented limits."""

import asyncio
import json
import re
from collections import defaultdict
from itertools import count

from aiohttp import web

TOKEN = "a-token-for-the-stand-in"
EPHEMERAL = 64
_BOT = {"id": "1", "username": "dice", "discriminator": "0", "avatar": None}
_OPTION_TYPES = {str: 3, int: 4, bool: 5}


def _size(text):
    return len(text.encode("utf-16-le")) // 2


def _json(data, status=200):
    # discord.py reads JSON only under exactly this type.
    return web.Response(body=json.dumps(data).encode(), status=status, content_type="application/json")


def _check_commands(commands):
    assert len({command["name"] for command in commands}) == len(commands) <= 100
    for command in commands:
        options = command["options"]
        if options and options[0]["type"] == 1:
            _check_commands(options)
            continue
        assert len({option["name"] for option in options}) == len(options) <= 25
        assert options == sorted(options, key=lambda option: not option["required"])
        whole = 0
        for part in (command, *options):
            assert re.fullmatch(r"[-\w]{1,32}", part["name"]) and part["name"] == part["name"].lower()
            assert 1 <= _size(part["description"]) <= 100
            assert all(abs(part.get(end, 0)) < 2**53 for end in ("min_value", "max_value"))
            choices = part.get("choices", [])
            assert len(choices) <= 25 and not (choices and part.get("autocomplete"))
            texts = [str(choice[key]) for choice in choices for key in ("name", "value")]
            assert all(1 <= _size(text) <= 100 for text in texts)
            whole += sum(map(_size, [part["name"], part["description"], *texts]))
        assert whole <= 8000


def _check_message(message):
    assert 1 <= _size(message["content"]) <= 2000
    assert message["allowed_mentions"] == {"parse": []}
    rows = message.get("components", [])
    assert len(rows) <= 5 and all(len(row["components"]) <= 5 for row in rows)
    assert all(1 <= _size(one["label"]) <= 38 and len(one["custom_id"]) <= 100 for one in buttons(message))


def _check_form(form):
    assert _size(form["title"]) <= 45 and 1 <= len(form["components"]) <= 5
    for label in form["components"]:
        assert _size(label["label"]) <= 45 and _size(label["description"]) <= 100
        if options := (field := label["component"]).get("options"):
            assert field["min_values"] <= field["max_values"] <= len(options) <= 25
            assert len({option["value"] for option in options}) == len(options)


def buttons(message):
    return [button for row in message.get("components", []) for button in row["components"]]


class Exchange:
    """One interaction. `heard` has all that the bot sent for it, as (what, body)."""

    def __init__(self):
        self.heard = []
        self._changed = asyncio.Event()

    def hear(self, what, body):
        self.heard.append((what, body))
        self._changed.set()

    async def first(self, *wanted):
        async with asyncio.timeout(60):
            while not (found := [body for what, body in self.heard if what in wanted]):
                self._changed.clear()
                await self._changed.wait()
        return found[0]


class StandIn:
    def __init__(self):
        self.commands, self.faults, self.refuses_messages, self.server = {}, [], False, 4
        self._exchanges, self._ids, self._socket = defaultdict(Exchange), count(1000), None

    async def start(self):
        app = web.Application(middlewares=[self._noting_faults])
        app.add_routes(
            [
                web.get("/gateway", self._gateway),
                web.get("/api/users/@me", self._user),
                web.get("/api/oauth2/applications/@me", self._application),
                web.put("/api/applications/1/commands", self._register),
                web.post("/api/interactions/{id}/{token}/callback", self._callback),
                web.post("/api/webhooks/1/{token}", self._follow_up),
                web.patch("/api/webhooks/1/{token}/messages/@original", self._edit),
            ]
        )
        self._runner = web.AppRunner(app, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.address = f"127.0.0.1:{self._runner.addresses[0][1]}"

    async def stop(self):
        await self._runner.cleanup()

    @web.middleware
    async def _noting_faults(self, request, handler):
        try:
            return await handler(request)
        except Exception as fault:
            self.faults.append((request.path, fault))
            return _json({"code": 50035, "message": "Invalid Form Body"}, 400)

    async def _gateway(self, request):
        socket = self._socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 45_000}})
        async for frame in socket:
            if (sent := frame.json())["op"] == 1:
                await socket.send_json({"op": 11})
            elif sent["op"] == 2:
                self.intents = sent["d"]["intents"]
                ready = {"user": _BOT, "guilds": [], "session_id": "1"}
                await self._dispatch("READY", {**ready, "resume_gateway_url": f"ws://{self.address}/gateway"})
        return socket

    async def _dispatch(self, event, data):
        await self._socket.send_json({"op": 0, "t": event, "s": next(self._ids), "d": data})

    async def _user(self, request):
        is_known = request.headers["Authorization"] == f"Bot {TOKEN}"
        return _json(_BOT) if is_known else _json({"code": 0, "message": "401: Unauthorized"}, 401)

    async def _application(self, request):
        flags = {"bot_public": False, "bot_require_code_grant": False, "flags": 0}
        names = {"id": "1", "name": "dice", "description": "", "icon": None, "verify_key": ""}
        return _json({**names, **flags, "owner": _BOT})

    async def _register(self, request):
        _check_commands(commands := await request.json())
        self.commands = {command["name"]: command for command in commands}
        return _json([{**command, "id": "2", "application_id": "1"} for command in commands])

    async def _callback(self, request):
        body, exchange = await request.json(), self._exchanges[request.match_info["token"]]
        assert not exchange.heard, "an interaction has one first answer"
        what = {4: "message", 5: "thinking", 6: "seen", 8: "suggestions", 9: "form"}[body["type"]]
        if check := {"message": _check_message, "form": _check_form}.get(what):
            check(body["data"])
        exchange.hear(what, body.get("data"))
        return _json({"interaction": {"id": request.match_info["id"], "type": 2}})

    async def _follow_up(self, request):
        body, exchange = await request.json(), self._exchanges[request.match_info["token"]]
        assert exchange.heard, "a follow-up needs a first answer"
        assert exchange.heard[0][0] != "thinking", "a deferred answer is finished by an edit"
        _check_message(body)
        exchange.hear("refused" if self.refuses_messages else "message", body)
        return _json({"code": 0, "message": "No"}, 403) if self.refuses_messages else _json(self._stored())

    async def _edit(self, request):
        body, exchange = await request.json(), self._exchanges[request.match_info["token"]]
        if is_answer := exchange.heard[0][0] == "thinking":
            _check_message(body)
        exchange.hear("message" if is_answer else "edit", body)
        return _json(self._stored())

    def _stored(self):
        return {"id": str(next(self._ids)), "channel_id": "5", "type": 0, "content": "", "author": _BOT}

    async def _interact(self, kind, data, user):
        id = str(next(self._ids))
        player = {"id": str(user), "username": f"*player{user}*", "discriminator": "0", "avatar": None}
        member = {"user": player, "roles": [], "flags": 0, "permissions": "0"}
        where = {
            "guild_id": str(self.server),
            "channel": {"id": "5", "type": 0, "name": "table", "position": 0},
        }
        event = {"id": id, "token": id, "type": kind, "data": data, "member": member, **where}
        event |= {"version": 1, "application_id": "1", "attachment_size_limit": 1}
        await self._dispatch(
            "INTERACTION_CREATE", event | ({"message": self._stored()} if kind in (3, 5) else {})
        )
        return self._exchanges[id]

    def _typed(self, name, given, focused=None):
        name, _, inner = name.partition(" ")
        known = self.commands[name]["options"]
        known = next(one["options"] for one in known if one["name"] == inner) if inner else known
        assert set(given) <= {option["name"] for option in known}
        assert not focused or next(one for one in known if one["name"] == focused)["autocomplete"]
        options = [
            {"name": key, "type": _OPTION_TYPES[type(value)], "value": value, "focused": key == focused}
            for key, value in given.items()
        ]
        options = [{"name": inner, "type": 1, "options": options}] if inner else options
        return {"id": "2", "name": name, "type": 1, "options": options}

    async def command(self, name, user=7, /, **given):
        return await self._interact(2, self._typed(name, given), user)

    async def suggestions(self, name, user=7, /, **given):
        """For the last option given."""
        exchange = await self._interact(4, self._typed(name, given, list(given)[-1]), user)
        return {one["name"]: one["value"] for one in (await exchange.first("suggestions"))["choices"]}

    async def press(self, button, user=7):
        return await self._interact(3, {"custom_id": button["custom_id"], "component_type": 2}, user)

    async def submit(self, form, *texts, user=7):
        labels = []
        for label, text in zip(form["components"], texts, strict=True):
            field = {key: label["component"][key] for key in ("type", "custom_id")}
            field |= {"value": text} if field["type"] == 4 else {"values": text.splitlines()}
            labels.append({"type": 18, "component": field})
        return await self._interact(5, {"custom_id": form["custom_id"], "components": labels}, user)
