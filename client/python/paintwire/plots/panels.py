"""Titles and legends, on layers that keep their place in the viewer's window."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .._state import Anchor
from ..canvas import Canvas
from ..data import Density, Points
from ..resources import Font
from ..session import Session
from .coloring import Coloring

# All lengths are CSS pixels.
_MARGIN = 10
_PADDING = 8
_SWATCH_WIDTH = 20
_BAR_WIDTH = 150
_MAX_WIDTH = 240
_FONT_SIZE = 12
_TITLE_SIZE = 14
_MAX_ROWS = 12
_PANEL, _BORDER, _INK = "#ffffffe6", "#00000026", "#1f2328"


def draw_title(session: Session, title: str) -> None:
    content = _create_content(session)
    content.font, content.font_size = Font(weight=700), _TITLE_SIZE
    metrics = content.measure_text(title)
    content.fill_text(title, 0, metrics.ascent)
    _add_panel(content, "top-left", metrics.width, metrics.ascent + metrics.descent)


def draw_coloring(session: Session, coloring: Coloring, density: Density | None = None) -> None:
    """`density` is for a plot that has a colour scale of its own."""
    column = coloring.column
    if column.categories is not None:
        draw_swatches(session, column.label, column.categories, coloring.colors)
        return
    labels = []
    if column.is_time:
        ends = np.array(coloring.domain, np.int64).view(column.values.dtype)
        unit = "D" if ends[1] - ends[0] > np.timedelta64(7, "D") else "s"
        labels = ends.astype(f"M8[{unit}]").astype(str).tolist()
    ends_only = Points([0, 0], [0, 0], values=coloring.domain)
    draw_bar(session, column.label, ends_only, density or Density(coloring.colors), labels)


def draw_bar(
    session: Session, title: str, points: Points, density: Density, labels: Sequence[str] = ()
) -> None:
    content = _create_content(session)
    width = max(_BAR_WIDTH, content.measure_text("  ".join(labels)).width)
    height = content.draw_legend(points, 0, 0, width, density, title=title, labels=labels)
    _add_panel(content, "top-right", width, height)


def draw_swatches(
    session: Session, title: str, names: Sequence[str], colors: NDArray[np.uint32]
) -> None:
    if not names:
        return
    if len(names) > _MAX_ROWS:
        names = [*names[: _MAX_ROWS - 1], f"and {len(names) - _MAX_ROWS + 1:,} more"]
        colors = np.append(colors[: _MAX_ROWS - 1], np.uint32(0))
    content = _create_content(session)
    widest = _SWATCH_WIDTH + max(content.measure_text(name).width for name in names)
    width = min(max(widest, content.measure_text(title).width), _MAX_WIDTH)
    points = Points([0], [0], categories=[0])
    height = content.draw_legend(points, 0, 0, width, Density(colors), title=title, labels=names)
    _add_panel(content, "top-right", width, height)


def _create_content(session: Session) -> Canvas:
    """A panel's size is known only once what it holds has been drawn."""
    content = session.create_canvas(10_000, 1000, offscreen=True)
    content.font_size, content.fill_style = _FONT_SIZE, _INK
    return content


def _add_panel(content: Canvas, anchor: Anchor, width: float, height: float) -> None:
    width, height = math.ceil(width) + 2 * _PADDING, math.ceil(height) + _PADDING
    panel = content.session.create_canvas(width, height)
    panel.layer_anchor, panel.layer_position = anchor, (_MARGIN, _MARGIN)
    panel.fill_style, panel.stroke_style = _PANEL, _BORDER
    panel.round_rect(0.5, 0.5, width - 1, height - 1, 6)
    panel.fill()
    panel.stroke()
    panel.draw_canvas(content, _PADDING, _PADDING / 2)
    content.remove()
