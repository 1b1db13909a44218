"""What people type, and what it means where S = 2, M = 5 and eta = 0.5.

The notebook's reader and the page's are both tested on this table.
"""

import random
from math import e, exp, inf, log, pi, sqrt

VARIABLES = {"S": 2, "M": 5, "eta": 0.5}

_MEANINGS = {
    exp(-3): [
        *("exp(-3)", "e^-3", "e**-3", "e^(-3)", "e^{-3}", "e⁻³", "e^–3", "e^−3", "EXP(-3)"),
        *("np.exp(-3)", "math.e ** -3", "1/e^3", "1 ÷ e³", "exp(-3).", "$e^{-3}$", "𝑒^−3"),
        *(r"\exp\left(-3\right)", r"\frac{1}{e^3}", r"\(\mathrm{e}^{-3}\)", "pow(e, -3)"),
        *("r = e^-3", "q1 = exp(-3)", "= e^-3", r"\rho \approx e^{-3}", "exp\u2061(−3)"),
    ],
    0.0498: [
        *("0.0498", ".0498", "0,0498", "4.98e-2", "4.98E-2", "4,98e-2", "4.98*10^-2", "4.98%"),
        *("4.98 × 10⁻²", "4.98 x 10^-2", r"4.98 \times 10^{-2}", r"4{,}98\cdot10^{-2}"),
        *("0.0498.", " 0.0498\u200b ", "０.０４９８", "+0.0498", "[0.0498]", "4.98·10^(−2)"),
    ],
    0.395: ["79/200", "39,5%", "39.5 %", r"39.5\%", "0,395", r"\dfrac{79}{200}", r"79 \div 200"],
    0.5: ["½", r"\frac12", r"\tfrac 1 2", r"\frac1{2}", r"\frac{1}2", "η", r"\eta", "𝜂", "1/S"],
    exp(2) * log(5): [
        *("e^S log M", "np.exp(S)*ln(M)", r"e^{S}\log M", "log(M)/e**-S", "logM*e^S", "e^Slog(M)"),
        *("exp(s)*log(m)", "R = e^S ln M", r"e^S \cdot \ln\left(M\right)", "𝑒^𝑆 log 𝑀"),
        *(r"\operatorname{log}(M)\,e^S", "log(M) e^S", "e^S log_e(M)"),
    ],
    sqrt(10): ["sqrt(S M)", "sqrt(SM)", r"\sqrt{SM}", "√(2M)", "√10", r"\sqrt2\sqrt5", "10^.5"],
    3: ["log2(8)", r"\log_2 8", r"\log_{10}(1000)", "log₂(8)", r"\sqrt[3]{27}", "|2 - M|", "3."],
    4: ["S²", "2S", "2|S|", r"\left| -4 \right|", "max(1, 4, S)", "(1+1)(3-1)", "S(1+1)", "2^2"],
    -4: ["-2^2", "−S²", "2*-2", "-(4)", "min(-4,0)"],
    1: ["1/2 S", "√4 − 1", "||-1||", r"\frac{1}{2}S", "log e", "max(0,1)", "3 - 1 - 1", "4/2/2"],
    512: ["2^3^2", "2^(3^2)"],
    100: ["10²", "1e2", "log_10 100 * 50"],
    1000: ["1_000", "1 000", r"1\,000"],
    log(2): ["log2", "ln 2", "log1p(1)"],
    log(5) / 2: ["log M/2", "log M / S", "1/2 log M"],
    2 * e - 1: ["2*e - 1", "2*e-1"],
    2 * pi: ["2π", r"2\pi", "2*np.pi"],
    0.25: [
        *("np.float64(0.25)", r"\boxed{0.25}", r"\mathbf{0.25}", "Answer: 0.25", "2ˆ-2", "0.5✕0.5"),
        *(
            r"r_{\max} = 0.25",
            r"\frac{0{,}5}{2}",
            r"max(0{,}25, 0.2)",
            "0{,}250",
            "math.fabs(-.25)",
        ),
        *("0.5·0.5", "0.2_5", r"1/2 \eta", r"\eta S^2/8", "tanh(artanh(0.25))", r"\eta^2"),
    ],
    2: ["∛8", "⌈1.5⌉", r"\left\lfloor 2.5 \right\rfloor", r"S^2\eta", r"4~\eta", "√2 √2", "1/½"],
    exp(-2) * log(5): [
        "e^-S log M",
        r"{\rm e}^{-S}\ln M",
        r"\mathrm e^{-S}\log M",
        "Math.exp(-S)*ln M",
    ],
    sqrt(2) * log(5): [r"\sqrt2\log M", "√(2) log M", "√2·log M"],
    inf: ["inf", "∞", r"\infty", "np.inf"],
}
READABLE = {text: value for value, texts in _MEANINGS.items() for text in texts}

