"""The page's Python, run natively."""

import json
import re
from pathlib import Path

import pytest

import dicewright
from dicewright.apps.web import build
from dicewright.apps.web.worker import reply
from dicewright.library import shipped
from support.command import run

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ask(job, **given):
    return json.loads(reply(json.dumps({"job": job, **given})))


def odds(text, totals="", job="odds", **more):
    return ask(job, text=text, path="Study.dice", totals=totals, seed="1", **more)


def exact(found):
    return [[figure["exact"] for figure in row] for row in found["value"]["answers"][0]["sheets"][0]["rows"]]


def play(table=None, dice=None, game="electric_state", **move):
    found = ask("play", game=game, saved=table and table["saved"], move=move, dice=dice)
    return found.get("value", found)


def test_running_totals():
    assert exact(odds("2d2", totals="at least")) == [["1/4", "1"], ["1/2", "3/4"], ["1/4", "1/4"]]


def test_a_study_follows_the_game_that_it_uses_even_under_its_own_name():
    text = 'use "Study.dice"\nodds it()'
    assert exact(odds(text, files={"Study.dice": "rule it() = d2"})) == [["1/2"]] * 2
    assert exact(odds(text, files={"Study.dice": "rule it() = d3"})) == [["1/3"]] * 3
    assert "there is no file" in odds(text, files={})["problems"][0]["message"]


def test_a_game_stays_in_its_folder(tmp_path):
    assert "another folder" in odds("d6", files={"../out.dice": ""})["problems"][0]["message"]
    assert not (tmp_path.parent / "out.dice").exists()


def test_places_are_counted_as_javascript_counts():
    text = 'odds "🎲" nope'
    assert odds(text)["problems"][0]["place"] == [10, 14]
    assert ask("colours", text=text)["value"][-1] == [10, 14, "name"]


def test_a_huge_table_is_cut_short_and_says_so():
    (answer,) = odds("odds d5000 all")["value"]["answers"]
    assert len(answer["sheets"][0]["rows"]) < 5000 and "cut short" in answer["notes"][0]


def test_the_export_of_an_estimate_is_the_one_shown():
    shown = odds("odds d2 sample 5000")["value"]["answers"][0]["sheets"][0]["rows"][0][0]["value"]
    odds("d6")
    assert odds("odds d2 sample 5000", job="export", form="csv")["value"].split("\n")[1].split(",")[2] == str(
        shown
    )


def test_the_csv_has_the_odds_and_the_best_play():
    written = odds("choose(1..2) * d2", job="export", form="csv", policy=True)["value"]
    assert ",4,0.5," in written and ",2,always" in written


def test_a_study_says_its_rules_and_may_still_be_typed_text():
    files = {"own.dice": "rule it() = d2"}
    for text in ('use "own.dice"\nit()', '# Mine\nuse "own.dice"\nlet r = it()\nodds r'):
        assert exact(odds(text, files=files)) == [["1/2"]] * 2
    assert odds('use "own.dice"\nit() + nope', files=files)["problems"][0]["place"] == [22, 26]
    assert "no file own.dice" in odds('use "own.dice"\npush(d6)', files={})["problems"][0]["message"]


def test_only_what_the_checker_loads_is_shared():
    files = {"a/one.dice": 'use "../two.dice"', "two.dice": '# use "secret.dice"', "secret.dice": ""}
    text = 'use "a/one.dice"\n# use "secret.dice"\nodds "use \\"secret.dice\\"" d6'
    found = ask("loaded", text=text, path="Study.dice", is_study=True, files=files)["value"]
    assert found == ["a/one.dice", "two.dice"]


def test_old_texts_are_upgraded_together():
    games = {"own.dice": "rule it() = d6 / 2 * 2"}
    studies = {"a.dice": 'use "own.dice"\nodds it() < 7 / 2', "b.dice": "-d4", "c.dice": "2d6 +"}
    found = ask("upgrade", games=games, studies=studies)["value"]
    assert found["games"] == {"own.dice": "rule it() = round_down(d6 / 2) * 2"}
    assert list(found["studies"].values()) == [
        'use "own.dice"\nodds it() < round_down(7 / 2)',
        "-1d4",
        "2d6 +",
    ]


