"""Markdown with $maths$ as HTML with MathML, which needs no script."""

import re
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from math_core import LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
_LONG = 30
_BREAKS = {"=", "≤", "≥", "&lt;", "&gt;", "≈", "+", ","}
# Chromium draws the bracket of \bigr)^2 small and too low, unless it is in a row of its own.
_SIZED_BRACKET_WITH_SCRIPT = re.compile(r"(<msu[bp]\w*>)(<mo [^>]*minsize[^>]*>[^<]*</mo>)")
# Chromium and WebKit stretch \widehat to twice the width of a single letter.
_WIDE_HAT_ON_A_LETTER = re.compile(r'(<mover accent="true"><mi>.</mi>)<mo stretchy="true">\u0302')


def mathml(latex: str, display: bool, converter: LatexToMathML = _CONVERTER) -> str:
    """Return a formula as MathML.

    Browsers never break a line inside MathML, so a long inline formula is cut after each
    relation, sum or comma that is outside all brackets.
    """
    whole = converter.convert_with_local_state(latex, displaystyle=display)
    whole = _SIZED_BRACKET_WITH_SCRIPT.sub(r"\1<mrow>\2</mrow>", whole)
    whole = _WIDE_HAT_ON_A_LETTER.sub(r'\1<mo stretchy="false">ˆ', whole)
    if display or len(latex) < _LONG:
        return whole
    pieces, nesting, brackets = [], 0, 0
    for piece in re.split(r"(?<=>)(?=<)", whole):
        nesting += len(re.findall(r"<m[^>]*(?<!/)>", piece)) - piece.count("</m")
        symbol = re.sub("<[^>]*>", "", piece) if nesting == 1 and piece.startswith("<mo") else ""
        if symbol in ("(", "[", "{"):
            brackets += 1
        elif symbol in (")", "]", "}"):
            brackets -= 1
        pieces.append(piece)
        if symbol in _BREAKS and not brackets:
            pieces.append("</math><wbr><math>")
    return "".join(pieces)


def keep_punctuation(html: str) -> str:
    """Stop a line from breaking between an inline formula and the mark that follows it."""
    formula_and_mark = r"<math>(?:(?!</math>).)*</math>[-.,;:?!)]"
    return re.sub(formula_and_mark, r'<span style="white-space:nowrap">\g<0></span>', html)


def _render(latex: str, options: dict[str, Any]) -> str:
    return mathml(latex, options["display_mode"])


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .use(dollarmath_plugin, renderer=_render, double_inline=True, allow_space=False)
)

_MARKDOWN.add_render_rule(
    "math_inline", lambda _, tokens, at, *__: mathml(tokens[at].content, False)
)


@lru_cache(maxsize=4096)
def to_html(markdown: str, inline: bool = False) -> str:
    """Render Markdown. HTML in it stays text."""
    return keep_punctuation(
        _MARKDOWN.renderInline(markdown) if inline else _MARKDOWN.render(markdown)
    )
