"""Draws a whole figure as a session's scene."""

import contextlib
import math
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from ..canvas import Canvas
from ..errors import ArgumentError
from ..session import Session
from .axes import describe_axes
from .labels import pinned_labels
from .renderer import Renderer

# With these, an image's cells are squares when they are enlarged.
_SQUARE_INTERPOLATIONS = {"antialiased", "auto", "nearest"}
# A server takes little more than this in one image.
_MAX_UNSAMPLED_CELLS = 100_000_000


def send_figure(figure: Figure, session: Session) -> None:
    """Makes `figure` the whole of the session's scene, with live axes if it has one Axes."""
    session.clear()
    _, height = draw_figure(figure, session).size
    # A figure whose axes are past a limit, as with a thousand categories, still has its own.
    with contextlib.suppress(ArgumentError):
        session.axes = describe_axes(figure, height)
    session.commit()


def draw_figure(figure: Figure, session: Session) -> Canvas:
    """
    Draws `figure` on a new layer of `session`, and returns that layer. It does not commit.

    A scene unit is one of the figure's pixels. To replace the figure, remove the layer first.
    """
    if not isinstance(figure, Figure):
        raise TypeError(f"expected a matplotlib Figure, not {type(figure).__name__}")
    canvas = session.create_canvas(*(int(side + 1e-6) for side in figure.bbox.size))
    # In interactive mode, each change to an artist would start another draw.
    with figure.canvas._idle_draw_cntx(), _unsampled_images(figure), pinned_labels(figure):
        with Renderer(canvas, figure.dpi) as renderer:
            figure.draw(renderer)
    figure.stale = False
    return canvas


@contextlib.contextmanager
def _unsampled_images(figure: Figure) -> Iterator[None]:
    """Keeps matplotlib from reducing images to the figure's pixels, so a zoom finds all cells."""
    interpolations = {
        image: image.get_interpolation()
        for image in _images_of(figure.axes)
        if image.get_interpolation() in _SQUARE_INTERPOLATIONS and _can_stay_unsampled(image)
    }
    try:
        for image in interpolations:
            image.set_interpolation("none")
        yield
    finally:
        for image, interpolation in interpolations.items():
            image.set_interpolation(interpolation)


def _images_of(all_axes: list[Axes]) -> Iterator[AxesImage]:
    for axes in all_axes:
        yield from axes.images
        yield from _images_of(axes.child_axes)


def _can_stay_unsampled(image: AxesImage) -> bool:
    # Unsampled, an image would lose an array of alphas.
    plain = type(image) is AxesImage and np.ndim(image.get_alpha()) == 0
    fits = math.prod(np.shape(image.get_array())[:2]) <= _MAX_UNSAMPLED_CELLS
    return plain and fits and bool(image.get_transform().is_affine)
