"""The built site, in Chromium."""

import base64
import json
import re
import shutil
import zlib
from pathlib import Path

import dicewright
from support.browser import served
from support.command import run

HERE = Path(__file__).parent
PHONE = {"viewport": {"width": 360, "height": 740}}
STUDY = """odds "Stats" 4d6kh3 vs 3d6!
odds push((n)d6 + 1g).success for n = 1..5
odds push(3d6) joint successes, hope_lost
odds 40d20 > 420
odds largest_set(8d6)
odds (repeat { face = total(d6) } until face == 6).rounds
deck card { 1..13: 4 }
odds largest_set(5card)
odds total(choose(3d6, 2)) * choose(1..2) + d4
odds 2d6 sample 200 seed 3
"""


def question(page):
    return page.get_by_role("textbox", name="Your question")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def figures(page):
    return page.locator("#answers td")


def shared_link(page):
    button(page, "Share").click()
    field = page.get_by_label("The link")
    # It is shown only once the link is packed.
    field.wait_for()
    return field.input_value()


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return Path(download.value.path()).read_bytes()


def tap(page, *faces):
    for number, face in enumerate(faces, 1):
        page.get_by_role("heading", name=f"Die {number}:").wait_for()
        page.get_by_role("dialog").get_by_role("button", name=f"showing {face}").click()


def type_line(page, line):
    page.get_by_label("Or type a roll").fill(line)
    button(page, "Go").click()


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def link_to(shared):
    return "v1." + base64.urlsafe_b64encode(zlib.compress(json.dumps(shared).encode())).decode().rstrip("=")


def test_odds_are_the_native_packages(page, expect):
    expect(page.locator(".plot")).to_have_count(2)
    question(page).fill(STUDY)
    expect(page.locator(".plot")).to_have_count(9)
    native = dicewright.study(STUDY)
    assert downloaded(page, "CSV").decode() == native.to_csv()
    assert downloaded(page, "Markdown").decode() == native.to_markdown()
    assert downloaded(page, "Picture").startswith(b"\x89PNG")
    page.get_by_label("Fractions").check()
    sweep = [str(native[1].odds[n].outcomes[True]) for n in range(1, 6)]
    expect(page.locator(".answer").nth(1).locator("td")).to_have_text(sweep)
    question(page).fill("d3")
    expect(figures(page)).to_have_text(["1/3"] * 3)
    page.locator(".plot").hover()
    expect(page.locator(".plot")).to_contain_text("33.33% (1/3)")
    page.get_by_role("radio", name="At least").check()
    expect(figures(page)).to_have_text(["1/3", "1", "1/3", "2/3", "1/3", "1/3"])
    page.locator("#recipes button").first.click()
    expect(page.locator("#study option:checked")).not_to_have_text("First steps")
    expect(figures(page)).not_to_have_text(["1/3", "1", "1/3", "2/3", "1/3", "1/3"])
    expect(page.locator("#odds-problems .error")).to_have_count(0)


def test_the_editor_helps(page, expect):
    question(page).fill("2d6 + nope")
    expect(page.locator(".cm-lintRange-error")).to_have_text("nope")
    expect(page.locator(".as-dice")).to_have_text("2d6")
    question(page).fill("explode(2d6, 12)")
    expect(page.locator("#odds-problems")).to_contain_text("Error: no die here can show 12")
    page.locator(".as-rule").hover()
    expect(page.locator(".cm-tooltip")).to_contain_text("explode(pool")
    question(page).fill("")
    question(page).press_sequentially("push(2d6).hope")
    page.get_by_role("option", name="hope_lost").click()
    expect(figures(page)).to_have_text(["52.16%", "40.12%", "7.72%"])
    question(page).fill("d6 < 7 / 2")
    page.get_by_role("button", name="to keep the fraction").click()
    expect(question(page)).to_have_text("d6 < 7 / 2.0")
    expect(figures(page)).to_have_text(["50.00%"] * 2)
    question(page).fill("")
    question(page).press_sequentially("mod")
    page.get_by_role("option", name="moderate").wait_for()
    page.wait_for_timeout(200)
    page.keyboard.press("Enter")
    question(page).press_sequentially("mode")
    page.get_by_role("option", name="moderate").wait_for()
    page.wait_for_timeout(200)
    page.keyboard.press("Tab")
    expect(page.locator("#odds-editor .cm-line")).to_have_text(["mod", "moderate"])
    question(page).fill("abs(" * 95 + "d2" + ")" * 95)
    expect(figures(page)).to_have_text(["50.00%"] * 2)


