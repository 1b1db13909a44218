"""Figures for the limits of the aggregation bound, and for what it says about a population."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from lib.figures import sequences
from lib.figures._parts import Array, number, only, steps, zero_line
from lib.figures.palette import BOUND, CHORD, CURVE, FAILURE, GUIDE, LOSS, REGRET
from lib.theory import LOGISTIC, Population, aggregate, logit, sigmoid
from lib.widgets import Band, Curve, Figure, Mark, Panel, Points, Scene, Slider, Switch, figure

LONG_RUN = np.unique(np.geomspace(1, 20_000, 120).round().astype(int))


@figure(
    Panel("round", "regret / penalty", (1, 25_000), (0, 1.3), xscale="log"),
    Panel("round", "distance of that ratio from 1", (1, 25_000), (1e-7, 2), "log", "log"),
    lead=Slider("A's lead ε", [0.01, 0.1, 0.5, 1, 2, 4], 1),
    factor=Slider("rate, in multiples of exp(−2)", [0.5, 0.9, 1, 1.01, 1.1, 1.5, 2, 4], 1),
    caption="Expert A says −2 + ε, expert B says −2, and every label is +1. The second panel "
    "magnifies the difference between the regret against A and the penalty.",
    alt="The ratio of regret to penalty climbs and levels off just under 1. On a logarithmic scale "
    "its distance from 1 falls and then settles.",
    try_this="Shrink the lead and watch the difference fall. Then set the rate to 1.1 times the "
    "largest valid one. Which leads break the bound?",
)
@cache
def tightness(lead: float, factor: float) -> Scene:
    scores, labels = np.tile([-2 + lead, -2], (LONG_RUN[-1], 1)), np.ones(LONG_RUN[-1])
    run = aggregate(scores, labels, 2, factor * math.exp(-2), check_guarantee=False)
    ratio = np.cumsum(run.losses - LOGISTIC(-2 + lead))[LONG_RUN - 1] / run.penalty[0]
    short, over = only(ratio < 1, 1 - ratio), only(ratio > 1, ratio - 1)
    return Scene(
        [
            Curve([1, 20_000], 1, label="penalty", colour=BOUND, style="dashed"),
            Curve(LONG_RUN, ratio, label="regret", colour=REGRET),
            Points(LONG_RUN[-1], ratio[-1], colour=REGRET),
            Curve(LONG_RUN, short, label="below the penalty", colour=REGRET, panel=1),
            Curve(LONG_RUN, over, label="above it", colour=FAILURE, style="thick", panel=1),
        ],
        f"After 20,000 rounds the regret is {ratio[-1]:.7f} times the penalty: the bound "
        f"{'fails' if ratio[-1] > 1 else 'holds'}.",
    )


@figure(
    Panel("weight on A", "the aggregate's score", (0, 1), (-3.2, 3.2)),
    Panel("round", "regret against A", (0, 61), (-70, 25), yscale="symlog"),
    name=Switch("sequence", sequences.NAMES),
    bound=Slider("score bound S", steps(0.5, 3, 0.5), 2),
    caption="Two ways to combine experts, each at its largest valid rate. B says −S, and A says "
    "+S, or −S/2 as a close rival. The labels are those of the earlier sixty-round runs. "
    "The regret's axis is stretched near 0.",
    alt="Averaging scores is a straight line in the weight, and averaging probabilities a curve. "
    "In a second panel the regret of averaging scores stays under a high penalty, while that of "
    "averaging probabilities stays under log 2.",
    try_this="Raise S and see which penalty moves. Then choose the alternating labels. Does the "
    "method with the better bound have the smaller regret?",
)
@cache
def two_averages(name: str, bound: float) -> Scene:
    scores, labels = sequences.sequence(name, bound)
    w = np.linspace(0, 1, 101)
    weights, n = np.stack([w, 1 - w], axis=1), sequences.ROUNDS
    plain, bayes = (
        aggregate(scores, labels, bound),
        aggregate(probabilities=sigmoid(scores), labels=labels),
    )
    return Scene(
        [
            Curve(w, weights @ scores[0], label="averaging scores", colour=REGRET),
            Curve(
                w,
                logit(weights @ sigmoid(scores[0])),
                label="averaging probabilities",
                colour=CHORD,
                style="dashdot",
            ),
            Curve(n, plain.penalty[0], label="exp(S) log 2", colour=BOUND, style="dashed", panel=1),
            Curve(n, bayes.penalty[0], label="log 2", colour=BOUND, style="dotted", panel=1),
            Curve(n, plain.regret_path[:, 0], label="scores", colour=REGRET, panel=1),
            Curve(
                n,
                bayes.regret_path[:, 0],
                label="probabilities",
                colour=CHORD,
                style="dashdot",
                panel=1,
            ),
            Points(n[-1], [plain.regret[0], bayes.regret[0]], colour=CURVE, panel=1),
        ],
        f"Averaging scores ends with regret {number(plain.regret[0])}, against a penalty of "
        f"{number(plain.penalty[0])}. Averaging probabilities ends with {number(bayes.regret[0])}, "
        f"against {number(bayes.penalty[0])}.",
    )


SIZES = 2 ** np.arange(13)
RUNS = 200
POPULATION = Population(np.full(8, 1 / 8), np.linspace(0.2, 0.8, 8))


@cache
def _simulate(with_best: bool) -> tuple[Array, Array, Array, Array]:
    """Return the excesses and the regrets in percent, each (runs, sizes), and then their bounds."""
    random, bound, best = np.random.default_rng(0), math.log(4), logit(POPULATION.p)
    experts = (best + random.normal(0.6, 1, (6, len(best)))).clip(-bound, bound)
    if with_best:
        experts[0] = best
    averaged = []
    for _ in range(RUNS):
        strata, labels = POPULATION.sample(SIZES[-1], random)
        run = aggregate(experts.T[strata], labels, bound)
        averaged.append(run.weights.cumsum(axis=0)[SIZES - 1] / SIZES[:, None] @ experts)
    report = POPULATION.evaluate(averaged, LOGISTIC)
    each = POPULATION.evaluate(experts, LOGISTIC).excess + run.penalty / SIZES[:, None]
    bounds = each.min(axis=1)
    return report.excess, 100 * report.regret, bounds, 100 * LOGISTIC.psi_inverse(bounds)


@cache
def _spread(with_best: bool) -> list[Mark]:
    excess, regret, *bounds = _simulate(with_best)
    marks: list[Mark] = []
    for panel, (runs, colour) in enumerate([(excess, LOSS), (regret, REGRET)]):
        low, high = np.quantile(runs, [0.05, 0.95], axis=0)
        marks += [
            Band(SIZES, high, base=low, label="middle 90% of runs", colour=colour, panel=panel),
            Curve(SIZES, runs.mean(axis=0), label="mean", colour=colour, panel=panel),
            Curve(SIZES, bounds[panel], label="bound", colour=BOUND, style="dashed", panel=panel),
        ]
    return marks


@figure(
    Panel("sample size n", "logistic excess", (1, 4096), (1e-5, 10), "log", "log"),
    Panel("sample size n", "classification regret, %", (1, 4096), (-0.2, 130), "log", "symlog"),
    with_best=Switch("the best score function", {"is an expert": True, "is not": False}),
    index=Slider("sample size n", {f"{n:,}": index for index, n in enumerate(SIZES)}, "256"),
    caption=f"The averaged predictor in {RUNS} seeded runs, with six experts and S = log 4. The "
    "population has eight equal strata, with p evenly spaced from 0.2 to 0.8. The regret's axis "
    "is stretched near 0.",
    alt="The mean excess and the mean classification regret fall as the sample grows, inside bands "
    "that show the spread of the runs. Both stay well below their bounds.",
    try_this="Multiply n by 4. By what factor does each bound fall? Then take the best score "
    "function away from the experts. What happens to the bounds as n grows?",
)
def simulation(with_best: bool, index: int) -> Scene:
    excess, regret, excess_bound, regret_bound = (a[..., index] for a in _simulate(with_best))
    n = SIZES[index]
    _spread(not with_best)  # simulate both when the figure opens, so that no move waits
    return Scene(
        [
            *_spread(with_best),
            Points(n, [excess.mean(), excess_bound], colour=CURVE),
            Points(n, [regret.mean(), regret_bound], colour=CURVE, panel=1),
        ],
        f"The mean excess is {number(excess.mean(), 3)}, against B = {number(excess_bound, 3)}. "
        f"The mean regret is {number(regret.mean(), 3)}%, against {number(regret_bound, 3)}%.",
    )


def clipping_figure(forecasts: ArrayLike, labels: ArrayLike) -> Figure:
    """Return a figure of aggregation against the clipping level, for any table of forecasts.

    ``forecasts`` holds probabilities of +1, with a row for each example and a column for each
    expert. They may be exactly 0 or 1. ``labels`` holds -1 or +1 for each example.
    """
    scores, levels = np.asarray(logit(forecasts)), steps(0.5, 10, 0.5)
    plain = [aggregate(scores.clip(-s, s), labels, s) for s in levels]
    bayes = [aggregate(scores.clip(-s, s), labels, s, average="probabilities") for s in levels]
    own, mixed = (np.array([run.losses.sum() for run in runs]) for runs in (plain, bayes))
    experts = own[:, None] - [run.regret for run in plain]
    best, penalty = experts.min(axis=1), np.array([run.penalty[0] for run in plain])
    regrets = np.stack([own - best, mixed - best])
    regret_axis = (min(2 * float(regrets.min()), -1), 2 * max(float(penalty.max()), 1))
    # NaN between the experts makes their curves one mark.
    each = np.tile([*levels, np.nan], experts.shape[1]), np.vstack([experts, experts[0]]).T.ravel()

    @figure(
        Panel("clipping level S", "total loss", (0, 10.2), (0, 1.05 * float(experts.max()))),
        Panel(
            "clipping level S",
            "regret against the best expert",
            (0, 10.2),
            regret_axis,
            yscale="symlog",
        ),
        level=Slider("clipping level S", levels, 3),
        caption="Forecasts clipped to scores in [−S, S] and then aggregated, with a uniform prior "
        "and the largest valid rate. The experts are clipped too, so the best one depends on S.",
        alt="The total loss of each expert and of both aggregates against the clipping level. A "
        "second panel, on an axis that is stretched near 0, shows both regrets below their "
        "penalties. The readout gives the values.",
        try_this="Find the S at which averaging scores has the least total loss. How large is the "
        "penalty there, next to the loss itself? Is the regret positive or negative?",
    )
    def draw(level: float) -> Scene:
        at, log_experts = levels.index(level), bayes[0].penalty[0]
        return Scene(
            [
                Curve(*each, label="each expert", colour=GUIDE, style="thin"),
                Curve(levels, own, label="averaging scores", colour=LOSS),
                Curve(
                    levels, mixed, label="averaging probabilities", colour=CHORD, style="dashdot"
                ),
                Points(level, [own[at], mixed[at]], colour=CURVE),
                zero_line(0, 10.2, panel=1),
                Curve(levels, penalty, label="exp(S) log M", colour=BOUND, style="dashed", panel=1),
                Curve(levels, log_experts, label="log M", colour=BOUND, style="dotted", panel=1),
                Curve(levels, regrets[0], label="scores", colour=REGRET, panel=1),
                Curve(
                    levels,
                    regrets[1],
                    label="probabilities",
                    colour=CHORD,
                    style="dashdot",
                    panel=1,
                ),
                Points(level, regrets[:, at], colour=CURVE, panel=1),
                Points(level, [penalty[at], log_experts], colour=BOUND, style="square", panel=1),
            ],
            f"The best expert loses {number(best[at])}. Averaging scores loses {number(own[at])}: "
            f"regret {number(regrets[0, at], 3)}, penalty {penalty[at]:,.1f}. Averaging "
            f"probabilities loses {number(mixed[at])}: regret {number(regrets[1, at], 3)}, "
            f"penalty {number(log_experts, 3)}.",
        )

    return draw