def test_a_follow_up_that_draws_no_dice_reaches_the_table():
    first = play(game="fate", dice=[0] * 8, line="opposed(1, 0)")
    after = play(first, game="fate", action="invoke", follows=True, values={})
    assert dict(after["roll"]["fields"])["total"] == "3" and len(after["log"]) == 2 and after["followUps"]


@pytest.mark.parametrize(
    ("before", "wanted"),
    [
        ("pus", "push"),
        ("let r = push(2d6); r.hope", "hope_lost"),
        ("let r = push(2d6)\nodds r.hope", "hope_lost"),
        ("rule mine() = d6\nodds min", "mine"),
        ("use dnd5e\nodds atta", "attack"),
        ("use bla", "blades"),
    ],
)
def test_completion(before, wanted):
    found = ask("complete", before=before, after="", path="a.dice", is_study=True)["value"]
    assert wanted in [one["text"] for one in found["options"]]


def test_examples_are_checked():
    text = "example 1 gives 1\nexample d2 == 1 has chance 1/3\n"
    found = ask("check", text=text, path="a.dice")["value"]
    assert [(one["line"], one["holds"]) for one in found["examples"]] == [(1, True), (2, False)]
    assert "1/2" in found["problems"][0]["message"]


@pytest.mark.parametrize("game", ["", *shipped.names()])
def test_a_copy_of_each_game_can_be_played_and_asked_about(game):
    files = {"copy.dice": ask("template", game=game)["value"]}
    table = ask("play", game="copy.dice", saved=None, files=files)["value"]
    assert table["forms"]
    if question := ask("sample", game="copy.dice", files=files)["value"]:
        assert odds(f'use "copy.dice"\n{question}', files=files)["value"]["answers"]


@pytest.mark.parametrize("game", shipped.names())
def test_house_rules_add_to_a_game(game):
    text = ask("template", game=game, is_copy=False)["value"]
    assert ask("check", text=text, path="house.dice")["value"]["problems"] == []
    table = ask("play", game="house.dice", saved=None, files={"house.dice": text})["value"]
    labels = [form["label"] for form in play(game=game)["forms"]]
    assert sorted(form["label"] for form in table["forms"]) == sorted(["House roll", *labels])


def started(form):
    return {one["name"]: one["start"] for one in form["parameters"] if one["required"]}


@pytest.mark.parametrize("game", shipped.names())
def test_a_shipped_form_starts_at_a_roll_that_is_in_doubt(game):
    for form in play(game=game)["forms"]:
        if values := started(form):
            assert None not in values.values(), form["name"]
            move = {"action": form["name"], "follows": False, "values": values}
            preview = ask("preview", game=game, saved=None, move=move)["value"]
            assert not re.match(r"[\w ]+ (100|0)%", preview), form["name"]


def test_a_form_starts_as_the_first_example_that_works():
    text = """choice Pace = slow, fast
rule Run(far: -5..5, pace: Pace, tired: bool, luck: int) = d6 + far
main run
example run(9, slow, false, 0) fails "from"
example RUN(-2, tired = true, luck = 1 + 1, pace = Fast) > 0 has chance 2/3
example run(1, slow, false, 0) rolling 1 gives 2
"""
    (form,) = ask("play", game="a.dice", saved=None, files={"a.dice": text})["value"]["forms"]
    assert started(form) == {"far": -2, "pace": "fast", "tired": True, "luck": None}


def test_cards_show_their_suits():
    shown = dict(play(game="poker", line="deal()")["roll"]["fields"])["dice"]
    assert len(re.findall("clubs|diamonds|hearts|spades", shown)) == 5