def test_typing_does_not_wait_for_python(visitor, address, expect):
    page = visitor(address + "licences.txt")
    held = []
    page.context.route("**/*.wasm", lambda route: held.append(route))
    page.goto(address)
    question(page).fill("d2")
    expect(page.get_by_text("Loading the dice")).to_be_visible()
    page.context.unroute("**/*.wasm")
    page.reload()
    expect(figures(page)).to_have_text(["50.00%"] * 2)


def test_long_work_is_stopped_and_a_crash_is_survived(page, expect):
    expect(page.locator(".plot")).to_have_count(2)
    long = "odds 3d6 sample 900000"
    question(page).fill(long)
    button(page, "Stop").click()
    expect(page.locator("#odds-problems")).to_contain_text("stopped")
    expect(question(page)).to_have_text(long)
    question(page).fill("d2")
    expect(figures(page)).to_have_text(["50.00%"] * 2)
    page.workers[-1].evaluate("() => { self.onmessage = () => { throw Error('on purpose') } }")
    with page.expect_worker():
        question(page).fill("d4")
    expect(figures(page)).to_have_text(["25.00%"] * 4)


def test_an_evening_on_a_phone(visitor, address, expect, violations, write):
    page = visitor(address + "#table", **PHONE)
    page.get_by_text("Add a character").click()
    page.get_by_label("Name", exact=True).fill("Mia")
    page.get_by_label("Numbers", exact=True).fill("wits 2, hope 4/6")
    button(page, "Keep").click()
    page.get_by_label("Take attribute from").select_option("mia.wits")
    button(page, "Raise gear").click()
    page.get_by_role("checkbox", name="Real dice").check()
    page.get_by_role("button", name="Roll success 42%").click()
    page.get_by_role("heading", name="Die 1").wait_for()
    assert violations(page) == []
    tap(page, 1, 3, 4)
    page.get_by_role("button", name="Push success 31%; costs ~1.2 Hope, ~0.2 gear").click()
    tap(page, 6, 2)
    expect(page.get_by_role("img", name="d6 showing 6, rerolled, was 3")).to_be_visible()
    expect(page.get_by_role("img", name="d6 showing 1, locked").first).to_be_visible()
    button(page, "Lower mia.hope").click()
    expect(page.locator("#log")).to_contain_text("4 → 3")
    assert not scrolls_sideways(page)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert violations(page) == []
    write("road.session", downloaded(page, "Download"))
    assert run("roll", "mia.hope * 10 + last.successes", "--session", "road.session").stdout.endswith(
        "= 31\n"
    )
    run("roll", "mia.hope = 77", "--session", "road.session")
    page.locator("#table-view input[type=file]").set_input_files("road.session")
    expect(page.locator("#characters")).to_contain_text("77")
    page.locator("#game").select_option("electric_state")
    expect(page.locator("#characters b")).to_have_text(["2", "3", "6"])


def test_the_keyboard_is_enough(visitor, address, expect):
    page = visitor(address)

    def reach(target):
        target.wait_for()
        for _ in range(60):
            if target.evaluate("one => one.matches(':focus')"):
                return
            page.keyboard.press("Tab")
        raise AssertionError(f"Tab does not lead to {target}")

    reach(question(page))
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("d2")
    expect(figures(page)).to_have_text(["50.00%"] * 2)
    reach(page.get_by_role("group", name="Figures of d2"))
    reach(page.get_by_role("link", name="Table"))
    page.keyboard.press("Enter")
    roll = page.locator("#forms .go")
    reach(roll)
    page.keyboard.press("Enter")
    expect(page.locator("#spoken")).to_contain_text("Roll 1: successes")
    expect(roll).to_be_focused()


