import json
import random
import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from lib.problem_sets.solution import load_solution
from lib.questions import Function, Number, Order
from lib.questions.markup import to_html
from lib.questions.variants import resolve
from tests.built_site import slow_but
from tests.notebooks import ROOT
from tests.prose import CHAPTERS

NUMBERS = slow_but(1, range(1, len(CHAPTERS) + 1))
FORMULAS = {
    (1, "q4"): "e^S log M",
    (3, "q2"): "4r^2",
    (4, "q4"): "sqrt(2 (A + exp(S) ln(M) / n))",
    (5, "q2"): "b^2 log(M) / (2 a^2)",
    (6, "q4"): "2 (A + e^S log(M) / n) / h",
}


def checks(page, chapter):
    return page.locator(f"[data-set=check-{chapter}]")


# One script in place of a dozen clicks, each of which would wait for the page to settle.
ANSWER = """(form, text) => {
    form.querySelector("[type=reset]").click();
    const box = form.querySelector("[type=text]");
    if (box) {
        box.value = text;
        box.dispatchEvent(new Event("input", { bubbles: true }));
    } else for (const letter of text) form.querySelector(`[value=${letter}]`).click();
    form.querySelector("button").click();
    return form.dataset.outcome;
}"""


def until_ready(page):
    page.wait_for_function("!document.querySelector('fieldset:disabled')")


def answer(form, text):
    return form.evaluate(ANSWER, text)


@pytest.mark.parametrize("number", NUMBERS)
def test_every_question_can_be_answered_in_the_page(visit, number):
    solution = load_solution(ROOT / f"solutions/check-{number}.ipynb")
    page = visit(f"book/{CHAPTERS[number - 1]}.html")
    for question in solution.problems:
        form = checks(page, number).locator(f"[data-name={question.name}]")
        model = solution.namespace[question.name]
        if isinstance(question, Function):
            right, wrong = FORMULAS[number, question.name], "7"
        elif isinstance(question, Number):
            right, wrong = f"{model:.{question.digits}g}", str(question.mistakes[0][0])
        else:
            right, wrong = question.read(question.collect(model)), question.mistakes[0][0]
        assert answer(form, wrong) == "wrong", question.name
        assert "Your function" not in form.locator(".feedback").inner_text()  # they typed a formula
        assert answer(form, right) == "right", question.name
    page.reload()
    until_ready(page)
    count = len(solution.problems.questions)
    expect(checks(page, number).locator(".progress")).to_have_text(f"{count} of {count} correct.")


@pytest.mark.parametrize("number", NUMBERS)
def test_the_page_gives_the_graders_verdicts(visit, number):
    page, chance = visit(f"book/{CHAPTERS[number - 1]}.html"), random.Random(0)
    look_up = """(set, json) => {
        const [name, answers] = JSON.parse(json);
        const { tables: [table], pool } = prepared[set.dataset.questions][name];
        const verdicts = answers.map(a => lookUp(table, a, prepared[set.dataset.notation]));
        return JSON.stringify(verdicts.map(verdict => verdict.slice(2).map(at => pool[at])));
    }"""
    for question in load_solution(ROOT / f"solutions/check-{number}.ipynb").problems:
        if isinstance(question, Function):
            continue
        if isinstance(question, Number):
            centres = [question.key, *(value for value, _ in question.mistakes)]
            answers = [
                repr(float(c * (1 + step / 2000))) for c in centres for step in range(-40, 40)
            ]
        else:
            most = 1 if type(question).__name__ == "Choice" else len(question.options)
            letters = list(question.key if isinstance(question, Order) else question.options)
            pools = [letters, list(question.options)] * 300
            answers = [
                "".join(chance.sample(p, chance.randint(1, min(most, len(p))))) for p in pools
            ]
        expected = [list(map(to_html, question.mark(text).feedback)) for text in answers]
        got = checks(page, number).evaluate(look_up, json.dumps([question.name, answers]))
        assert json.loads(got) == expected


def test_feedback_comes_first_then_a_hint_then_the_explanation(visit):
    form = checks(visit("book/exp-concavity.html"), 1).locator("[data-name=q1]")
    assert answer(form, "2 +") == "malformed"
    shown = []
    for guess in ("exp(3)", "1", "2"):
        form.get_by_role("textbox").fill(guess)
        for _ in range(3):  # checking an answer again is not another try
            form.get_by_role("textbox").press("Enter")
        text = form.locator(".feedback").inner_text()
        shown.append(("Hint." in text, "Explanation." in text))
    assert shown == [(False, False), (True, False), (True, True)]


def test_an_unreadable_answer_costs_no_try(visit):
    form = checks(visit("book/exp-concavity.html"), 1).locator("[data-name=q1]")
    for text in ("exp(-S), S=3", "e^-3 ≈ 0.05", "4.98 e-2", "1/0"):
        form.get_by_role("textbox").fill(text)
        form.get_by_role("textbox").press("Enter")
        assert form.get_attribute("data-outcome") == "malformed"
    expect(form.locator("[name=help]")).to_be_hidden()


def test_the_formula_is_typeset_as_it_is_typed(visit):
    form = checks(visit("book/exp-concavity.html"), 1).locator("[data-name=q1]")
    form.get_by_role("textbox").press_sequentially("1/e^3")
    expect(form.locator(".preview mfrac msup")).to_be_visible()
    expect(form.locator(".preview")).to_contain_text("0.0497871")
    for text, read_as in {"0,25.": "0.25", "x = −2": "x=−2", "4.98%": "4.98%=0.0498"}.items():
        form.get_by_role("textbox").fill(text)
        expect(form.locator(".preview math")).to_have_text(read_as)


