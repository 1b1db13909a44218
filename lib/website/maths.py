"""Typeset formulas while the site is built. One that cannot be typeset fails the build."""

import re
from functools import cache
from typing import Any

from docutils import nodes
from docutils.utils import get_source_line
from math_core import LatexError, LatexToMathML
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator

from lib.questions.markup import keep_punctuation, mathml

_TAG = re.compile(r"\\tag(?P<bare>\*?)\s*(?P<label>\{(?:[^{}]|\{[^{}]*\})*\})")
_ENVIRONMENT = re.compile(r"\\begin\{(\w+\*?)\}.*?\\end\{\1\}|\\substack\{.*\}", re.S)
_NUMBERING = re.compile(r"\\(begin|end)\{(align|alignat|equation|gather|multline)(?=\})")
# Chromium stretches an overline or underline past its formula, so the style sheet draws that line.
_LINE = '<mo stretchy="true">\u0332</mo>', '<mspace class="line"></mspace>'
_LINES_IN_A_CELL = 10_000  # MyST-NB gives a place in a notebook as one number, with a line too many


def setup(app: Sphinx) -> None:
    """Register MathML as a way to render maths."""
    app.add_html_math_renderer("mathml", (_inline, None), (_block, None))
    app.connect("html-page-context", _tidy)


def _tidy(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object) -> None:
    context["body"] = keep_punctuation(context.get("body", ""))


def _inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(_typeset(writer, node, node.astext(), display=False))
    raise nodes.SkipNode


def _block(writer: HTML5Translator, node: nodes.math_block) -> None:
    # Sphinx numbers formulas through the book, where the converter would start again at (1).
    latex, label = _NUMBERING.sub(r"\g<0>*", node.astext()), ""
    latex = re.sub(r"\\(begin|end)\{split\}", r"\\\1{aligned}", latex)
    if node.get("number") and not _TAG.search(latex):
        label = f"({get_node_equation_number(writer, node)})"
    outside = _ENVIRONMENT.sub("", latex)
    if tag := _TAG.search(outside):
        latex = latex.replace(tag[0], "", 1)
        text = _typeset(writer, node, rf"\text{tag['label'].replace('$', '')}", display=False)
        label = text if tag["bare"] else f"({text})"
    if r"\\" in outside:  # MathJax and Jupyter break the line there
        rows = "aligned" if re.search(r"(?<!\\)&", outside) else "gathered"
        latex = rf"\begin{{{rows}}}{latex}\end{{{rows}}}"
    formula = _typeset(writer, node, latex, display=True)
    writer.body.append(writer.starttag(node, "div", "", CLASS="math"))
    writer.body.append(f"{formula}<span>{label}</span></div>" if label else f"{formula}</div>")
    raise nodes.SkipNode


def _typeset(writer: HTML5Translator, node: nodes.Element, latex: str, display: bool) -> str:
    try:
        formula = mathml(latex, display, _converter(writer.config))
    except LatexError as error:
        _fail(writer, node, re.sub(r"^\d+: ", "", str(error)))
        return ""
    if re.search(r"\\(eq)?ref\b", latex):
        _fail(writer, node, "Refer to a formula from the text, with {eq}`label`.")
    return formula.replace(*_LINE)


@cache
def _converter(config: Config) -> LatexToMathML:
    """Macros stand where Jupyter Book has them: ``R: text``, or ``norm: [text, arguments]``."""
    given = (config.mathjax3_config or {}).get("tex", {}).get("macros", {})
    macros = {name: body if isinstance(body, str) else body[0] for name, body in given.items()}
    return LatexToMathML(macros=macros, fancy_error=False, allow_unreliable_rendering=True)


def _fail(writer: HTML5Translator, node: nodes.Element, reason: str) -> None:
    source, line = get_source_line(node)
    cell, line = divmod(line or 0, _LINES_IN_A_CELL)
    place = f"{source}, cell {cell}, line {line - 1}" if cell else f"{source}:{line}"
    logging.getLogger(__name__).error(
        "%s: the formula $%s$ cannot be typeset. %s", place, node.astext().strip(), reason
    )
    writer.builder.app.statuscode = 1  # with or without --warningiserror
