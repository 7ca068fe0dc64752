"""What a name in the text stands for, and where that is declared."""

from __future__ import annotations

from collections.abc import Sequence

from lsprotocol import types

from ...checker import lookup
from ...checker.builtins import BUILTINS
from ...checker.builtins.entry import Builtin
from ...checker.emit.typed_values import Fields, SheetRef, Value
from ...diagnostics import Span
from ...library.ruleset import Ruleset, Symbol
from ...syntax import tree
from .analysis import Analysis
from .places import TreePlace, place_at

Local = tree.Let | tree.Field | tree.Parameter | tree.DieDeclaration
# A loop stands for its `rounds`, and a `for` clause for its name.
Binder = Local | tree.RepeatLoop | tree.Clause | tree.ForEach | tree.Comprehension
Meaning = Symbol | Builtin | Ruleset | Binder


def definitions(analysis: Analysis, offset: int) -> list[types.Location]:
    place = place_at(analysis.ruleset, offset)
    spans = map(_declared_at, meanings(analysis, place) if place else ())
    return [analysis.location(span) for span in spans if span]


def _declared_at(meaning: Meaning) -> Span | None:
    if isinstance(meaning, Ruleset):
        return meaning.header.name.span if meaning.header else Span(meaning.source, 0, 0)
    if isinstance(meaning, tree.RepeatLoop):
        return meaning.keyword
    return None if isinstance(meaning, Builtin) or not meaning.name else meaning.name.span


def meanings(analysis: Analysis, place: TreePlace) -> Sequence[Meaning]:
    """Several if the name is declared by two used files or choices."""
    name, above = place.node, place.above
    if isinstance(name, tree.Use):
        return [used] if (used := analysis.brought_in[name]) else []
    if not isinstance(name, tree.Name) or not place.parent:
        return []
    match above:
        case tree.Header():
            return [analysis.ruleset]
        case tree.DieDeclaration() | tree.Clause() if name is above.name and place.parent.parent:
            return [above]
        case tree.Named() if name is above.name or isinstance(above, tree.ChoiceDeclaration):
            return [symbol for symbol in analysis.ruleset.symbols if symbol.name is name]
        case tree.Let() | tree.Field() | tree.Parameter() if name is above.name:
            return [_field_expected(analysis, place.parent) or above]
        case tree.Argument() if name is above.name:
            return _parameters(analysis, place.parent.above, name.key)
        case tree.Access() if name is above.name:
            # Only a record has a value here: the checker never evaluates the `surge` of `surge.level`.
            if isinstance(owner := analysis.value_of(above.owner), Fields):
                return [field] if (field := _field(analysis, owner, name.key)) else []
            if isinstance(owner, SheetRef):
                every: list[Local] = [*owner.type.declaration.entries, *owner.type.declaration.derived]
                return [one for one in every if one.name.key == name.key]
            is_local = any(binder(analysis, below) for below in place.parent.downwards())
            return [] if is_local else lookup.candidates(analysis.context(), above)
    return _of_name(analysis, place, name)


def _of_name(analysis: Analysis, place: TreePlace, name: tree.Name) -> Sequence[Meaning]:
    if local := binder(analysis, place):
        if isinstance(local, tree.Include):
            field = _field(analysis, analysis.value_of(local.record), name.key)
            return [field] if field else []
        return [local]
    symbols = analysis.ruleset.find(name.key)
    with_members = tree.ChoiceDeclaration | tree.ConstantDeclaration
    has_members = any(isinstance(symbol.declaration, with_members) for symbol in symbols)
    if isinstance(place.above, tree.Access) and not has_members:
        return [ruleset for ruleset in analysis.ruleset.rulesets if ruleset.key == name.key] or symbols
    if isinstance(place.above, tree.Parameter) and name is place.above.type:
        return symbols
    return symbols or ([BUILTINS[name.key]] if name.key in BUILTINS else [])


