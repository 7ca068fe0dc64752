"""Generated rules with sheets, lists, loops and steps, each beside a Python function that does the same."""

import random
from collections import Counter
from fractions import Fraction
from itertools import count
from types import SimpleNamespace

import pytest

from dicewright import Roll, load_text

HEAD = """
sheet hero { hp: 0..4 }
rule hurt(who: hero) { who.hp -= d2 }
rule scene(a: hero, b: hero) {
  let n = 0; let bag = [b]; let w = if d2 == 1 then a else b
"""


class Generator:
    """Each method gives a text, and a function of the state `s`, whose `die()` is a d2."""

    def __init__(self, seed):
        self.random, self.steps = random.Random(seed), []

    def test(self, names):
        who, limit = self.random.choice(names), self.random.randrange(4)
        return self.random.choice(
            [
                ("d2 == 1", lambda s: s.die() == 1),
                (f"{who}.hp > {limit}", lambda s: getattr(s, who).hp > limit),
                (f"{who} == a", lambda s: getattr(s, who) is s.a),
                (f"count(bag) <= {limit}", lambda s: len(s.bag) <= limit),
            ]
        )

    def block(self, names, depth):
        lines = [self.line(names, depth) for _ in range(self.random.randint(1, 2))]
        return "{ " + "; ".join(text for text, _ in lines) + " }", lambda s: [run(s) for _, run in lines]

    def line(self, names, depth):
        who, (test, holds) = self.random.choice(names), self.test(names)

        def heal(s, by):
            getattr(s, who).hp = min(max(getattr(s, who).hp + by, 0), 4)

        plain = [
            (f"hurt({who})", lambda s: heal(s, -s.die())),
            (f"{who}.hp += 1 if {test}", lambda s: holds(s) and heal(s, 1)),
            (f"n += {who}.hp", lambda s: setattr(s, "n", s.n + getattr(s, who).hp)),
            ("n += total([x.hp for x in bag])", lambda s: setattr(s, "n", s.n + sum(x.hp for x in s.bag))),
            (
                "if true then { bag = [x for x in bag if x.hp > 1] }",
                lambda s: setattr(s, "bag", [x for x in s.bag if x.hp > 1]),
            ),
            (
                f"bag += {who} if count(bag) < 3",
                lambda s: len(s.bag) < 3 and setattr(s, "bag", [*s.bag, getattr(s, who)]),
            ),
        ]
        sort = self.random.choice(["plain", "plain", "if", "for", "repeat"]) if depth else "plain"
        if sort == "plain":
            return self.random.choice(plain)
        it = f"it{depth}"
        block, run = self.block([*names, it] if sort == "for" else names, depth - 1)
        if sort == "if":
            return f"if {test} then {block}", lambda s: holds(s) and run(s)
        if sort == "for":
            return f"for {it} in bag {block}", lambda s: [(setattr(s, it, one), run(s)) for one in s.bag]
        if "bag +=" in block or "repeat" in block:
            return self.random.choice(plain)
        return f"repeat {block} until rounds == 2 or {test}", lambda s: (run(s), holds(s) or run(s))

    def step(self):
        names, name, times = ["a", "b", "w"], f"step{len(self.steps)}", self.random.randint(1, 2)
        who, (block, run) = self.random.choice(names), self.block(names, 1)
        self.steps.append(name)
        text = f"may {name} up to {times} times if {who}.hp > 1 {block}"
        return text, lambda s: all(getattr(s, who).hp > 1 and run(s) for _ in range(times))


class Short(Exception):
    pass


def played(lines, draws):
    left = list(draws)

    def die():
        if not left:
            raise Short
        return left.pop(0)

    s = SimpleNamespace(a=SimpleNamespace(hp=3), b=SimpleNamespace(hp=2), n=0, die=die)
    s.bag, s.w = [s.b], s.a if die() == 1 else s.b
    for _, run in lines:
        run(s)
    return s.a.hp, s.b.hp, s.n, len(s.bag)


def every_roll(lines):
    waiting = [()]
    while waiting:
        draws = waiting.pop()
        try:
            yield draws, played(lines, draws)
        except Short:
            waiting += [(*draws, 1), (*draws, 2)]


def generated(seed):
    for attempt in count():
        generator = Generator(f"{seed} {attempt}")
        lines = [
            generator.step() if generator.random.random() < 0.3 else generator.line(["a", "b", "w"], 2)
            for _ in range(3)
        ]
        rolls = [one for one, _ in zip(every_roll(lines), range(200), strict=False)]
        if len(rolls) < 200:
            return (
                HEAD + "\n".join(text for text, _ in lines) + "\n[a.hp, b.hp, n, count(bag)] }",
                generator.steps,
                rolls,
            )


@pytest.mark.parametrize("seed", range(40))
def test_odds_rolls_and_changes_follow_the_model(seed):
    text, steps, rolls = generated(seed)
    game = load_text(text)
    values = {name: game.sheet("hero", {"name": name, "hp": hp}) for name, hp in (("a", 3), ("b", 2))}
    source = "(" * len(steps) + "scene(a, b)" + "".join(f" taking {name})" for name in steps)
    odds = Counter()
    for draws, result in rolls:
        odds[result] += Fraction(1, 2 ** len(draws))
    assert game.odds(source, values=values).outcomes == odds, text

    for draws, result in random.Random(seed).sample(rolls, min(len(rolls), 3)):
        roll = game.roll(source, values=values, dice=draws)
        assert roll.value == result and str(roll), text
        assert pressed(game, values, draws) == (result, result[:2]), text


def pressed(game, values, draws):
    """Each step is taken as a player would, with the roll saved in between."""
    left, sheets = iter(draws), list(values.values())
    roll = game.start("scene(a, b)", values=values, dice=lambda *_: next(left))
    while True:
        while not isinstance(roll, Roll):
            roll = roll.choose(True, dice=lambda *_: next(left))
        roll = Roll.from_json(roll.to_json())
        sheets = [roll.changed(one) for one in sheets]
        if not (offered := game.follow_ups(roll, sheets)):
            return roll.value, tuple(one["hp"] for one in sheets)
        roll = offered[0].call().start(dice=lambda *_: next(left))