UNREADABLE = [
    # To read these, part of the text would have to be dropped.
    *("exp(-S), S=3", "e^-3 ≈ 0.05", "sqrt(2B), B = A + e^S log M/n", "r >= 0.6", "r ≥ 0.6"),
    *(
        "r^2 = 0.6",
        "1/3 = 0.375",
        "S = 3",
        "e = 3",
        "r != 0.6",
        r"r \le 0.6",
        "r = 1 = 2",
        "r == 1",
    ),
    *("0.6 or 0.7", "0.6, 0.7", "about 0.6", "0.6 nats", "0.6; 7", "±1", "5!", "0.333...", "2 3"),
    # These have two meanings.
    *("4.98 e-2", "4.98e -2", "4.98 e - 2", "1,234", "12,345/2", "1/2S", "e^2S", "log 2S", "√2S"),
    *("1 1/2", "1½", r"1\frac12", "7 % S", "7 % 2", "log(2, 3)", "exp(-0,5)", "1,2,3", "S2"),
    *("log10 100", "e^2 100"),
    *(r"1/2\pi", "1/2√5", "1/S M", r"1/\eta S", "log(M)/2 eta", "6 ÷ 2 (1+2)", "S^2/8 eta"),
    *("e^-3 S", r"e^-\eta S", "e^-(1/2)S", "M^1/2", "M^-1/2", "exp -S/2", "√2 log M", "root(2)S"),
    *("ln 3/2", "log 1/2", r"\log{2}^3", r"\sqrt23", r"1\S", "79/2 %", "3.95*10^1 %", "7 % -2"),
    *("1/2 100", "ln 2 100", "0 500", "1,000.5", "1{,}000", "max(1,000)", "max(0,5, 0,2)", "0·5"),
    *("0.(3)", "0.1(6)", "0.5 +- 0.1", "4.98×10−2", "5e(-2)", "5e{-2}", "e(-3)", "5E^-2", "~0.5"),
    "1/2,1/3",
    # These have none.
    *("1/0", "0/0", "log(-1)", "log(0)", "sqrt(-1)", "(-8)^(1/3)", "exp(1000)", "1e999", "9^9^9"),
    *("1/(1/0)", "log(-1)^0", "inf - inf", "nan", "log_1(5)", "log_0(5)", r"\sqrt[0]{2}"),
    *("", "2 +", "(1", "(1]", "1)", "|1", "max(1)", "7//2", r"\frac{1}", "theta", "x", "😀"),
    *("constructor", "__import__('os')", "<img src=x>", "1+" * 200 + "1"),
]

_PIECES = [
    *"012eSMηπ+--*//^^(()){}|,.%²½√=_  ",
    *("10", ".5", "1e2", "log", "exp", "max", r"\frac", r"\sqrt", "inf"),
]


def scrambled(count):
    """Return seeded runs of the pieces that formulas are made of. Most are nonsense."""
    chance = random.Random(0)
    return ["".join(chance.choices(_PIECES, k=chance.randint(1, 6))) for _ in range(count)]
