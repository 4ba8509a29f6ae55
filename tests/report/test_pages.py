"""The leaderboard's page and the report's, in Chromium wherever it is installed."""

import re

import pytest

from sence_bench._utils import resources
from sence_bench.analysis.options import ReportOptions
from sence_bench.api.leaderboard import load_leaderboard
from sence_bench.cli import main
from sence_bench.report import leaderboard
from tests.report.browser import chromium, find_chromium

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not find_chromium(), reason="needs Chromium")]

BOARD, REPORT = "out/leaderboard/leaderboard.html", "out/report/index.html"
A4_SIDEWAYS = 1030  # pixels within the margins
HELPERS = """
    const all = selector => [...document.querySelectorAll(selector)];
    const box = element => element.getBoundingClientRect();
    const texts = row => [...row.cells].map(cell => cell.textContent);
    const rows = name => all(`#${name}-table tbody tr`).map(texts);
    const choose = (id, text) => {
        const menu = document.getElementById(id);
        menu.value = [...menu.options].find(option => option.text === text).value;
        menu.dispatchEvent(new Event("change", { bubbles: true }));
    };
    const frames = () => {
        all("details").forEach(details => { details.open = true; });
        all("section").forEach(section => { section.style.contentVisibility = "visible"; });
        return all(".scroll:has(table)");
    };
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


def run(browser, script):
    return browser.run(HELPERS + script)


@pytest.mark.parametrize("page", [BOARD, REPORT])
def test_on_a_phone_only_frames_scroll_and_names_and_headings_stay(browser, drawn, page):
    browser.open(drawn / page, width=390, height=300)
    script = """
        const offsets = frames().map(frame => {
            frame.scrollTo(1000, 1000);
            const name = box(frame.querySelector("tbody th")).left - box(frame).left;
            const heading = box(frame.querySelector("thead th")).top - box(frame).top;
            return [Math.round(name), Math.round(heading)];
        });
        const hasScrolled = frames().some(frame => frame.scrollLeft > 0 && frame.scrollTop > 0);
        const labels = all(".scroll").map(frame => frame.ariaLabel);
        const width = document.documentElement.scrollWidth;
        return [offsets, hasScrolled, width, labels, all("th img").length];
    """
    offsets, has_scrolled, width, labels, n_images = run(browser, script)
    assert min(min(pair) for pair in offsets) == 0
    assert (has_scrolled, width <= 390, n_images) == (True, True, 0)
    assert len(set(labels)) == len(labels)


@pytest.mark.parametrize("page", [BOARD, REPORT])
@pytest.mark.parametrize(("width", "media"), [(1920, "screen"), (A4_SIDEWAYS, "print")])
def test_no_column_is_cut_on_a_wide_screen_or_in_print(browser, drawn, page, width, media):
    browser.open(drawn / page, width, media=media)
    script = """
        const cut = frames().filter(own => box(own.firstElementChild).width > own.clientWidth + 1);
        return [frames().length, cut.map(frame => frame.ariaLabel)];
    """
    n_tables, cut = run(browser, script)
    assert n_tables >= 4
    assert cut == []


@pytest.mark.parametrize("page", [BOARD, REPORT])
def test_on_a_wide_screen_the_headings_stay_in_sight_with_the_last_row(browser, drawn, page):
    browser.open(drawn / page, height=250)
    script = """
        return frames().filter(frame => {
            frame.querySelector("tbody tr:last-child").scrollIntoView({ block: "end" });
            return box(frame.querySelector("thead th")).top < -1;
        }).map(frame => frame.ariaLabel);
    """
    assert run(browser, script) == []


def test_a_table_of_many_columns_goes_on_below_with_its_names(browser, drawn):
    browser.open(drawn / REPORT)
    script = """
        const parts = frames().filter(frame => frame.ariaLabel.startsWith("Mean seconds"));
        return parts.map(frame => texts(frame.querySelector("tr")));
    """
    first, second = run(browser, script)
    assert (first[0], second[0], len(first), len({*first, *second})) == ("Method", "Method", 8, 15)


def test_the_keyboard_follows_the_reports_links_and_scrolls_its_tables(browser, drawn):
    browser.open(drawn / REPORT, width=390)
    target = run(browser, 'all("nav a")[0].focus(); return all("nav a")[1].hash;')
    browser.press("Tab", "Enter")
    assert browser.run("return location.hash") == target
    script = """
        const frame = frames().find(own => own.scrollWidth > own.clientWidth);
        frame.focus();
        window.scrolled = new Promise(done => { frame.onscroll = () => done(frame.scrollLeft); });
        return document.activeElement === frame;
    """
    assert run(browser, script)
    browser.press("ArrowRight")
    assert browser.run("return await scrolled") > 0


def test_choices_by_keyboard_survive_a_reload(browser, drawn):
    state = """
        const menus = all("select").map(menu => menu.selectedOptions[0].text);
        const ticks = all("input").map(input => input.checked);
        return [menus, ticks, ["ranking", "others", "scores", "duels"].map(rows)];
    """
    browser.open(drawn / BOARD)
    usual = run(browser, state)
    browser.run('byId("domain").focus()')
    browser.press("Tab", " ", "Tab", " ")  # hide the tuned entries, and drop the first data set
    for selector, keys in {
        "#ranking-table th:last-child button": ["Enter", "Enter"],
        "#scores-method": ["ArrowDown"],
        "#duels-method": ["ArrowDown", "Tab", "ArrowUp"],
    }.items():
        browser.run(f'document.querySelector("{selector}").focus()')
        browser.press(*keys)
    chosen = run(browser, state)
    menus, ticks, (ranking, *_) = chosen
    assert [now for now, before in zip(menus, usual[0], strict=True) if now == before] == []
    assert ticks[:3] == [True, False, True]
    seconds = [row[-1] for row in ranking]
    assert seconds[:-1] == sorted(seconds[:-1], key=float, reverse=True)
    assert seconds[-1].startswith("(")  # another machine's time is not sorted with them
    browser.reload()
    assert run(browser, state) == chosen

    run(browser, 'choose("domain", "Text")')
    in_domain = run(browser, state)
    browser.reload()
    assert run(browser, state) == in_domain != chosen
    browser.open(drawn / BOARD, query="?domain=x&method=<b>&metric=9&sort-ranking=99+ascending")
    assert run(browser, state) == usual


def test_menus_are_sorted(browser, drawn):
    browser.open(drawn / BOARD)
    script = """
        const menus = all("select:not(#domain)").map(m => [...m.options].map(o => o.text));
        return [...menus, all("fieldset label").map(label => label.textContent)];
    """
    for texts in run(browser, script):
        assert texts == sorted(texts, key=str.lower)


def test_on_a_phone_the_focus_is_never_under_the_fixed_names(browser, drawn):
    browser.open(drawn / BOARD, width=390)
    script = """
        return all("#ranking-table button").reverse().map(button => {
            button.focus();
            const { left, top, height } = box(button);
            return document.elementFromPoint(left + 3, top + height / 2) === button;
        });
    """
    assert set(run(browser, script)) == {True}


def markdown_tables(directory):
    """The ranking, the other metrics, and the first metric's table of one against the others."""
    text = (directory / "leaderboard.md").read_text("utf-8")
    tables = []
    for table in re.findall(r"(?m)(?:^\|.*\n)+", text)[:3]:
        plain = re.sub(r"\\(.)|\*\*", r"\1", table)
        tables.append([row[2:-2].split(" | ") for row in plain.splitlines()[2:]])
    return tables[0], tables[1], sorted(tables[2])


