import json
import re

from bs4 import BeautifulSoup

from tests.built_site import CHAPTERS
from tests.notebooks import ROOT

LINK = re.compile(
    r"\[[^\]]*?\b([A-Z][a-z]+)\s(\d{1,2}(?:\.\d+)*)\b[^\]]*\]\(([\w-]+)\.(?:ipynb|md)#?([^)]*)\)"
)


def markdown_of(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".md":
        return text
    return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])


def test_the_numbers_in_the_sources_links_are_those_on_the_pages(site):
    """A notebook viewer shows a link's own text, so that must be true as well."""
    pages = {p.stem: BeautifulSoup(p.read_bytes(), "html.parser") for p in site.glob("book/*.html")}
    links = [
        (source.name, *link)
        for source in [*ROOT.glob("book/*.md"), *ROOT.glob("book/*.ipynb")]
        for link in LINK.findall(markdown_of(source))
    ]
    false = []
    for source, kind, number, page, anchor in links:
        place = pages[page].h1 if kind == "Chapter" else pages[page].find(id=anchor)
        shown = place.select_one(".caption-number, .section-number").text.strip(". ")
        if shown not in (number, f"{kind} {number}"):
            false.append(f"{source} says {kind} {number} for {page}#{anchor}, which is {shown}")
    assert links
    assert not false, "\n".join(false)


def test_no_chapter_has_a_number_that_would_not_follow_a_change_of_contents(site):
    for name in [*CHAPTERS, "book/index", "book/map", "book/notation", "book/glossary"]:
        article = BeautifulSoup((site / f"{name}.html").read_bytes(), "html.parser").article
        for numbered_by_the_build in article.select("a, .caption-number"):
            numbered_by_the_build.clear()
        assert not re.findall(r"(?:Chapter|Theorem|Lemma|Example|Figure)s?\s\d", article.text), name
