"""What a session keeps, as the rules of today see it.

A kept value stays as it was stored. Each line gets it by name: a choice's value by its own, and a die or card
by what it shows. What the rules no longer have is set aside, and comes back if they do.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from attrs import evolve

from ...checker.compiler import DECKS, compile_tree
from ...checker.resuming import LAST
from ...diagnostics import DiceError, Fault, InputError, Source, Span, shorten
from ...library.ruleset import Scope
from ...library.typed_rules import TypedRules
from ...limits import Limits
from ...names import fold, listing
from ...play import OpenRoll
from ...storage.session_state import Environment
from ...syntax import tree
from ...syntax.grammar import lex
from ...values import Choice, Die, Faces, Kind, Option, Pile, PoolResult, Record, Sheet, written_face

_NOWHERE = Span(Source(""), 0, 0)


def _words(text: str) -> set[str]:
    """Those that may be names, also inside quoted text."""
    return set(re.findall(r"[^\W\d]\w*", fold(text))) | {fold(token) for token in lex(text)}


def _face(die: Die) -> str:
    """As it is known by name."""
    number = [] if die.kind.is_symbolic or die.is_blank else [str(die.face)]
    return " ".join([*number, *sorted(fold(str(symbol)) for symbol in die.symbols)])


class Rebinding:
    def __init__(self, kept: Environment, scope: Scope, limits: Limits) -> None:
        self._kept, self._scope, self._limits = kept, scope, limits
        self._kinds: dict[Kind, Kind] = {}
        self._faces: dict[Kind, dict[str, int]] = {}

    def values_for(self, text: str, with_full_decks: bool = True) -> dict[str, Any]:
        """The decks, and the values that a text may read.

        Without full decks, it can try other counts in them.
        """
        decks = {deck: pile for deck, pile in self.decks.items() if with_full_decks or pile.gone}
        values = self._named(" ".join([text, *(deck.name for deck in decks)]))
        return {DECKS: decks, **values} if decks else values

    def _named(self, text: str) -> dict[str, Any]:
        names = _words(text)
        waiting = list(self._scope.named) if isinstance(self._scope, TypedRules) else []
        while called := [item for item in waiting if item.name.key in names]:
            names |= _words(" ".join(item.span.text for item in called))
            waiting = [item for item in waiting if item not in called]
        if isinstance(last := self._kept.values.get(LAST), OpenRoll) and not names.isdisjoint(
            map(fold, last.steps)
        ):
            names.add(LAST)
        return {name: self.value(name) for name in self._kept.values if name in names}

    def value(self, name: str) -> Any:
        try:
            return self._fitted(self._kept.values[name])
        except Fault as fault:
            hint = "it comes back if the rules do; to go on without it, give the name a new value with let"
            raise Fault(f"{name} is set aside: {fault.message}", hint, InputError).at() from None

    @cached_property
    def _piles(self) -> tuple[dict[Kind, Pile], dict[Kind, Pile]]:
        """The decks of today, and under their old decks the drawn cards that those no longer have."""
        decks: dict[Kind, Pile] = {}
        aside: dict[Kind, Pile] = {}
        for old, pile in self._kept.decks.items():
            new, unfit = self._kind(old), []
            before = decks.get(new, Pile())
            if new == old and not before.gone:
                decks[new] = pile
                continue
            gone, left = list(before.gone), Counter(new.faces if new.is_deck else ()) - Counter(before.gone)
            for face in pile.gone:
                if (place := self._place(old.die(face), new)) is not None and left[place]:
                    left[place] -= 1
                    gone.append(place)
                else:
                    unfit.append(face)
            decks |= {new: Pile(tuple(gone), max(pile.shuffles, before.shuffles))} if new.is_deck else {}
            aside |= {old: evolve(pile, gone=tuple(unfit))} if unfit and new != old else {}
        return decks, aside

    @property
    def decks(self) -> dict[Kind, Pile]:
        return self._piles[0]

    def decks_after(self, piles: Mapping[Kind, Pile]) -> Mapping[Kind, Pile]:
        """What to keep of how a roll left them. A shuffle also puts back the cards that were set aside."""
        if piles == self.decks:
            return self._kept.decks
        aside = self._piles[1].items()
        return {**piles, **{d: p for d, p in aside if piles.get(self._kind(d), p).shuffles <= p.shuffles}}

    def set_aside(self) -> Iterator[str]:
        """A line for each thing that no longer fits."""
        for name in self._kept.values:
            try:
                self.value(name)
            except DiceError as unfit:
                yield unfit.diagnostics[0].message
        for deck, pile in self._piles[1].items():
            cards = listing(shorten(written_face(deck.die(face))) for face in pile.gone)
            yield f"drawn cards that {deck.name} no longer has are set aside: {cards}"

    def _fitted(self, value: Any) -> Any:
        match value:
            case Option():
                return self._option(value)
            case Faces():
                return evolve(value, symbols=frozenset(map(self._option, value.symbols)))
            case Die():
                return self._die(value)
            case PoolResult(dice=dice, shown=shown):
                fitted = tuple(map(self._die, dice))
                return (
                    value
                    if fitted == dice
                    else PoolResult(fitted, value.modifier, fitted if shown is dice else self._fitted(shown))
                )
            case Sheet():
                return value
            case OpenRoll():
                return evolve(value, result=self._fitted(value.result))
            case dict():
                return Record((name, self._fitted(item)) for name, item in value.items())
            case tuple():
                return tuple(map(self._fitted, value))
        return value

    def _option(self, option: Option) -> Option:
        found = [one.meaning for one in self._scope.find(fold(option.choice.name))]
        found += [one.meaning for used in self._scope.rulesets for one in used.find(fold(option.choice.name))]
        choices = [one for one in found if isinstance(one, Choice)]
        if not choices or option.choice in choices:
            return option
        if new := choices[0].option(str(option)):
            return new
        raise Fault(f"{option.choice.name} no longer has {option}")

    def _die(self, die: Die) -> Die:
        if (kind := self._kind(die.kind.unowned)) == die.kind:
            return die
        # A die that was compounded or moved shows no face of its kind, and never did.
        if not kind.symbols and not die.kind.symbols and die.face not in die.kind.distinct:
            return evolve(die, kind=kind)
        if (place := self._place(die.kind.die(die.drawn), kind)) is None:
            raise Fault(f"{kind.name} no longer has {shorten(_face(die)) or 'a blank face'}")
        new = evolve(kind.die(place), locked=die.locked, exploded=die.exploded)
        return new if kind.is_symbolic else new.showing(die.face)

    def _place(self, die: Die, kind: Kind) -> int | None:
        if not kind.symbols:
            return die.face if die.face in kind.distinct and _face(die) == str(die.face) else None
        if kind not in self._faces:
            self._faces[kind] = {_face(kind.die(face)): face for face in sorted(kind.distinct, reverse=True)}
        return self._faces[kind].get(_face(die))

    def _kind(self, held: Kind) -> Kind:
        """The die or deck that has its name now, if one has."""
        if held not in self._kinds:
            self._kinds[held] = held
            if held.ruleset and not held.ruleset.startswith(Kind.IN_A_BLOCK):
                scope = next((one for one in self._scope.rulesets if one.key == held.ruleset), self._scope)
                none = tree.DiceRoll(_NOWHERE, tree.Number(_NOWHERE, 0), tree.Name(_NOWHERE, held.name))
                with suppress(DiceError):
                    nodes = compile_tree(none, scope, self._limits, self._named(held.name)).nodes
                    self._kinds[held] = next(filter(None, (arg.known(Kind) for arg in nodes[0].args)), held)
        return self._kinds[held]