def binder(analysis: Analysis, place: TreePlace) -> Binder | tree.Include | None:
    """The statement or parameter that gives a name its value, if the name is a local one."""
    if not isinstance(name := place.node, tree.Name) or place.is_its_name:
        return None
    is_value = _can_be_value(place)
    for step in place.upwards():
        above = step.above
        if is_value and (found := _from_around(step, name.key)):
            return found
        if isinstance(above, tree.Parameter) and step.node is above.type:
            return None
        if not isinstance(above, tree.Block | tree.Rule):
            continue
        earlier = above.statements if isinstance(above, tree.Block) else above.parameters
        for one in reversed(earlier[: earlier.index(step.node)] if step.node in earlier else earlier):
            can_be = is_value or isinstance(one, tree.DieDeclaration)
            if can_be and isinstance(one, Local) and one.name.key == name.key:
                return one
            if is_value and isinstance(one, tree.Include):
                record = analysis.value_of(one.record)
                # A record of unknown type may hold any name.
                if not isinstance(record, Fields) or name.key in record.fields:
                    return one
    return None


def _from_around(step: TreePlace, key: str) -> Binder | tree.Include | None:
    """A loop's fields come from the round before, and a question's names from its `for`."""
    match step.above:
        case tree.RepeatLoop(block=block) if key != "rounds":
            fields = (one for one in block.statements if isinstance(one, tree.Field) and one.name.key == key)
            return next(fields, None)
        case tree.RepeatLoop() as loop:
            return loop
        case tree.ForEach() | tree.Comprehension() as each if (
            each.name.key == key and step.node is not each.source
        ):
            return each
        case tree.StepDeclaration(parameters=parameters):
            return next((one for one in parameters if one.name.key == key), None)
        case tree.SheetDeclaration(entries=entries, derived=derived):
            every: list[Local] = [*entries, *derived]
            return next((one for one in every if one.name.key == key), None)
        case tree.OddsQuestion(clauses=clauses):
            return next((one for one in clauses if one.name and one.name.key == key), None)
    return None


def _can_be_value(place: TreePlace) -> bool:
    top = next(step for step in place.upwards() if not isinstance(step.above, tree.Access))
    match top.above:
        case tree.Call(callee=declared) | tree.DiceRoll(die=declared) | tree.Of(die=declared):
            return top.node is not declared
    return True


def _parameters(analysis: Analysis, call: tree.Call, key: str) -> Sequence[Meaning]:
    symbols = lookup.candidates(analysis.context(), call.callee)
    if not symbols and isinstance(call.callee, tree.Name) and call.callee.key in BUILTINS:
        return [BUILTINS[call.callee.key]]
    declared = [symbol.declaration for symbol in symbols]
    every = [
        *(one for rule in declared if isinstance(rule, tree.Rule) for one in rule.parameters),
        *(one for sheet in declared if isinstance(sheet, tree.SheetDeclaration) for one in sheet.entries),
    ]
    return [one for one in every if one.name.key == key]


def _field_expected(analysis: Analysis, statement: TreePlace) -> tree.Field | None:
    """The field that `gives { hits = 2 }` speaks of."""
    example = statement.parent.above if statement.parent else None
    if isinstance(example, tree.Gives) and statement.above is example.expected:
        return _field(analysis, analysis.value_of(example.subject), statement.node.name.key)
    return None


def _field(analysis: Analysis, record: Value | None, key: str) -> tree.Field | None:
    """The statement that gave a record a field. Of an `if` between records, the first branch's."""
    while isinstance(record, Fields) and key in record.fields:
        match analysis.origins.get(record):
            case tree.Conditional(arms=arms):
                sources = [arms[0][1]]
            case tree.RepeatLoop(block=block):
                sources = [block]
            case tree.Block(statements=statements):
                for statement in statements:
                    if isinstance(statement, tree.Field) and statement.name.key == key:
                        return statement
                sources = [one.record for one in reversed(statements) if isinstance(one, tree.Include)]
            case _:
                return None
        # Each step goes to a record that was made earlier, so this ends.
        made = [one for one in map(analysis.value_of, sources) if isinstance(one, Fields)]
        record = next((one for one in made if one is not record and key in one.fields), None)
    return None