def page_tables(browser):
    ranking, others, duels = run(browser, 'return ["ranking", "others", "duels"].map(rows)')
    return ranking, others, sorted([row[0].removesuffix(" (ours)"), *row[1:]] for row in duels)


@pytest.fixture
def command(drawn, tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "RESULTS_DIR", drawn)
    monkeypatch.setattr(leaderboard, "_picture", lambda board: None)  # slow to draw

    def tables(*words):
        assert main(["leaderboard", *words, "--output", str(tmp_path)]) == 0
        return markdown_tables(tmp_path)

    return tables


def shown_test(browser):
    return run(browser, 'return all("#duels p[id]").filter(p => !p.hidden).map(p => p.textContent)')


def test_the_page_narrows_as_the_command_does(browser, drawn, command):
    browser.open(drawn / BOARD)
    whole = page_tables(browser)
    assert whole == markdown_tables(drawn / "out/leaderboard")
    assert any(row[-1].endswith("•") for row in whole[2])
    assert "at the 0.05 level, by Wilcoxon's" in shown_test(browser)[0]

    run(browser, 'choose("domain", "Text"); byId("hide-tuned").click()')
    narrow = page_tables(browser)
    expected = command(str(drawn / "out"), "--datasets", "text", "--hide-tuned")
    assert narrow[:2] == expected[:2]
    assert [row[:-1] for row in narrow[2]] == [row[:-1] for row in expected[2]]
    assert (len(whole[0]), len(narrow[0])) == (13, 12)
    assert not re.search("[•∘]", str(narrow[2]))
    assert shown_test(browser)[0].startswith("Nothing is marked")


def test_without_a_control_nemenyis_test_gives_the_marks(browser, tmp_path, command):
    expected = command("--metrics", "coverage", "--alpha", "0.01")
    browser.open(tmp_path / "leaderboard.html")
    assert page_tables(browser) == expected
    assert "at the 0.01 level, by Nemenyi's" in shown_test(browser)[0]
    board = load_leaderboard([], "core", ReportOptions(metrics="coverage", alpha=0.01))
    (ranking,) = board.rankings
    leader = board.standings.index[0]
    differing = [pair for pair, test in ranking.nemenyi.items() if test.p < 0.01 and leader in pair]
    marked = {row[0] for row in expected[2] if row[-1].endswith("•")}
    assert marked == {name for pair in differing for name in pair} - {leader}
    assert 0 < len(marked) < 11

    scores = run(browser, 'choose("scores-method", "=1+1"); return rows("scores")')
    means = board.comparison.means["coverage"]["=1+1"].dropna()
    texts = {"data_set_c": "out of time"} | means.map("{:.3f}".format).to_dict()
    assert {row[0]: row[1].partition("±")[0] for row in scores} == texts
