"""Prepare a figure for a static page: its opening state as HTML, and every other state as data."""

import itertools
import math
from html import escape

from lib.widgets.controls import Control, Slider
from lib.widgets.declaration import Declaration
from lib.widgets.picture import Picture, invitation

MOST_STATES = 5000


def web_figure(figure: Declaration) -> dict[str, object]:
    """Return the markup and the states.

    A state lists its readout and each mark's path, as positions in ``pool``, which holds each
    string once. States run in the order of the controls, the last one changing fastest.
    """
    sizes = [len(control.values) for control in figure.controls.values()]
    if math.prod(sizes) > MOST_STATES:
        raise ValueError(
            f"The controls have {' × '.join(map(str, sizes))} = {math.prod(sizes)} states, and a "
            f"figure on the site may have {MOST_STATES}. Give a control fewer values."
        )
    picture = Picture(figure)
    pool: dict[str, int] = {}
    states, longest = [], ""
    for paths, readout in map(picture.state, itertools.product(*map(range, sizes))):
        states.append([pool.setdefault(text, len(pool)) for text in (readout, *paths)])
        longest = max(longest, readout, key=len)
    return {
        "html": _markup(picture, longest),
        "caption": figure.caption,
        "invitation": invitation(figure),
        "data": {
            "texts": [control.texts for control in figure.controls.values()],
            "pool": list(pool),
            "states": states,
        },
    }


def _markup(picture: Picture, longest_readout: str) -> str:
    figure = picture.figure
    panels, start, rest = picture.html(figure.opening).rpartition('<p class="rb-readout"')
    controls = "".join(itertools.starmap(_control, figure.controls.items()))
    counts = f"--panels:{len(figure.panels)};--controls:{len(figure.controls)}"
    # A form of its own keeps this figure's radio buttons apart from those of the others. The
    # readout has room for its longest text, so that a move shifts nothing on the page.
    return (
        f'<div class="rb-live" style="{counts}">{panels}'
        f'<form autocomplete="off"><fieldset class="rb-controls" disabled>{controls}</fieldset>'
        "</form>"
        f'<div class="rb-room" data-longest="{escape(longest_readout)}">'
        f"<div>{start}{rest}</div></div></div>"
    )


def _control(name: str, control: Control) -> str:
    label, shown = escape(control.label), escape(control.texts[control.start])
    if isinstance(control, Slider):
        return (
            f'<label class="rb-control"><span>{label}</span><input type="range" name="{name}" '
            f'max="{len(control.texts) - 1}" value="{control.start}" aria-label="{label}" '
            f'aria-valuetext="{shown}"><span class="rb-value">{shown}</span></label>'
        )
    buttons = "".join(
        f'<label><input type="radio" name="{name}" value="{at}"'
        f"{' checked' if at == control.start else ''}>{escape(text)}</label>"
        for at, text in enumerate(control.texts)
    )
    return (
        f'<div class="rb-control" role="radiogroup" aria-label="{label}"><span>{label}</span>'
        f'<div class="rb-switch">{buttons}</div></div>'
    )