def test_a_sheet_brings_its_forms_and_pays_for_a_push():
    assert "test" not in [form["name"] for form in play(game="electric_state")["forms"]]
    table = play(
        game="electric_state", line='let mia = character("Mia", wits = 2, hope = 4, gear = [item("Rope", 1)])'
    )
    who, attribute, using, *_ = next(form for form in table["forms"] if form["name"] == "test")["parameters"]
    assert (who["choices"], attribute["choices"][2], using["choices"]) == (["Mia"], "wits", ["Rope"])
    values = {"who": "Mia", "attribute": "wits", "using": "Rope"}
    table = play(table, game="electric_state", dice=[1, 3, 4], action="test", follows=False, values=values)
    pushed = play(table, game="electric_state", dice=[1, 1], action="push", follows=True, values={})

    def numbers(table):
        found = {one["path"]: one["number"] for one in table["kept"][0]["values"]}
        return found["mia.hope"], found["mia.gear.rope.bonus"]

    assert numbers(pushed) == (2, 0) and numbers(play(pushed, game="electric_state", line="undo")) == (4, 1)


def test_a_roll_that_was_stored_without_steps_can_still_be_pushed():
    stored = json.loads(Path(__file__).with_name("storage_format_1.json").read_text())
    table = {"saved": json.loads(stored["dicewright/1/table/electric_state"])}
    pushed = play(table, game="electric_state", dice=[6, 2], action="push", follows=True, values={})
    assert ["hope_lost", "1"] in pushed["roll"]["fields"] and not pushed["followUps"]


def test_real_dice_a_push_and_undo():
    roll = {"action": "attribute_roll", "follows": False, "values": {"attribute": 2, "gear": 1, "helpers": 0}}
    wanted = play(dice=[1, 3], **roll)["wanted"]
    assert (wanted["kind"], wanted["help"][:10], wanted["isCard"]) == ("g", "Gear dice.", False)
    first = play(dice=[1, 3, 4], **roll)
    assert first["roll"]["source"] == "attribute_roll(attribute = 2, gear = 1)"
    push = {"action": "push", "follows": True, "values": {}}
    assert ask("preview", game="", saved=first["saved"], move=push)["value"].startswith("success 31%")
    hurt = play(first, line="let hope = 3")
    pushed = play(hurt, dice=[6, 2], **push)
    assert ["hope_lost", "1"] in pushed["roll"]["fields"] and not pushed["followUps"]
    assert "not on offer" in play(pushed, **push)["problems"][0]["message"]
    undone = play(pushed, line=":undo")
    assert undone["roll"] == first["roll"] and undone["followUps"] == first["followUps"] != []


def weigh(table, *tapped):
    return ask("weigh", game="", saved=table["saved"], tapped=tapped)["value"]


def answer(table, option, dice=None):
    return play(table, dice, answer=option["answer"], logged=table["choice"]["logged"])


def test_the_best_play_is_shown_where_there_is_a_choice():
    text = 'let r = total(d6)\nodds if choose([true, false], ask = "Keep?") then r else total(d6)\nodds d2'
    assert [one["policy"] for one in odds(text)["value"]["answers"]] == [[], []]
    chosen, plain = odds(text, policy=True)["value"]["answers"]
    assert "toward the result" in chosen["goal"] and (plain["goal"], plain["policy"]) == (None, [])
    ((ask_, rows),) = (table.values() for table in chosen["policy"])
    assert ask_ == "Keep?" and sorted(pick for pick, _ in rows) == ["no", "yes"]
    written = odds(text, job="export", policy=True, form="md")["value"]
    assert written.count("| choose | when |") == 1 and "nothing to choose" not in written


