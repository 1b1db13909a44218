"""Figures for the passage from conditional bounds to population regret."""

import numpy as np

from lib.figures._parts import number, steps
from lib.figures.palette import BOUND, CHORD, GUIDE, LOSS, REGRET
from lib.theory import HINGE, LOGISTIC, SQUARED, MarginLoss, Population, conditional_regret
from lib.widgets import Band, Bars, Curve, Panel, Points, Scene, Slider, Switch, figure

SCORES = np.linspace(-1.5, 1.5, 61)
REGRETS = np.linspace(0, 1, 51)
SIDES = [-1.5, -1e-9, 0, 1.5]  # the corners of anything that depends only on the prediction
P = Slider("p = P(Y = +1 | x)", steps(0, 1, 0.05), 0.75)
LOSSES = Switch("loss", {loss.name: loss for loss in (SQUARED, HINGE, LOGISTIC)})


@figure(
    Panel("score t", "conditional risk", (-1.5, 1.5), (-0.1, 4.1)),
    Panel("score t", "probability of an error", (-1.5, 1.5), (-0.03, 1.03)),
    p=P,
    score=Slider("score t", steps(-1, 1, 0.1), -0.1),
    loss=LOSSES,
    caption="Two costs of the same score. The excess is the height of the surrogate risk above "
    "its minimum. The regret is the height of the error probability above the Bayes error.",
    alt="The conditional risk is a bowl, with the excess marked as a vertical bar from its lowest "
    "level up to the chosen score. The error probability is a step at zero, with the regret marked "
    "in the same way.",
    try_this="Slide the score from −0.1 to 0. Which cost drops to 0, and which does not? Then "
    "set p to 0.5 and look for a score that has any regret.",
)
def conditional_risk(p: float, score: float, loss: MarginLoss) -> Scene:
    least, excess = loss.minimum_risk(p), loss.conditional_excess(p, score)
    bayes, regret = min(p, 1 - p), float(conditional_regret(p, score))
    return Scene(
        [
            Curve([-1.5, 1.5], least, label="minimum", colour=GUIDE, style="dashed"),
            Curve(SCORES, loss.conditional_risk(p, SCORES), label="risk", colour=LOSS),
            Curve(score, [least, least + excess], label="excess δ", colour=LOSS, style="thick"),
            Points(score, least + excess, colour=LOSS),
            Curve([-1.5, 1.5], bayes, label="Bayes error", colour=GUIDE, style="dashed", panel=1),
            Curve(
                [-1.5, 0, np.nan, 0, 1.5],
                [p, p, np.nan, 1 - p, 1 - p],
                label="error",
                colour=REGRET,
                panel=1,
            ),
            Curve(
                score,
                [bayes, bayes + regret],
                label="regret r",
                colour=REGRET,
                style="thick",
                panel=1,
            ),
            Points(score, bayes + regret, colour=REGRET, panel=1),
        ],
        f"The score predicts {'+1' if score >= 0 else '−1'}. Its regret is {number(regret)} and "
        f"its excess is {number(excess)}, above a minimum risk of {number(least)}.",
    )


