import pytest
from playwright.sync_api import expect

from tests.built_site import CHAPTERS, slow_but

# Turn every slide, and note what no slide showed and which slides do not fit.
LEAF_THROUGH = """() => {
    const article = document.querySelector('article');
    const count = document.querySelector('#slide-bar .count');
    const unseen = new Set(article.querySelectorAll(
        '.admonition :is(p, div.math), figure .rb-panels, figcaption, .question'));
    const overfull = [], crowded = [], sizes = [];
    for (let turns = Number(count.textContent.split('/')[1]); turns; turns--) {
        for (const part of unseen) if (part.checkVisibility()) unseen.delete(part);
        const things = [...article.querySelectorAll('.admonition, figure, .question')];
        if (things.filter(thing => thing.checkVisibility()).length > 1)
            crowded.push(count.textContent);
        if (article.scrollHeight > article.clientHeight || article.querySelector('.scrolls'))
            overfull.push(count.textContent);
        sizes.push(parseFloat(getComputedStyle(article).fontSize));
        document.querySelector('#slide-bar [name=next]').click();
    }
    const missed = [...unseen].map(part => part.textContent.slice(0, 60));
    return {missed, overfull, crowded, smallest: Math.min(...sizes)};
}"""


@pytest.mark.parametrize("chapter", slow_but("book/exp-concavity", CHAPTERS))
def test_every_box_figure_and_question_has_a_slide_that_fits_a_projector(visit, chapter):
    page = visit(f"{chapter}.html", 1280, 720)
    page.evaluate("document.fonts.ready")
    page.keyboard.press("s")
    found = page.evaluate(LEAF_THROUGH)
    assert found.pop("smallest") >= 20
    assert found == {"missed": [], "overfull": [], "crowded": []}


def test_slides_start_where_the_reader_is_and_take_a_proof_step_by_step(visit):
    page = visit("book/exp-concavity.html#thm-aggregation", 1280, 720)
    page.keyboard.press("s")
    expect(page.locator("#thm-aggregation")).to_be_visible()
    expect(page.locator("#thm-aggregation + p")).to_be_visible()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Space")
    expect(page.locator("#slide-bar")).to_contain_text("Proof of Theorem 1.2, part 2 of")
    step = page.locator("#many-rounds strong:visible")
    assert [text[:6] for text in step.all_inner_texts()] == ["Step 1"]
    page.keyboard.press("Escape")
    expect(page.locator("header")).to_be_visible()
    expect(page.locator("#many-rounds strong", has_text="Step 1")).to_be_in_viewport()


def test_short_steps_of_a_proof_stay_on_the_screen(visit):
    page = visit("book/choosing-and-mixing.html#thm-choosing", 1280, 720)
    page.keyboard.press("s")
    paragraphs = page.locator("article .admonition p:visible")
    page.keyboard.press("ArrowRight")
    first = paragraphs.all_inner_texts()
    page.keyboard.press("ArrowRight")
    *earlier, added = paragraphs.all_inner_texts()
    assert earlier == first
    assert added.startswith("Our loss.")


def test_a_chosen_paragraph_shares_the_slide_of_the_box_that_uses_its_symbols(visit):
    page = visit("book/exp-concavity.html#lem-one-round", 1280, 720)
    page.keyboard.press("s")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("article p:visible").first).to_contain_text("We predict the average score")
    expect(page.locator("article .definition:visible")).to_contain_text("Mix loss")


def test_on_a_slide_a_control_keeps_its_keys_and_a_remote_still_turns(visit):
    page = visit("book/exp-concavity.html#figure-1", 1280, 720)
    page.keyboard.press("s")
    slider = page.get_by_role("slider", name="rate")
    slider.press("End")
    expect(page.locator(".rb-readout:visible")).to_contain_text("is above")
    slider.press("PageDown")
    expect(page.locator("#figure-1 .rb-panels")).to_be_hidden()
    expect(page.locator("#figure-1 .rb-try")).to_be_visible()


def test_typing_an_s_in_an_answer_starts_no_slides(visit):
    page = visit("book/exp-concavity.html")
    answer = page.locator(".question input[type=text]").first
    answer.press_sequentially("exp(-S)")
    expect(answer).to_have_value("exp(-S)")
    expect(page.locator("#slide-bar")).to_be_hidden()
