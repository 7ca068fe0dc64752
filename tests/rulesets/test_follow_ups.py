"""A step knows its roll, even after that was saved."""

from pathlib import Path

import pytest

from dicewright import DiceError, Roll, load, roll


def after(first, source, **options):
    return roll(source, values={"last": Roll.from_json(first.to_json())}, **options)


@pytest.mark.parametrize("seed", range(10))
def test_each_item_wears_down_by_its_own_dice(seed):
    gear = [{"name": name, "bonus": bonus} for name, bonus in zip("ABCDE", (2, 0, 1, 3, 1), strict=True)]
    mia = load().sheet("character", {"name": "Mia", "hope": 1, "gear": gear})
    pushed = after(roll("test(mia, 4, mia.gear)", values={"mia": mia}, seed=seed), "push(last)", seed=-seed)
    faces, now = pushed.value["dice"], pushed.changed(mia)
    own = [faces[4:6], (), faces[6:7], faces[7:10], faces[10:]]
    assert len(faces) == 11 and now["hope"] == (1 not in faces[:4])
    assert [one["bonus"] for one in now["gear"]] == [len(dice) - dice.count(1) for dice in own]


def test_a_push_saved_in_format_1_keeps_its_locks():
    text = (Path(__file__).parents[1] / "api" / "saved_roll_format_1.json").read_text(encoding="utf-8")
    # It shows 6 1 5 1 5 and 2 4, so four dice are rolled.
    second = after(Roll.from_json(text), "push(last)", dice=[1, 2, 1, 2]).value
    assert (second["hope_lost"], second["gear_lost"]) == (3, 1)


@pytest.mark.parametrize(
    "source",
    ["attempt(2d6, npc = true)", "attribute_roll(2, npc = true)", 'test(character("Thug", npc = true), 2)'],
)
def test_an_npcs_roll_is_never_pushed(source):
    first = roll(source, dice=[2, 3])
    assert load().follow_ups(first) == ()
    with pytest.raises(DiceError, match="not on offer"):
        after(first, "push(last)")


def test_a_pushed_attack_keeps_its_damage():
    first = roll('attack(character("Mia"), 1, item("Knife", 1, damage = 2))', dice=[6, 3])
    assert (first.value["damage"], after(first, "push(last)", dice=[6]).value["damage"]) == (2, 3)


def test_an_awarded_surge_keeps_who_wins_a_tie():
    for defender, wins in (("npc", True), ("player", False)):
        behind = roll(f"melee(1, 1, defender = {defender})", dice=[2, 5])
        assert after(behind, "award_attacker(last)", dice=[3]).value["success"] is wins