@figure(
    Panel("score t", "excess δ and ψ(r)", (-1.5, 1.5), (-0.05, 2.35)),
    Panel("regret r", "excess δ", (-0.03, 1.03), (-0.05, 2.35)),
    p=P,
    score=Slider("score t", steps(-0.5, 0.5, 0.05), -0.1),
    loss=LOSSES,
    caption="The pointwise bound ψ(r) ≤ δ, first against the score and then in the plane of "
    "regret and excess. We derive ψ for the hinge and logistic losses later.",
    alt="The excess is a bowl that stays above a step of height ψ(r) and touches it at the score "
    "zero. In a second panel the pair of regret and excess lies above the convex curve ψ.",
    try_this="Try to move the dot into the shaded region. Which scores come closest? Set p to "
    "0.25 and find the wrong score that lands exactly on the curve.",
)
def pointwise_bound(p: float, score: float, loss: MarginLoss) -> Scene:
    regret, excess = conditional_regret(p, score), loss.conditional_excess(p, score)
    floor, psi = loss.psi(regret), loss.psi(REGRETS)
    step = loss.psi(conditional_regret(p, SIDES))
    relation = "equals" if excess - floor < 1e-12 else "is below"
    return Scene(
        [
            Band(SIDES, step, colour=BOUND),
            Curve(SIDES, step, label="ψ(r)", colour=BOUND, style="dashed"),
            Curve(SCORES, loss.conditional_excess(p, SCORES), label="excess δ", colour=LOSS),
            Points(score, excess, colour=LOSS),
            Band(REGRETS, psi, label="impossible", colour=BOUND, panel=1),
            Curve(REGRETS, psi, label="ψ", colour=BOUND, style="dashed", panel=1),
            Points(regret, excess, label="this score", colour=LOSS, panel=1),
        ],
        f"The regret is {number(regret)}, and ψ(r) = {number(floor)} {relation} the excess, "
        f"{number(excess)}.",
    )


# The first stratum's p; then the p, the score and the share of the remaining mass of the others.
EXAMPLES = {
    "two strata": (0.8, [0.6], [0.4], [1.0]),
    "three strata": (0.9, [0.3, 0.6], [-0.1, -0.3], [0.375, 0.625]),
}


@figure(
    Panel("regret r", "surrogate units", (-0.03, 1.03), (-0.03, 1.25)),
    Panel(
        "the terms of the chain",
        "surrogate units",
        (-0.6, 2.6),
        (-0.03, 1.25),
        xticks=[(0, "ψ(E r)"), (1, "E ψ(r)"), (2, "E δ")],
    ),
    example=Switch("population", list(EXAMPLES)),
    mass=Slider("mass of stratum 1", steps(0, 1, 0.1), 0.5),
    score=Slider("score in stratum 1", steps(-0.3, 0.8, 0.1), -0.2),
    caption="The chain for squared loss. Each stratum has a point (r, ψ(r)) on the curve. Their "
    "average lies on or between the chords, so it is never below the curve: that is Jensen's "
    "inequality. The other strata share the remaining mass in fixed proportions.",
    alt="Chords join the strata's points on the parabola ψ. Three markers stand one above another "
    "at the average regret: on the curve, among the chords, and at the average excess. Three bars "
    "of rising height show the same values.",
    try_this="With two strata, move the mass from 0 to 1. Where are the first two bars equal? "
    "Then move the score from −0.3 to −0.1. Why does only the last bar change?",
)
def strata(example: str, mass: float, score: float) -> Scene:
    first, p, scores, shares = EXAMPLES[example]
    population = Population([mass, *((1 - mass) * share for share in shares)], [first, *p])
    report = population.evaluate([score, *scores], SQUARED)
    r = report.conditional_regrets
    loop = np.append(r, r[0]) if len(r) > 2 else r
    return Scene(
        [
            Curve(REGRETS, SQUARED.psi(REGRETS), label="ψ", colour=BOUND),
            Curve(loop, SQUARED.psi(loop), label="chords", colour=CHORD, style="dashed"),
            Points(
                r, report.conditional_excesses, label="each stratum's δ", colour=LOSS, style="ring"
            ),
            Points(report.regret, report.excess, label="E δ", colour=LOSS),
            Points(report.regret, report.mean_psi, label="E ψ(r)", colour=CHORD, style="diamond"),
            Points(
                report.regret, report.psi_of_regret, label="ψ(E r)", colour=BOUND, style="square"
            ),
            Bars([0], report.psi_of_regret, colour=BOUND, panel=1),
            Bars([1], report.mean_psi, colour=CHORD, panel=1),
            Bars([2], report.excess, colour=LOSS, panel=1),
        ],
        f"The population regret is {number(report.regret)}, and the chain reads "
        f"{number(report.psi_of_regret)} ≤ {number(report.mean_psi)} ≤ {number(report.excess)}.",
    )
