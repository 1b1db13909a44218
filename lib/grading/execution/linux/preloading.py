"""Do once, in a fork server, what each of its children would otherwise do for the first time."""

import importlib
import io
from typing import Any

from lib.questions import Choice, Number, ProblemSet, load_exercises


def preload(name: str) -> None:
    """Import a module, and fill the caches that its first use needs."""
    module = importlib.import_module(name)
    if name == "matplotlib.pyplot":
        _draw(module)


def rehearse_questions() -> None:
    """Load and mark a made-up set, which compiles patterns and fills Python's caches of types."""
    made_up = ProblemSet("rehearsal", "A rehearsal", format=1)
    made_up.add(Number("a", "One?", key=1, practice=True))
    options, wrong = {"a": "No.", "b": "Yes."}, {"a": "It is."}
    made_up.add(Choice("b", "Is it?", options=options, key="b", wrong=wrong, practice=True))
    questions = load_exercises(made_up.name, made_up.pack()).questions
    questions["a"].mark("1")
    questions["b"].mark("b")


def _draw(pyplot: Any) -> None:
    # This asks a window to catch up. There is none, but it would draw a saved figure a second time.
    type(pyplot.gcf().canvas).draw_idle = lambda *_, **__: None
    for _ in range(3):  # Python tunes a function to its arguments only after several calls
        pyplot.close()
        pyplot.semilogy([1, 10], label="line")
    pyplot.legend()
    pyplot.savefig(io.BytesIO())
    pyplot.close()
