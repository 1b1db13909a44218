"""A scene as HTML. Jupyter and the site show the same markup."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from lib.widgets.declaration import Declaration
from lib.widgets.frame import frame_of
from lib.widgets.geometry import MARKERS, look, outline
from lib.widgets.marks import Curve, Mark, Points
from lib.widgets.page import FINE, HEIGHT, WIDTH

STYLE_SHEET = Path(__file__).with_name("figure.css")
# When the painted area of the marks changes, Chromium sorts the whole page into layers again.
_BACKDROP = '<rect width="100%" height="100%" fill="transparent"/>'


class Picture:
    """The parts of a figure that never move, ready to take the paths of any state."""

    def __init__(self, figure: Declaration) -> None:
        self.figure = figure
        self.frames = [frame_of(panel) for panel in figure.panels]
        self.marks = figure.scene().marks
        self.looks = _looks(self.marks)
        for mark in self.marks:
            if not 0 <= mark.panel < len(self.frames):
                raise ValueError(
                    f"The mark {mark.label!r} is in panel {mark.panel}, but the figure has "
                    f"{len(self.frames)}. Panels count from 0."
                )

    def state(self, positions: Sequence[int]) -> tuple[list[str], str]:
        """Return each mark's path data, and the readout, with the controls at these positions."""
        scene = self.figure.scene(positions)
        if _looks(scene.marks) != self.looks:
            raise ValueError(
                "The figure's marks changed with its controls. Return the same marks, labels and "
                "colours every time, and hide a mark by giving it empty arrays."
            )
        panels = self.figure.panels
        return [outline(mark, panels[mark.panel]) for mark in scene.marks], scene.readout

    def html(self, positions: Sequence[int]) -> str:
        """Return the panels, their legends and the readout."""
        paths, readout = self.state(positions)
        panels = []
        for number, frame in enumerate(self.frames):
            own = [(at, mark) for at, mark in enumerate(self.marks) if mark.panel == number]
            drawn = "".join(_drawn(at, mark, paths[at]) for at, mark in own)
            legend = dict.fromkeys(_key(mark) for _, mark in own if mark.label)
            panels.append(
                f'<div><svg viewBox="0 0 {WIDTH} {HEIGHT}">{frame}</svg>'
                f'<svg viewBox="0 0 {FINE * WIDTH} {FINE * HEIGHT}">{_BACKDROP}{drawn}</svg>'
                f'<div class="rb-legend">{"".join(legend)}</div></div>'
            )
        return (
            f'<div class="rb-panels" role="img" aria-label="{escape(self.figure.alt)}">'
            f'{"".join(panels)}</div><p class="rb-readout" aria-live="polite">{escape(readout)}</p>'
        )


def invitation(figure: Declaration) -> str:
    """Return the paragraph that says what to try, if there is one."""
    text = escape(figure.try_this)
    return text and f'<p class="rb-try"><strong>Try this.</strong> {text}</p>'


def _looks(marks: Sequence[Mark]) -> list[tuple[str, str, int]]:
    return [(look(mark), mark.label, mark.panel) for mark in marks]


def _drawn(number: int, mark: Mark, path: str) -> str:
    """A browser reads all of an element's look again when its path changes, so a group holds it."""
    return f'<g {look(mark)}><path data-mark="{number}" d="{path}"/></g>'


def _key(mark: Mark) -> str:
    sample = "M0 70h240" if isinstance(mark, Curve) else "M30 15h180v110h-180z"
    if isinstance(mark, Points):
        sample = "M120 70" + MARKERS[mark.style]
    swatch = f'<svg viewBox="0 -10 240 160"><path {look(mark)} d="{sample}"/></svg>'
    return f"<span>{swatch}{escape(mark.label)}</span>"