def test_choices(visitor, address, expect, violations):
    rule = 'rule keep(p: pool) { let kept = choose(p, ask = "Keep which?"); kept + (2 - count(kept))d6 }'
    page = visitor(address, **PHONE)
    question(page).fill(f"{rule}\nodds total(keep(2d6))")
    page.get_by_label("Show the best play").check()
    expect(page.locator(".policy caption")).to_have_text("Keep which?")
    assert violations(page) == [] and not scrolls_sideways(page)
    page.get_by_role("link", name="Table").click()
    page.get_by_role("checkbox", name="Real dice").check()
    type_line(page, f"{rule}; total(keep(2d6)) * choose([1, -1])")
    tap(page, 2, 5)
    choice = page.get_by_role("group", name="Keep which?")
    choice.wait_for()
    page.reload()
    expect(choice.get_by_role("button", name="Choose none 7.00")).to_be_visible()
    choice.get_by_role("button", name="d6 showing 5").press("Space")
    expect(choice.get_by_role("button", name="d6 showing 5")).to_have_attribute("aria-pressed", "true")
    confirm = choice.get_by_role("button", name="Choose 5 8.50 ★ best")
    confirm.wait_for()
    assert violations(page) == [] and not scrolls_sideways(page)
    confirm.click()
    tap(page, 4)
    button(page, "-1 -9.00").click()
    expect(page.locator(".fields dd")).to_have_text("-9")


def test_write_a_game_and_share_it(page, visitor, expect, violations):
    page.get_by_role("link", name="Write").click()
    button(page, "Start").click()
    expect(page.locator("#verdict")).to_have_text("✓ All 4 examples hold")
    game = 'rule flip(n: 1..3) = (n)d2\nmain flip "<img src=x>"\nexample flip(1) == 1 has chance 1/3\n'
    editor = page.get_by_role("textbox", name="Your game")
    editor.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(game)
    expect(page.locator("#verdict")).to_contain_text("1 of 1")
    assert downloaded(page, "Download").decode() == game
    assert violations(page) == []
    button(page, "Play it").click()
    expect(button(page, "<img src=x>")).to_be_visible()
    page.get_by_role("link", name="Write").click()
    button(page, "Ask its odds").click()
    expect(figures(page)).to_have_text(["50.00%"] * 2)
    link = shared_link(page)
    assert violations(page) == []
    friend = visitor(link, color_scheme="dark", **PHONE)
    expect(figures(friend)).to_have_text(["50.00%"] * 2)
    expect(friend.locator(".plot")).to_be_visible()
    assert violations(friend) == [] and not scrolls_sideways(friend)
    friend.get_by_role("link", name="Write").click()
    expect(friend.locator("#verdict")).to_contain_text("1 of 1")
    assert violations(friend) == [] and not scrolls_sideways(friend)


def test_house_rules_are_shared_and_the_notice_leaves_the_buttons_free(page, visitor, expect):
    page.get_by_role("link", name="Write").click()
    page.get_by_label("Start from").select_option("dnd5e house")
    button(page, "Start").click()
    button(page, "Play it").click()
    friend = visitor(shared_link(page), **PHONE)
    expect(friend.get_by_role("alert")).to_contain_text("from a link")
    expect(friend.get_by_role("button", name="Roll success 58%")).to_be_visible()
    button(friend, "Check or save").click()
    expect(friend.get_by_role("spinbutton", name="DC", exact=True)).to_have_value("15")
    expect(friend.locator("#notice")).to_be_empty()


def test_a_link_of_format_1_opens_and_overwrites_nothing(page, address, expect):
    own = {"dicewright/2/game/parts.dice": "die coin = [1]", "dicewright/2/study/Tossing.dice": "d20"}
    page.evaluate("own => Object.assign(localStorage, own)", own)
    fragment = json.loads((HERE / "link_format_1.json").read_text())["fragment"]
    page.goto(f"{address}#{fragment}")
    expect(page.get_by_role("heading", name="Két érme 🪙")).to_be_visible()
    expect(figures(page)).to_have_text(["25.00%", "50.00%", "25.00%"])
    kept = page.evaluate("({...localStorage})")
    assert own.items() <= kept.items()
    for bad, words in [
        (fragment[:-9], "damaged"),
        ("v3.abc", "newer"),
        (link_to({"view": "write", "game": "../a.dice", "files": {"../a.dice": ""}}), "damaged"),
        (link_to({"view": "write", "game": "a.dice", "files": {"a.dice": " " * 5_000_000}}), "too large"),
        (link_to([]), "damaged"),
    ]:
        page.goto(f"{address}#{bad}")
        expect(page.get_by_role("alert")).to_contain_text(words)
    assert page.evaluate("({...localStorage})") == kept


