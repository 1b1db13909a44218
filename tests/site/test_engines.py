"""Every page in Chromium, Firefox and WebKit, at the widths of a phone and a desktop."""

import io
import shutil
import time

import numpy as np
import pytest
from PIL import Image

from lib.questions.markup import mathml
from lib.website.fonts import cut_fonts
from tests.built_site import CHAPTERS, PAGES
from tests.site import engines
from tests.site.engines import DESKTOP, PHONE

pytestmark = pytest.mark.slow

READY = """!document.querySelector('fieldset:disabled') && document.fonts.status == 'loaded'"""
# What is pushed past an edge or broken over lines, and what scrolls without saying so.
FAULTS = """() => {
    const faults = [], say = (what, part) => faults.push(`${what}: ${part.textContent}`);
    const page = document.documentElement;
    if (page.scrollWidth > page.clientWidth) faults.push('the page scrolls sideways');
    for (const box of document.querySelectorAll('div.math, pre, table, .output'))
        if (box.scrollWidth > box.clientWidth + 1 && !box.matches('.scrolls')) say('no sign', box);
    for (const formula of document.querySelectorAll('div.math > math')) {
        const room = formula.parentNode.getBoundingClientRect();
        const parts = [...formula.children].map(part => part.getBoundingClientRect());
        const [left, right] = [parts[0].left, parts.at(-1).right];
        if (left < room.left - 2 || (right > room.right + 2 && right - left < room.width))
            say('pushed out', formula);
        if (parts.some(part => part.width && part.right < left + parts[0].width - 2))
            say('broken', formula);
    }
    // A section clips what leaves it, so the page would not scroll to show this.
    for (const part of document.querySelectorAll('article :is(math, code, svg, input, button)'))
        if (part.getBoundingClientRect().right > page.clientWidth + 1 && !part.closest('.scrolls'))
            say('cut off', part);
    return faults;
}"""
READOUT = "() => document.querySelector('[data-figure]:has([type=range]) .rb-readout').textContent"
CHOICE = ".question[data-entry^=choice]"


@pytest.fixture(scope="module", params=["chromium", "firefox", "webkit"])
def engine(request, tmp_path_factory):
    if request.param == "chromium":
        with request.getfixturevalue("browser").new_page() as page:
            yield engines.Chromium(page)
    else:
        with getattr(engines, request.param)(tmp_path_factory.mktemp("holder")) as driven:
            yield driven


def wait_for(engine, condition):
    """Wait until a script's expression is true, and then for the page to be drawn."""
    deadline = time.monotonic() + 120
    while not engine.run(f"() => Boolean({condition})"):
        assert time.monotonic() < deadline, condition
        time.sleep(0.05)
    engine.run("async () => { for (const _ of Array(4)) await new Promise(requestAnimationFrame) }")


def move_a_slider(engine):
    """Move the first slider to the end at which it changes the readout, and return the new one."""
    before = engine.run(READOUT)
    for key in ("End", "Home"):
        engine.press("[data-figure] [type=range]", key)
        if engine.run(READOUT) != before:
            return engine.run(READOUT)
    raise AssertionError("The slider changes nothing.")


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
@pytest.mark.parametrize("page", [*PAGES, "search"])
def test_a_page_fits_and_works(engine, site, page, width):
    engine.open(site / f"{page}.html", width)
    wait_for(engine, READY)
    assert engine.run(FAULTS) == []
    if page in CHAPTERS:
        move_a_slider(engine)
        engine.click(f"{CHOICE} [type=reset]")
        engine.click(f"{CHOICE} input")
        engine.click(f"{CHOICE} button")
        outcome = engine.run(f"() => document.querySelector('{CHOICE}').dataset.outcome")
        assert outcome in ("right", "wrong")


def test_back_finds_a_figure_as_it_was_left(engine, site):
    engine.open(site / "book/exp-concavity.html", DESKTOP)
    wait_for(engine, READY)
    moved = move_a_slider(engine)
    engine.click("a[rel=next]")
    wait_for(engine, "!location.href.includes('exp-concavity')")
    engine.back()
    wait_for(engine, READY)
    assert engine.run(READOUT) == moved


def test_previews_slides_and_search_work(engine, site):
    engine.open(site / "book/exp-concavity.html", DESKTOP)
    wait_for(engine, READY)
    engine.hover(".proof a[href='#lem-curvature']")
    wait_for(engine, "document.querySelector('#preview:popover-open')?.innerText.includes('1.1')")
    engine.click("button.slides")
    engine.click("#slide-bar [name=next]")
    assert "Definition 1.1" in engine.run("() => document.body.innerText")
    engine.open(site / "search.html", DESKTOP)
    for letter in "chord":
        engine.press("article [name=q]", letter)
    engine.click("article button")
    wait_for(engine, "location.search && document.querySelector('#search-results mark')")


def ink(engine, site, latex):
    """Return where a formula at 100 pixels to the em has ink, as an array of rows."""
    engine.open(site / "book/glossary.html", 600)
    body = f'<div style="font-size: 100px; padding: .5em">{mathml(latex, display=False)}</div>'
    engine.run(f"() => {{ document.body.innerHTML = {body!r}; document.body.offsetWidth; }}")
    wait_for(engine, READY)
    picture = Image.open(io.BytesIO(engine.screenshot())).convert("L").crop((0, 0, 550, 400))
    return np.asarray(picture) < 128


def widest_gap(inked):
    return np.diff(np.flatnonzero(inked)).max() - 1


@pytest.mark.parametrize(
    "latex", [r"\hat f", r"\bar f", r"\bar t", r"\bar g", r"\tilde\psi", r"\widehat R"]
)
def test_an_accent_is_clear_of_its_letter_and_close_to_it(engine, site, latex):
    assert 3 <= widest_gap(ink(engine, site, latex).any(axis=1)) <= 22


def test_accents_that_an_instructor_may_add_sit_on_their_letters(engine, site, tmp_path):
    formulas = [r"\vec x", r"\grave a", r"\mathring a"]
    shutil.copytree(site / "_static", tmp_path / "_static")
    (tmp_path / "book").mkdir()
    shutil.copy(site / "book/glossary.html", tmp_path / "book")
    cut_fonts(tmp_path / "_static/fonts", mathml(" ".join(formulas), display=True))
    for latex in formulas:
        assert 3 <= widest_gap(ink(engine, tmp_path, latex).any(axis=1)) <= 22, latex


@pytest.mark.parametrize("latex", [r"\sqrt{n}x", r"\sqrt{\dfrac{a}{b}}x"])
def test_a_square_root_leaves_no_gap_after_it(engine, site, latex):
    assert widest_gap(ink(engine, site, latex).any(axis=0)) <= 12
