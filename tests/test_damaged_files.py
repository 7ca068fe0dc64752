"""Whatever is wrong with something stored, it is refused or it works. `--programs 20000` tries more."""

import random
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

import dicewright
from dicewright import DiceError, Limits, Roll
from dicewright.api.sessions.session import LiveSession
from dicewright.storage import session_format
from support.damage import damaged

HERE = Path(__file__).parent
LIMITS = Limits(dice=300, odds_work=100_000)
RULES = dicewright.load(["electric_state", "poker", "genesys"], limits=LIMITS)
ROLLS = ["push(3d6 + 1g)", "deal(3)", "2boost", "[2d6!! + 1, 4dF]", "repeat { x = 2d4kh1 } until x > 2"]
ROLLS += ["choose(3d6)", 'a = d6 > 3, b = 2..5, c = hearts, e = "text", dice = repeat(2, d4)']


def use_roll(text):
    roll = Roll.from_json(text)
    assert Roll.from_json(roll.to_json()).value == roll.value
    str(roll), roll.to_markdown(), list(map(str, roll.warnings))
    for source in ("last", "push(last)", "reroll(last.dice) + 1card"):
        with suppress(DiceError):
            str(RULES.roll(source, values={"last": roll}, seed=1))
            str(RULES.odds(source, values={"last": roll}))


def use_waiting_roll(text):
    waiting = RULES.resume(text)
    str(waiting), waiting.to_json()
    str(waiting.choose("best"))


def use_session(text):
    session = LiveSession(session_format.load(text), seed=1, limits=LIMITS)
    for line in ("log", "yes", "push(last)", "undo", "undo", "last", "1d6"):
        with suppress(DiceError):
            session.run(line)
        session_format.load(session_format.dump(session.state))


def stored(pattern):
    return [path.read_text(encoding="utf-8") for path in sorted(HERE.glob(pattern))]


def saved_rolls():
    rolls = (RULES.roll(source, seed=1, best="choose" in source) for source in ROLLS)
    return [*stored("api/saved_roll_*.json"), *(roll.to_json() for roll in rolls)]


def waiting_rolls():
    last = {"last": RULES.roll("2d6 + 1card", seed=1)}
    return [
        RULES.start("count(choose(last) + choose(2d4), 2)", values=last, seed=1, choices=["all"]).to_json(),
        RULES.start("choose(reroll(lock(4d6, 1)))", seed=1).to_json(),
    ]


@pytest.mark.parametrize(
    ("texts", "use"),
    [
        (saved_rolls, use_roll),
        (waiting_rolls, use_waiting_roll),
        (lambda: stored("session/*.session"), use_session),
    ],
    ids=["saved roll", "waiting roll", "session"],
)
def test_it_is_refused_or_it_works(texts, use, request):
    sound, verdicts = texts(), Counter()
    for text in sound:
        use(text)
    for seed in range(request.config.getoption("--programs") // 2):
        text = damaged(sound[seed % len(sound)], random.Random(seed))
        try:
            use(text)
            verdicts["works"] += 1
        except DiceError as error:
            str(error)
            verdicts["refused"] += 1
    print(dict(verdicts))
    assert min(verdicts["works"], verdicts["refused"]) > verdicts.total() / 20, verdicts
