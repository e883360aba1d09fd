"""Both pages, and the notebook fragment, in a real browser. All people are invented."""

import pytest

from assignment.report.pages.result import result_fragment
from assignment.spec.records import Block, Location
from assignment.spec.result import Finding, Stage
from autograder.review.feedback import feedback_page
from autograder.review.index import index_page
from autograder.spec.results import Flag, student_folder
from tests.review.browser import chromium, opened
from tests.review.invented import TITLE, finding, result, run_of, task

HOSTILE = "</script><script>alert(1)</script><img src=x onerror=alert(2)>\"'\x1b[2J"
SHOWN = HOSTILE.replace("\x1b", "\\x1b")
PHONE = {"viewport": {"width": 360, "height": 700}}
# The lowest contrast between any text and the nearest background behind it.
CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const light = (colours) => {
    for (canvas.fillStyle of colours) canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(v => (v / 255) ** 2.2);
    return .2126 * r + .7152 * g + .0722 * b + .05;
  };
  const behind = (e) => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
  const texts = [...document.querySelectorAll("main *")].filter(e => e.checkVisibility() &&
    [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim()));
  return Math.min(...texts.map(e => {
    const [a, b] = [light(behind(e)), light([getComputedStyle(e).color])];
    return Math.max(a / b, b / a);
  }));
}"""


def hostile_result():
    at = Location(file=HOSTILE, line=1)
    mistake = Finding.of(HOSTILE, at, expected=HOSTILE, found=f"`{HOSTILE}`", hint=HOSTILE)
    code = (Block(at=at, source=f"x = {HOSTILE}"),)
    net = task(9, (mistake,), code=code, stages=(Stage(name=HOSTILE, shape=(1,), at=at),))
    flags = (Flag(kind="limit", message=HOSTILE),)
    return result("d #1?%", 9, tasks={"Net": net}, name=HOSTILE, flags=flags, notes=(HOSTILE,))


def entrant(student, name, score, accuracy, parameters):
    metrics = {"accuracy": accuracy, "parameters": parameters}
    return result(student, score, name=name, tasks={"Net": task(score, metrics=metrics)})


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    out = tmp_path_factory.mktemp("pages é")
    results = [
        entrant("a", "Zoë Quill", 92, 0.71, 900),
        entrant("b", "Лада Ветрова", 100, 0.71, 500),
        entrant("c", "Bo Øster", 75, 0.8, 90000),
        hostile_result(),
        result("e", None, name="Noor Tessaly"),
    ]
    for each in results:
        student_folder(out, each.student).mkdir(parents=True)
        path = student_folder(out, each.student) / "feedback.html"
        path.write_text(feedback_page(each, TITLE), "utf-8")
    (out / "index.html").write_text(index_page(run_of(results, (HOSTILE,)), results), "utf-8")
    return out


def column(page, number):
    return page.locator(f"tbody tr > :nth-child({number})").all_text_contents()


def test_feedback_shows_the_finding_beside_the_students_line(browser, site):
    with opened(browser, site / "students/a/feedback.html") as page:
        assert page.inner_text("#score") == "92 / 100"
        assert page.inner_text(".line.blamed").strip().endswith(".softmax(dim=1)")
        code, words = (page.locator(it).bounding_box() for it in (".excerpt", ".finding dl"))
        assert code["y"] == words["y"]
        assert code["x"] + code["width"] < words["x"]
        assert page.locator(".stage").nth(2).inner_text().split() == [
            "linear",
            "4",
            "×",
            "784",
            "615,440",
        ]
        assert page.locator(".curve polyline").bounding_box()["height"] > 30


def test_the_index_sums_up_the_class(browser, site):
    with opened(browser, site / "index.html") as page:
        assert page.locator(".histogram b").all_inner_texts() == list("1000000102")
        assert page.locator(".rates b").all_inner_texts() == ["100%", "25%"]
        assert page.locator("#mistakes .count").all_inner_texts() == ["2", "1"]
        assert page.locator("#look a").all_inner_texts() == ["Noor Tessaly", SHOWN]
        leaders = page.locator(".leaderboard a").all_inner_texts()
        assert leaders == ["Bo Øster", "Лада Ветрова", "Zoë Quill"]


def test_the_index_works_by_keyboard(browser, site):
    with opened(browser, site / "index.html") as page:
        page.focus("#mistakes summary")
        page.keyboard.press("Enter")
        assert page.locator(".names a").first.is_visible()
        page.keyboard.press("/")
        for key in ("Tab", "Tab", "Tab", "Enter", "Enter"):
            page.keyboard.press(key)
        assert column(page, 2) == ["100", "92", "75", "9", "–"]
        page.keyboard.type("/zoe")
        assert column(page, 1) == ["Zoë Quill"]
        page.focus("tbody a")
        page.keyboard.press("Enter")
        page.wait_for_url("**/feedback.html")
        assert page.inner_text("h1") == "Zoë Quill"


def test_users_text_stays_text(browser, site):
    with opened(browser, site / "index.html") as page:
        assert page.inner_text("#look").count(SHOWN) == 3
        assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
        page.click("tbody tr:nth-child(4) a")
        page.wait_for_url("**/feedback.html")
        assert page.inner_text("h1") == SHOWN
        assert page.inner_text(".line") == f"x = {SHOWN}"
        assert page.locator("script, img").count() == 0
        assert "\x1b" not in page.content()


@pytest.mark.parametrize("path", ["index.html", "students/a/feedback.html"])
def test_pages_fit_a_phone_and_are_legible_in_both_schemes(browser, site, path):
    with opened(browser, site / path, **PHONE) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        backgrounds = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
            assert page.evaluate(CONTRAST) >= 4.5
        assert len(backgrounds) == 2


def test_two_thousand_students_can_be_searched_and_sorted(browser, tmp_path):
    tasks = {score: {"Net": task(score, (finding(f"slip {score % 7}"),))} for score in range(100)}
    results = [result(f"s{at:04}", at % 100, tasks=tasks[at % 100]) for at in range(2000)]
    (tmp_path / "index.html").write_text(index_page(run_of(results), results), "utf-8")
    assert (tmp_path / "index.html").stat().st_size < 1_000_000
    with opened(browser, tmp_path / "index.html") as page:
        page.click("thead .points")
        page.fill("#search", "s199")
        assert column(page, 2) == [str(score) for score in range(90, 100)]
        assert page.inner_text("#shown") == "10 of 2000"


def test_a_fragment_styles_nothing_around_it_and_follows_a_dark_notebook(browser, tmp_path):
    host = '<meta charset="utf-8"><body><h2 class="card soft" id="host">Host</h2>'
    (tmp_path / "bare.html").write_text(host, "utf-8")
    (tmp_path / "both.html").write_text(host + result_fragment(result("a", 92)), "utf-8")
    look = "e => (s => [s.color, s.font, s.padding, s.backgroundColor])(getComputedStyle(e))"
    with opened(browser, tmp_path / "bare.html") as page:
        bare = page.eval_on_selector("#host", look)
        page.goto((tmp_path / "both.html").as_uri())
        assert page.eval_on_selector("#host", look) == bare
        light = page.eval_on_selector(".task", look)
        page.evaluate("document.body.dataset.jpThemeLight = 'false'")
        assert page.eval_on_selector(".task", look) != light
