"""Has legends and the labels of data keep their size, so that a zoom finds what lay under them."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Annotation, Text

from .renderer import Renderer


@contextlib.contextmanager
def pinned_labels(figure: Figure) -> Iterator[None]:
    """A renderer is not told which artist it draws, so this stands in for their `draw`."""
    children = {child for axes in figure.axes for child in axes.get_children()}
    labels = [child for child in children if isinstance(child, Legend) or _labels_data(child)]
    try:
        for label in labels:
            label.draw = functools.partial(_draw, label)
        yield
    finally:
        for label in labels:
            del label.draw


def _labels_data(artist: Any) -> bool:
    if type(artist) is Annotation:
        # Without a text it is an arrow between two points, which has to stretch.
        return bool(artist.xycoords == "data" and artist.get_text())
    return type(artist) is Text and artist.axes and artist.get_transform() is artist.axes.transData


def _draw(label: Legend | Text, renderer: object) -> None:
    if isinstance(renderer, Renderer):
        renderer.draw_pinned(label, lambda: _anchor_of(label))
    else:
        type(label).draw(label, renderer)


def _anchor_of(label: Legend | Text) -> Any:
    if isinstance(label, Legend):
        return label.get_frame().get_bbox().get_points().mean(axis=0)
    x, y = label.xy if isinstance(label, Annotation) else label.get_position()
    return label.axes.transData.transform((label.convert_xunits(x), label.convert_yunits(y)))