def test_a_roll_waits_and_goes_on_with_real_dice():
    waiting = play(dice=[2], line="let r = total(d6); if choose([true, false]) then r else total(d6)")
    assert waiting["roll"]["steps"][0]["dice"][0]["face"] == "2" and not waiting["said"]
    keep, again = weigh(waiting)["options"]
    assert [(one["worth"], one["isBest"]) for one in (keep, again)] == [("2.00", False), ("3.50", True)]
    assert answer(waiting, again, [])["wanted"]["kind"] == "d6"
    done = answer(waiting, again, [5])
    assert (done["roll"]["fields"], done["choice"]) == ([["", "5"]], None)
    stale = play(done, answer=keep["answer"], logged=waiting["choice"]["logged"])
    assert "made already" in stale["problems"][0]["message"]
    assert weigh(play(done, line=":undo")) == weigh(waiting)


def test_tapped_dice_are_weighed():
    waiting = play(dice=[1, 6, 4], line="total(choose(3d6, 2))")
    assert [one["face"] for one in waiting["choice"]["dice"]] == ["1", "6", "4"]
    assert "takes 2 of the dice, not 1" in weigh(waiting, 0)["tapped"]
    assert weigh(waiting, 0, 2)["tapped"]["worth"] == "5.00"
    assert weigh(waiting)["options"][0]["places"] == [1, 2]


def test_a_choice_with_no_goal_can_be_made():
    waiting = play(line='choose(["left", "right"])')
    found = weigh(waiting)
    assert found["about"].startswith("No worths")
    assert answer(waiting, found["options"][1])["roll"]["fields"] == [["", "right"]]


def test_a_waiting_roll_whose_rules_have_changed_can_be_taken_back():
    def table(rule, saved=None, **move):
        return ask("play", game="a.dice", saved=saved, move=move, files={"a.dice": f"rule it() = {rule}"})

    saved = table("d6 + choose(1..2)", line="it()")["value"]["saved"]
    assert "no longer fits" in table("7", saved)["value"]["problems"][0]["message"]
    assert table("7", saved, line=":undo")["value"]["problems"] == []


def test_real_cards_are_asked_for():
    table = play(line="deck card { 1..3: 1 }")
    assert [key["draw"] for key in play(table, [], line="2card")["wanted"]["keys"]] == [1, 2, 3]
    assert play(table, [3, 1], line="2card")["roll"]["fields"] == [["", "4"]]


def test_sessions_go_between_the_page_and_the_prompt(write):
    write("a.session", play(line="let mia = { hope = 4 }")["saved"]["session"])
    run("roll", "mia.hope -= 1", "--session", "a.session")
    saved = ask("adopt", session=Path("a.session").read_text(), name="a.session")["value"]
    assert play({"saved": saved})["kept"][0]["values"] == [{"path": "mia.hope", "text": "3", "number": 3}]


def test_every_recipe_is_answered_as_its_file_is(write):
    cookbook = (ROOT / "docs/cookbook.md").read_text(encoding="utf-8")
    recipes = build.recipes(cookbook)
    assert len(recipes) == len(re.findall("^```dice", cookbook, re.MULTILINE)) > 0
    for recipe in recipes:
        study = {"text": recipe["text"], "path": "a.dice", "seed": "1", "totals": ""}
        native = dicewright.study(Path(write("recipe.dice", recipe["text"])))
        assert ask("export", **study, form="md") == {"value": native.to_markdown()}
        assert len(ask("odds", **study)["value"]["answers"]) == len(native)


def test_without_node_the_command_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(build, "user_cache_path", lambda _: tmp_path)
    assert "needs Node.js" in run("web", status=1).output


def test_a_site_replaces_an_earlier_one_and_nothing_else(write):
    for name in (
        "new/dicewright-files.json",
        "new/assets/b.js",
        "old/dicewright-files.json",
        "old/assets/a.js",
    ):
        write(name, "")
    write("mine/index.html", "mine")
    build.write(Path("new"), Path("old"))
    assert [path.name for path in Path("old/assets").iterdir()] == ["b.js"]
    with pytest.raises(dicewright.DiceError, match="other files"):
        build.write(Path("new"), Path("mine"))
