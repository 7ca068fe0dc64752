import pytest

pytestmark = pytest.mark.asyncio(loop_scope="session")

GAME = """use surge
choice stance = careful, bold
## Count the sixes.
rule strike(pool: pool, style: stance = careful) {
  hits = count(pool, 6)
  success = hits > 0
}
"""
BELOW = "\nlet later = 1\nrule last = 2\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rule a = strike(2d6).‸", ["hits", "success"]),
        ("rule a = strike(2d6).SU‸", ["success"]),
        ("rule a(p) {\n  let r = strike(p)\n  if r.‸\n}", ["hits", "success"]),
        ("rule a(p) {\n  r = strike((p)d6,\n bold)\n  bad = 1 1\n  x = max(1, r.‸", ["hits", "success"]),
        ("rule a(p) {\n  let r = { inner = strike(p), n = 1 }\n  x = { y = r.inner.‸", ["hits", "success"]),
        ("rule a(r) = r.h‸i\nexample a(strike(d6(6))) gives 1", ["hits"]),
        ("rule a = stance.‸", ["careful", "bold"]),
        ("rule a = surge.lev‸", ["level", "level_challenge", "level_contest"]),
        ("rule a = strike(2d6, sty‸", ["style = "]),
        ("rule a(bonus: 0..max(1, 2), boost = 1) = max(bo‸", ["boost", "bonus", "bold", "bottom"]),
        ("rule a(p) {\n  include strike(p)\n  twice = hit‸", ["hits"]),
        ("rule a {\n  x = { let zed = 1; zed }\n  let zip = 1\n  zap = z‸", ["zip"]),
        ("rule a(zed) = 1\nrule b = z‸", []),
        ("rule a = max(late‸", ["later"]),
        ("rule unready(n) = (\nrule b = unr‸", ["unready"]),
        ("rule a(n: in‸", ["int", "intelligence", "in", "include"]),
        ("use sur‸", ["surge"]),
        ("ex‸", ["example"]),
        ("example strike(2d6) rol‸", ["rolling"]),
        ("example strike((1)d6) rolling 6 gives { hits = 1, succ‸", ["success = "]),
        ("# str‸", []),
        ('rule a = "str‸"', []),
    ],
)
async def test_an_unfinished_line(editor, text, expected):
    editor.open(GAME + text + BELOW)
    assert list(await editor.complete()) == expected


async def test_an_item_explains_itself_and_replaces_the_word(editor):
    editor.open(GAME + "rule a = max(1, Stri‸")
    item = (await editor.complete())["strike"]
    assert item.detail == "strike(pool: pool, style: stance = careful)"
    assert item.documentation == "Count the sixes."
    assert editor.text_at(item.text_edit.range) == "Stri"