def test_old_work_and_old_links_keep_their_figures(visitor, address, expect):
    old = {
        "game/own.dice": "rule it() = d4 / 2 * 2",
        "study/Mine.dice": "it()",
        "rules/Mine.dice": "own.dice",
    }
    page = visitor(address + "licences.txt")
    page.evaluate("own => Object.assign(localStorage, own)", {f"dicewright/1/{k}": v for k, v in old.items()})
    page.goto(address)
    expect(figures(page)).to_have_text(["25.00%", "50.00%", "25.00%"])
    assert not [key for key in page.evaluate("Object.keys(localStorage)") if key.startswith("dicewright/1/")]
    study = {"name": "Theirs.dice", "text": "move(0).total < 15 / 2"}
    page.goto(f"{address}#{link_to({'view': 'odds', 'game': 'pbta', 'files': {}, 'study': study})}")
    expect(figures(page)).to_have_text(["58.33%", "41.67%"])
    expect(page.locator("#study-rules")).to_have_value("pbta")


def test_a_study_says_what_it_uses_and_a_link_holds_no_more(page, expect):
    own = {
        "dicewright/2/game/own.dice": "rule check(p) = d2",
        "dicewright/2/game/secret.dice": "let plot = 1",
    }
    page.evaluate("own => Object.assign(localStorage, own)", own)
    question(page).fill('# use "secret.dice"\ncheck(d6)')
    page.reload()
    page.locator("#study-rules").select_option("own.dice")
    expect(figures(page)).to_have_text(["50.00%"] * 2)
    assert downloaded(page, "Download").decode().startswith('use "own.dice"\n')
    packed = shared_link(page).partition("#v2.")[2]
    assert list(json.loads(zlib.decompress(base64.urlsafe_b64decode(packed + "==")))["files"]) == ["own.dice"]
    expect(page.locator("#link-files li")).to_have_text(["First steps.dice", "own.dice"])
    page.evaluate("localStorage.removeItem('dicewright/2/game/own.dice')")
    page.reload()
    expect(page.locator("#odds-problems")).to_contain_text("no file own.dice")
    expect(figures(page)).to_have_count(0)


def test_storage_of_format_1_opens_and_two_tabs_lose_nothing(visitor, address, expect):
    page = visitor(address + "licences.txt")
    page.evaluate(
        "kept => Object.assign(localStorage, kept)", json.loads((HERE / "storage_format_1.json").read_text())
    )
    page.goto(address)
    expect(page.locator("#answers tbody th")).to_have_text(["2", "4"])
    other = page.context.new_page()
    other.goto(address)
    question(other).fill("d8")
    expect(question(page)).to_have_text("d8")
    # A tab hears nothing of what it stores itself, so this stands for a change that it has missed.
    page.evaluate("localStorage['dicewright/2/study/Mine.dice'] = 'd10'")
    question(page).fill("d12")
    texts = page.evaluate("['Mine', 'Mine 2'].map(name => localStorage[`dicewright/2/study/${name}.dice`])")
    assert texts == ["d10", "d12"]
    for tab in (page, other):
        tab.get_by_role("link", name="Table").click()
        expect(tab.get_by_role("button", name="Push success 31%")).to_be_visible()
        expect(tab.get_by_role("button", name="Roll success 42%")).to_be_visible()
    type_line(page, "mia.hope += 10")
    type_line(other, "mia.hope += 100")
    for tab in (page, other):
        expect(tab.locator("#characters b")).to_have_text(["2", "113"])


def test_it_works_offline_and_a_new_build_replaces_the_old(visitor, site, tmp_path, expect):
    copy = shutil.copytree(site, tmp_path / "site")
    with served(copy) as address:
        page = visitor(address)
        page.evaluate("navigator.serviceWorker.ready")
        (old,) = page.evaluate("caches.keys()")
        for name, before, after in [
            ("index.html", "Licences", "Newer"),
            ("offline.js", old.split()[-1], "new"),
        ]:
            (copy / name).write_text((copy / name).read_text("utf-8").replace(before, after), "utf-8")
        page.reload()
        expect(page.get_by_role("link", name="Newer")).to_be_visible()
        page.evaluate(
            """async () => {
              await (await navigator.serviceWorker.ready).update();
              for (let n = 0; n < 600 && (await caches.keys()).some(name => !name.endsWith(' new')); n++)
                await new Promise(go => setTimeout(go, 100));
            }"""
        )
        assert page.evaluate("caches.keys()") == [re.sub(r"\w+$", "new", old)]
        question(page).fill("d5")
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.reload()
    expect(page.get_by_role("link", name="Newer")).to_be_visible()
    expect(figures(page)).to_have_text(["20.00%"] * 5)
