import pytest
from playwright.sync_api import expect

from benchmarks.chapters import figures_in
from lib.widgets.picture import Picture
from tests.built_site import CHAPTERS, ROOT, slow_but

POSITIONS = "form => [...new FormData(form).values()].map(Number)"
PATHS = """figure => [...figure.querySelectorAll('[data-mark]')]
    .sort((a, b) => a.dataset.mark - b.dataset.mark).map(path => path.getAttribute('d'))"""


@pytest.mark.parametrize("chapter", slow_but("book/population-regret", CHAPTERS))
def test_every_control_shows_what_python_draws(visit, chapter):
    declared = figures_in(ROOT / f"{chapter}.ipynb")
    page = visit(f"{chapter}.html")
    shown = page.locator("[data-figure]").all()
    assert len(shown) >= 3
    for figure, source in zip(shown, declared, strict=True):
        picture = Picture(source)
        for name, control in source.controls.items():
            inputs, seen = figure.locator(f"[name={name}]"), set()
            for end, key in ((0, "Home"), (-1, "End")):
                if inputs.count() == 1:
                    inputs.press(key)
                    expect(figure.locator(f"[name={name}] + span")).to_have_text(control.texts[end])
                else:
                    inputs.nth(end).click()
                paths, readout = picture.state(figure.locator("form").evaluate(POSITIONS))
                assert figure.evaluate(PATHS) == paths
                assert figure.locator(".rb-readout").text_content() == readout
                seen.add((*paths, readout))
            assert len(seen) == 2, f"{name} changes nothing"
            if inputs.count() == 1:
                inputs.fill(str(control.start))
            else:
                inputs.nth(control.start).click()


@pytest.mark.parametrize("gesture", ["click", "tap"])
def test_a_slider_answers_to_mouse_and_touch(visit, gesture):
    page = visit("book/exp-concavity.html", 390, has_touch=True)
    slider = page.get_by_role("slider", name="rate").first
    getattr(slider, gesture)(position={"x": slider.bounding_box()["width"] - 3, "y": 15})
    expect(page.locator(".rb-readout").first).to_contain_text("is above")


def swipe(page, start, across, down):
    """Move a finger, as the screen of a phone reports it."""
    session = page.context.new_cdp_session(page)
    for step in range(11):
        point = {"x": start[0] + across * step / 10, "y": start[1] + down * step / 10}
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_finger_moves_a_slider_by_going_sideways_and_not_by_scrolling(visit):
    page = visit("book/exp-concavity.html", 390, 720, has_touch=True, is_mobile=True)
    slider = page.get_by_role("slider", name="rate").first
    opening = slider.input_value()

    def place(share):
        slider.scroll_into_view_if_needed()
        box = slider.bounding_box()
        return box["x"] + share * box["width"], box["y"] + box["height"] / 2

    swipe(page, place(0.3), across=200, down=5)
    expect(slider).to_have_value(slider.get_attribute("max"))
    slider.fill(opening)
    start, scrolled = place(0.8), page.evaluate("scrollY")
    swipe(page, start, across=4, down=-150)
    page.wait_for_function(f"scrollY > {scrolled}")
    assert slider.input_value() == opening


# Scroll each control to the foot of the screen. It must be uncovered, with its plots whole above.
OUT_OF_VIEW = """() => [...document.querySelectorAll('.rb-control')].filter(control => {
    control.scrollIntoView({block: 'end'});
    const plots = control.closest('figure').querySelector('.rb-panels').getBoundingClientRect();
    const top = document.querySelector('header').getBoundingClientRect().bottom;
    return plots.top < top - 1 || plots.bottom > control.getBoundingClientRect().top + 1;
}).map(control => `${control.closest('figure').id}: ${control.textContent}`)"""


@pytest.mark.parametrize("chapter", slow_but("book/exp-concavity", CHAPTERS))
def test_on_a_phone_the_plots_stay_in_view_with_each_control(visit, chapter):
    page = visit(f"{chapter}.html")
    for width, height in [(390, 720), (360, 640), (320, 568), (740, 360), (600, 900)]:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        assert page.evaluate(OUT_OF_VIEW) == [], (width, height)


@pytest.mark.parametrize("chapter", slow_but("book/choosing-and-mixing", CHAPTERS))
def test_on_a_phone_a_figure_fits_the_screen_with_its_controls_and_readout(visit, chapter):
    page = visit(f"{chapter}.html", 390, 720)
    page.evaluate("document.fonts.ready")
    room = 720 - page.locator("header").bounding_box()["height"]
    assert max(live.bounding_box()["height"] for live in page.locator(".rb-live").all()) <= room


def test_a_figure_whose_data_fails_says_so_and_the_others_work(browser, site):
    with browser.new_page() as page:
        address = (site / "book/exp-concavity.html").as_uri()
        page.goto(address)
        figures = page.locator("[data-figure]")
        lost = figures.first.get_attribute("data-figure")
        page.route(f"**/{lost}.js", lambda route: route.abort())
        page.reload()
        expect(figures.first.get_by_role("alert")).to_contain_text("could not be loaded")
        expect(figures.first.get_by_role("slider").first).to_be_disabled()
        expect(figures.last.get_by_role("slider").first).to_be_enabled()
