"""One measurement in a fresh process: `measure.py WHAT ARGUMENT...` prints JSON. run.py calls it."""

import gc
import json
import sys
import tempfile
import timeit
import tracemalloc
from pathlib import Path
from time import perf_counter

from choices import CHOICE_RULES, CHOICES
from everyday import ALONE, EVERYDAY, EVERYDAY_RULES
from sequences import CARDS, LONG_SEQUENCES, RULES, SEQUENCES
from work import CLOSE, ODDS


def _started():
    """Dicewright as it has started, with its modules and default games loaded, but no odds known."""
    import dicewright
    import dicewright.api.questions
    import dicewright.api.rules
    import dicewright.exact.engine
    import dicewright.report.odds

    # The package binds its names on first use.
    assert dicewright.odds and dicewright.load().main_rolls
    return dicewright


def _listed(chances):
    return [[value, hex(chance.numerator), hex(chance.denominator)] for value, chance in chances]


def our_odds(source, rules=None):
    dicewright = _started()
    if source in (*SEQUENCES, *LONG_SEQUENCES, *CHOICES, *EVERYDAY, *ALONE):
        with tempfile.TemporaryDirectory() as folder:
            own = EVERYDAY_RULES if source in (*EVERYDAY, *ALONE) else RULES
            Path(folder, "own.dice").write_text(CHOICE_RULES if source in CHOICES else CARDS + own)
            rules = dicewright.load(Path(folder, "own.dice"))
        return _timed(rules.odds, source)
    return _timed(dicewright.load(rules).odds, source)


def _clock():
    """The time, once the collection that the imports have made due is out of the way."""
    gc.collect()
    return perf_counter()


def _timed(odds_of, source):
    start = _clock()
    odds = odds_of(source)
    fields = [odds[field].outcomes for field in odds.fields] or [odds.outcomes]
    seconds = perf_counter() - start
    return {
        "seconds": seconds,
        "odds": _listed(fields[0].items())
        if source in ODDS | CLOSE | SEQUENCES | CHOICES | EVERYDAY
        else None,
    }


def icepool_odds(source):
    import icepool

    start = _clock()
    die = (ODDS | CLOSE | SEQUENCES | EVERYDAY)[source](icepool)
    chances = die.probabilities()
    seconds = perf_counter() - start
    values = [list(value) if isinstance(value, icepool.Vector) else value for value in die.outcomes()]
    return {"seconds": seconds, "odds": _listed(zip(values, chances, strict=True))}


def plain_search(source):
    start = _clock()
    chances = CHOICES[source]()
    return {"seconds": perf_counter() - start, "odds": _listed(chances.items())}


def _each(call):
    call()
    return min(timeit.repeat(call, number=2000, repeat=7)) / 2000


def our_roll(source):
    import dicewright

    return {"seconds": _each(lambda: dicewright.roll(source).value)}


def d20_roll(source):
    import d20

    return {"seconds": _each(lambda: d20.roll(source).total)}


def _cost(call):
    seconds = min(timeit.repeat(call, number=1, repeat=5))
    tracemalloc.start()
    call()
    return {"seconds": seconds, "bytes": tracemalloc.get_traced_memory()[1]}


def rolling(size):
    dicewright = _started()
    expression = dicewright.compile(f"push({int(size) * 4}d6 + {size}g)")
    return _cost(lambda: str(expression.roll(seed=1)))


def _long_file(rules):
    rule = "## A rule.\nrule r{0}(pool: pool, n: 0..3 = 1) {{\n  hits = count(pool + (n)d6, t{0}(n))\n}}\n"
    table = "table t{0} {{ 0: 6, 1..3: 5..6 }}\nexample r{0}(1d6) rolling 6, 1 gives {{ hits = 1 }}\n"
    return "".join((rule + table).format(number) for number in range(int(rules)))


def editing(size):
    """The language server's check of a long file: when it is opened, and after one edit."""
    _started()
    from dicewright.apps.lsp.analysis import Analysis
    from dicewright.apps.lsp.documents import Document

    path, memories, text, seconds = Path("long.dice").resolve(), {}, _long_file(size), []
    for version in (text, text.replace("t5(n)", "t6(n)")):
        start = _clock()
        assert not Analysis(
            Document(path.as_uri(), path, 1, version), {}, path.parent, "utf-16", memories
        ).problems
        seconds.append(perf_counter() - start)
    return {"opening": seconds[0], "seconds": seconds[1], "bytes": len(text)}


def loading(size):
    _started()
    from dicewright.checker.loader import Loader
    from dicewright.limits import DEFAULT_LIMITS

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.dice")
        path.write_text(_long_file(size))
        return _cost(lambda: Loader(DEFAULT_LIMITS).scope([path]))


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
