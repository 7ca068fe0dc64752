"""What each short cut of the engine wins: `python tests/benchmarks/methods.py [thresholds] [NAME…]`.

With `thresholds`, it shows how the time of the questions goes with each threshold of `base/tuning.py`.
"""

import sys
from collections import defaultdict
from itertools import product
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from types import ModuleType
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).parents[1]))

import sequences
from choices import CHOICE_RULES, CHOICES
from everyday import ALONE, EVERYDAY, EVERYDAY_RULES
from work import CLOSE, LARGE, ODDS

import dicewright
from dicewright.exact.base import tuning
from support.methods import table

CARDS = "choice suit = clubs, diamonds, hearts, spades; deck card { [2..14, suit]: 1 }; "
QUESTIONS = {
    "unrolling": "let p = 4d12; total((repeat { p = highest(p + 1d12, 4) } until rounds == 3).p)",
    "clamping": "let a = 12; let b = 12; (repeat { a = a - d8!; "
    "b = b - d8! * count(a > 0) } until a <= 0 or b <= 0).a > 0",
    "first passage": CARDS + "let t = 0; (repeat { t = t + total(1card) } until t >= 25).rounds",
    "split tallies": "let k = choose(3d30); total(k + (3 - count(k))d30)",
    "dominance": "total(choose(5d10, 3))",
    "fresh dice": "highest(reroll(6d20, 1, limit = 1), 2)",
    "bounded counts": "let a = 8d8; let b = 8d8; let p = cancel(a, b, at_most = true); "
    "[count(p) > 0, highest(p)]",
    "numbers as dice": "let a = d40 * 1; let b = d40 * 2; let c = d40 * 3; let e = d40 * 4; "
    "max(a, b, c, e) - min(a, b, c, e)",
    "dealing": CARDS + "total(5card)",
    "exploding hand": CARDS + "total(explode(3card, 12..))",
    "multiplicity": "total(best_run(7d10))",
    "symmetry": "let p = 0d8; (repeat { p = p + 1d8 } until largest_set(p) == 3).rounds",
    "negative binomial": "200d6!",
    "dense sum": "150d100",
    "best die": "lowest(100d6 + 100d8 + 100d100 + 100d1000)",
    "uniform dice": "highest(100d100, 20)",
    "few kept": "highest(compound(20d20), 8)",
    "identical dice": "highest(reroll(100d20, 1), 40)",
    "nested dice": "highest(20d4 + 20d6 + 20d8 + 20d10 + 20d12, 20)",
    "largest set": "largest_set(30d10)",
    "extremes": "let p = 8d60; highest(p) - lowest(p)",
    "thresholds": "let p = 40d10; [highest(p, 8), count(p, 1)]",
    "packed sweep": "highest(cancel(16d10, 16d10, matching = true))",
    "streaming": "highest(reroll(3d20 + 2d12, ..2, limit = 1), 1)",
    "convolution": "3d200 - 3d200",
    "race": "let a = 0; let b = 0; (repeat { a = a + d6; b = b + d6 } until a >= 80 or b >= 80).a >= 80",
}
# For the thresholds that no other question comes near.
NEAR_THRESHOLDS = [
    "highest(reroll(100d20, 1), 10)",
    "highest(600d6, 100)",
    "count(200d6, 6) >= 40 and count(200d6, 1) < 30",
    "let p = 500d6; count(p, 6) >= 2 and count(p, 5) >= 2 and count(p, 4) >= 2 and count(p, 3) >= 2",
    "rule square(n) = n * n * 100; each(30d6, square)",
    "4d6! >= 100",
    "4d6! > 3d8!",
    "2d100! >= 900",
    "let n = 0; (repeat { n = n + d6 } until d6 == 1).n >= 100",
    "let n = 5; (repeat { n = n + (if d6 >= 5 then 1 else -1) } until n == 0).rounds <= 20",
]


def seconds(source, rules=None):
    start = process_time()
    try:
        dicewright.odds(source, rules=rules)
    except dicewright.OddsLimitError:
        return inf
    return process_time() - start


def short_cuts(names):
    print("| Method | With it, ms | Without, ms | Ratio |\n|---|--:|--:|--:|")
    for name in names:
        source = QUESTIONS[name]
        with table() as used:
            quick = min(seconds(source), seconds(source))
        assert name in used, name
        # Without streaming, only enumeration is left.
        with table(forcing="enumeration") if name == "streaming" else table(without=[name]):
            plain = seconds(source)
        print(f"| {name} | {quick * 1e3:.1f} | {plain * 1e3:.0f} | {plain / quick:.0f}× |", flush=True)


class Watched(ModuleType):
    """Notes which thresholds a question reads."""

    def __getattribute__(self, name):
        READ.add(name)
        return super().__getattribute__(name)


READ = set()


def thresholds(names):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "all.dice")).write_text(
            "use surge\nuse pulp_city\n" + CHOICE_RULES + sequences.CARDS + sequences.RULES
        )
        (other := Path(folder, "everyday.dice")).write_text(sequences.CARDS + EVERYDAY_RULES)
        asked = [(source, None) for source in [*QUESTIONS.values(), *ODDS, *CLOSE, *LARGE, *NEAR_THRESHOLDS]]
        asked += product([*sequences.SEQUENCES, *CHOICES], [dicewright.load(path)])
        asked += product([*EVERYDAY, *ALONE], [dicewright.load(other)])
    usual, readers, tuning.__class__ = {}, defaultdict(list), Watched
    for one in asked:
        READ.clear()
        usual[one] = min(seconds(*one), seconds(*one))
        for name in READ:
            readers[name].append(one)
    print("| Threshold | Questions | At an eighth | At eight times |\n|---|--:|--:|--:|")
    for name in names or [name for name in vars(tuning) if name.isupper()]:
        value, cells = getattr(tuning, name), []
        for other in (value // 8, value * 8):
            with patch.object(tuning, name, other):
                ratios = [slowdown(one, usual[one]) for one in readers[name]] or [1]
            cells.append(f"{min(ratios):.1f} to {max(ratios):.1f}")
        print(f"| `{name}` | {len(readers[name])} | {cells[0]} | {cells[1]} |", flush=True)


def slowdown(question, usual):
    """Times under 20 ms count for little, and a change is timed twice to tell it from noise."""
    ratio = (seconds(*question) + 0.02) / (usual + 0.02)
    return min(ratio, (seconds(*question) + 0.02) / (usual + 0.02)) if 1.3 < ratio < inf else ratio


if __name__ == "__main__":
    thresholds(sys.argv[2:]) if sys.argv[1:2] == ["thresholds"] else short_cuts(sys.argv[1:] or QUESTIONS)
