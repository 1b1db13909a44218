"""The ways in which people write a formula, and how each becomes plain text.

The notebook and the page both work from these tables, so each pattern must mean the same in
Python and in JavaScript.
"""

import re
import unicodedata

from lib.questions.verdict import Malformed

MOST_CHARACTERS = 300

GREEK = {
    **{"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "eta": "η"},
    **{"theta": "θ", "kappa": "κ", "lambda": "λ", "mu": "μ", "nu": "ν", "pi": "π", "rho": "ρ"},
    **{"sigma": "σ", "tau": "τ", "phi": "φ", "psi": "ψ", "omega": "ω"},
}

# Unicode's compatibility form turns the page's italic letters into plain ones. It would also turn
# 10² into 102 and 1½ into 11/2, so these come before it.
BEFORE_NORMALISING = [
    ("ˆ", "^"),
    ("[⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿⁱʰ-ʸˡ-ˣᴬ-ᵡᶜᶠᶻ]+", r"^(\g<0>)"),
    ("[₀-₎ₐ-ₜᵢ-ᵪ]+", r"_{\g<0>}"),
    ("[¼-¾⅐-⅞]", r"\\frac{\g<0>}"),
]

REWRITES = [
    (r"\\frac\{(\d+)⁄(\d+)\}", r"\\frac{\1}{\2}"),
    ("[\u200b-\u200f\u2060\ufeff]", ""),
    ("[\u2061\u2062]", " "),
    ("[−‐‒–—]", "-"),
    ("[×✕⨯⋅∙•∗]", "*"),
    ("[÷⁄∕]", "/"),
    ("∣", "|"),
    ("∛", r"\\sqrt[3]"),
    ("∞", " inf "),
    (r"\*\*", "^"),
    (r"\b(?:np|numpy|[Mm]ath)\.(?=[a-z])", ""),
    (r"\bfloat(?:32|64)?(?=\()", ""),
    # LaTeX
    (r"\$|\\[()\[\]]|\\[,;:! ]|\\q?quad|\\displaystyle|(?<=\S)~", " "),
    (r"\\(?:left|right)\.|\\(?:left|right|[bB]igg?[lr]?)(?![a-zA-Z])", ""),
    (r"\\(?:operatorname|mathrm|mathit|text)\s*\{\s*(\w+)\s*\}", r" \1 "),
    (r"\\(?:boxed|mathbf|mathrm|rm)(?![a-zA-Z])", " "),
    (r"\\lceil|⌈", " ceil("),
    (r"\\lfloor|⌊", " floor("),
    (r"\\rceil|\\rfloor|[⌉⌋]", ")"),
    (r"\\(?:cdot|times|ast)", "*"),
    (r"\\div", "/"),
    (r"\\[lr]?vert", "|"),
    (r"\\approx", "≈"),
    (r"\\var(epsilon|phi)", r"\\\1"),
    (r"\\[dtc]frac", r"\\frac"),
    (r"\\frac\s*(\d)", r"\\frac{\1}"),
    (r"(\\frac\s*\{[^{}]*\})\s*(\d)", r"\1{\2}"),
    (r"\\sqrt\s*(\d)", r"\\sqrt{\1}"),
    (r"\\sqrt\s*\[", r"\\root["),
    (r"\\([{}%])", r"\1"),
    (r"\{,\}(?!\d{3}(?!\d))|(?<=\b0)\{,\}", "."),
    (r"\{,\}", ","),
    # "1/2 S" is half of S. This needs the spaces as they were typed, so it precedes the next two.
    (r"(?<![\w^.])(\d+/\d+)\s+(?=[a-zA-Zα-ω\\(√])", r"\1*"),
    ("√", " sqrt "),
    (r"\\(?=[a-zA-Z]{2})", " "),
    (r"\b(?:infty|infinity|Infinity)\b", "inf"),
    (r"_\{\s*(\w+)\s*\}", r"_\1 "),
    (r"log(2|10)(?=\s*\()", r"log_\1"),
    (r"\barc?tanh", "atanh"),
    (r"\bfabs", "abs"),
    (r"\b(max|min)imum", r"\1"),
    (r"\bpower\b", "pow"),
    # Numbers, and a last full stop
    (r"(\d)\s*[xX·]\s*(?=10\s*[-^])", r"\1*"),
    (r"(?<=\d)_(?=\d)", ""),
    (r"((?:^-?|[=≈(*+])\s*[1-9]\d{0,2}) (\d{3})(?: (\d{3}))?(?!\d)", r"\1\2\3"),
    (r"^\s*[Aa]nswer\s*[:=]", "answer ="),
    (r"([^.])\.\s*$", r"\1"),
]

_NAME = "|".join(["answer", r"q\d+", *GREEK, "[A-Za-df-zα-ω]"])
LABEL = rf"^\s*((?:{_NAME})(?:_\w+)?)?\s*[=≈]"
"""A name for the answer itself, as in "η = 0.5". No other equation is read."""

REFUSALS = [
    (
        r"[=≈<>≤≥≠]|\b[lg]eq?\b",
        "Give one value or formula, with no equation or inequality, like 1/3 or sqrt(2).",
    ),
    (
        r"(?:^|[^\d.,])[1-9]\d{0,2},(?:0\d\d(?!\d)|\d{3}(?!\d)(?![^(\[{]*[)\]}]))",
        "That comma could mark decimals or thousands. Write 1.234 or 1234.",
    ),
    (
        r"\d,\d.*,\s|,\s.*\d,\d|[(\[{].*\d,0\d|^[^(\[{]*/\d+,\d+/",
        "That comma could mark decimals or part two numbers. Write 0.5, or max(0, 5).",
    ),
    (
        r"(?<![\w.^])\d+·\d+(?![\d.]|\s*\^)",
        "That dot could mark decimals or a product. Write 2.5 or 2*5.",
    ),
    (
        r"\.\d*\(\d+\)",
        "That could be a repeating decimal or a product. Write 1/6, or 0.1*6.",
    ),
    (r"\+-", "Give one value, with no margin of error, like 0.25."),
    (r"\*\s*10-\d|(?<![a-zA-Z])e\s*[({]\s*-|\dE\^", "A power is unclear. Write 5*10^-2 or 5*e^-2."),
    (r"[/^].*%|\s%\s+[-+]\d", "Put % after a plain number, like 39.5%."),
    (r"root(?!\[)", "Write a root like sqrt(2) or 2^(1/3)."),
    (r"\^\s*-?1\s*/\s*\d", "That could be read in two ways. Write 4^(1/2) or (4^1)/2."),
    (
        r"(?:log|ln)\s*(?:[\d.]+\s*/\s*\d|\{[^{}]*\}\s*\^)",
        "It is unclear where the logarithm ends. Add brackets, as in log(3/2) or log(3)/2.",
    ),
    (
        r"[\d.](?:\s+[eE]\s*[-+]\s*|[eE]\s+[-+]\s*|[eE][-+]\s+)\d",
        "That e could be a power of ten or the number e. Write 5e-2, or 5*e - 2.",
    ),
    (
        r"\d\s*frac\s*\{\d+\}\s*\{\d+\}",
        "That could be a sum or a product. Write 1 + 1/2, or 1*(1/2).",
    ),
]

# Inside brackets a comma separates arguments, so it is a decimal comma only before any.
AFTER_REFUSALS = [(r"^([^(\[{]*\d),(?=\d)", r"\1."), ("·", "*")]


def plain_text(text: str) -> tuple[str, str]:
    r"""Return the name that was given to the answer, if any, and the formula in plain notation.

    >>> plain_text("η = 2 × e⁻³.")
    ('η', ' 2 * e^(-3)')
    """
    if len(text) > MOST_CHARACTERS:
        raise Malformed(f"That is longer than the limit of {MOST_CHARACTERS} characters.")
    text = unicodedata.normalize("NFKC", _rewrite(text, BEFORE_NORMALISING))
    text, label = _rewrite(text, REWRITES), ""
    if named := re.match(LABEL, text, re.ASCII):
        text, label = text[named.end() :], named[1] or ""
    for pattern, message in REFUSALS:
        if re.search(pattern, text, re.ASCII):
            raise Malformed(message.replace("*", r"\*"))
    return label, _rewrite(text, AFTER_REFUSALS)


def _rewrite(text: str, rewrites: list[tuple[str, str]]) -> str:
    for pattern, replacement in rewrites:
        text = re.sub(pattern, replacement, text, flags=re.ASCII)
    return text