@pytest.mark.parametrize(
    ("latex", "name"),
    [("e^{-3}", "q1"), (r"\frac{1}{\sqrt{e^{2 + 4}}}", "q1"), (r"e^S \log M", "q4")],
)
def test_a_formula_copied_from_the_page_keeps_its_meaning(visit, latex, name):
    page = visit("book/exp-concavity.html")
    paragraph = page.locator("article p").first
    select = """(paragraph, html) => {
        paragraph.innerHTML = html;
        getSelection().selectAllChildren(paragraph.querySelector("math"));
    }"""
    paragraph.evaluate(select, to_html(f"${latex}$", inline=True))
    page.keyboard.press("ControlOrMeta+c")
    form = checks(page, 1).locator(f"[data-name={name}]")
    form.get_by_role("textbox").press("ControlOrMeta+v")
    form.get_by_role("textbox").press("Enter")
    expect(form).to_have_attribute("data-outcome", "right")


def test_a_double_click_gives_one_help_and_the_focus_follows_the_last(visit):
    form = checks(visit("book/exp-concavity.html"), 1).locator("[data-name=q1]")
    answer(form, "exp(3)")
    form.get_by_role("button", name="Show a hint").dblclick()
    expect(form.locator(".feedback")).not_to_contain_text("Explanation.")
    form.get_by_role("button", name="Show the explanation").dblclick()
    expect(form.locator(".feedback")).to_contain_text("Explanation.")
    expect(form.locator(".feedback")).to_be_focused()
    expect(form.get_by_role("textbox")).to_have_value("exp(3)")


def test_a_drill_gives_new_numbers_with_feedback_in_those_numbers(visit):
    problems = load_solution(ROOT / "solutions/drills-1.ipynb").problems
    question, page = next(iter(problems)), visit("book/exp-concavity.html")
    form = page.locator(f"#question-drills-1-{question.name}")

    def shows(part, markdown):
        words = "".join(BeautifulSoup(to_html(markdown), "html.parser").get_text().split())
        return words in "".join(form.locator(part).text_content().split())

    prompts = set()
    for numbers in problems.variants(question)[:4]:
        worded = question.worded(numbers)
        prompts.add(worded.prompt)
        assert shows(".prompt", worded.prompt)
        mistake, why = worded.mistakes[0]
        assert answer(form, str(float(resolve(mistake, numbers)))) == "wrong"
        assert shows(".feedback", why)
        assert answer(form, str(float(resolve(question.key, numbers)))) == "right"
        assert shows(".feedback", worded.explanation)
        form.get_by_role("button", name="Try another").click()
        expect(form.get_by_role("textbox")).to_be_empty()
        expect(form.get_by_role("textbox")).to_be_focused()
    assert len(prompts) == 4
    page.reload()
    until_ready(page)
    expect(form.locator(".solved")).to_have_text("4 solved")
    assert shows(".prompt", question.worded(problems.variants(question)[4]).prompt)


@pytest.mark.parametrize("chapter", NUMBERS)
def test_every_variant_of_every_drill_takes_its_key(visit, chapter):
    problems = load_solution(ROOT / f"solutions/drills-{chapter}.ipynb").problems
    page = visit(f"book/{CHAPTERS[chapter - 1]}.html")
    outcomes = """async (form, keys) => {
        const { tables } = await load(form.dataset.variants);
        const notation = prepared[form.closest(".questions").dataset.notation];
        return tables.map((table, at) => lookUp(table, keys[at], notation)[0]);
    }"""
    for question in problems:
        keys = [question.expected(numbers).strip("`") for numbers in problems.variants(question)]
        form = page.locator(f"#question-{problems.name}-{question.name}")
        assert form.evaluate(outcomes, keys) == ["right"] * len(keys)


def test_from_disk_the_front_page_claims_no_score_until_it_finds_an_answer(visit):
    page = visit("book/index.html")
    expect(page.locator(".from-disk")).to_be_visible()
    assert all(text.endswith("questions") for text in page.locator(".tally").all_inner_texts())


def test_the_front_page_shows_progress_and_leads_back_to_a_miss(visit, site):
    page = visit("book/exp-concavity.html")
    answer(checks(page, 1).locator("[data-name=q1]"), "exp(-3)")
    answer(checks(page, 1).locator("[data-name=q4]"), "7")
    page.goto((site / "book/index.html").as_uri())
    first, second = page.locator(".your-progress > li").all()[:2]
    expect(first.locator(".tally")).to_have_text(re.compile(r"^1 of \d+ correct"))
    expect(second.locator(".tally")).to_have_text(re.compile(r"^0 of \d+ correct"))
    first.locator("[data-last=wrong] a").click()
    page.wait_for_url("**/exp-concavity.html*")
    until_ready(page)
    expect(page.locator("#question-check-1-q4")).to_be_in_viewport()
    answer(page.locator("#question-check-1-q4"), "e^S log M")
    page.goto((site / "book/index.html").as_uri())
    expect(first.locator(".tally")).to_have_text(re.compile(r"^2 of"))
    expect(first.locator("[data-last=wrong]")).to_have_count(0)
