"""Carries matplotlib's graphics context over to a canvas: its clip, its line and its hatch."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.path import Path as MplPath
from matplotlib.transforms import Affine2D, Transform
from numpy.typing import NDArray

from .._arrays import Column, Scaled
from ..canvas import Canvas
from ..resources import Matrix, Path, Pattern

Rgba = tuple[float, ...]

_CAPS: dict[str, Any] = {"butt": "butt", "round": "round", "projecting": "square"}
# From this zoom on, a figure counts as enlarged.
_ENLARGED_ZOOM = 1.01
# A draw with more points than this is sent only in its enlarged version.
MAX_POINTS_SENT_TWICE = 10_000


class Context:
    """The state of a figure's canvas. It is set only where one draw differs from the last."""

    def __init__(self, canvas: Canvas, dpi: float) -> None:
        self.canvas = canvas
        self.pixels_per_point = dpi / 72
        self.flip = Affine2D().scale(1, -1).translate(0, canvas.size[1])
        """From matplotlib's pixels, whose y points up, to the canvas."""
        self._hatch_size = int(dpi)
        self._hatches: dict[object, Pattern] = {}
        self._clip: object = (None, None)
        self.magnified_depth = 0
        """While this is not 0, draws grow with the zoom, as all parts of a table must."""
        canvas.save()

    def finish(self) -> None:
        self.canvas.restore()

    def versions(self, point_count: int) -> Iterator[bool]:
        """
        Yields, for each version of a draw, whether it is the one for an enlarged figure.

        Up to its own size a figure is Agg's picture, snapped to pixels, and it shrinks as one. When
        it is enlarged, lines and markers keep their sizes and lie exactly where their data does.
        """
        if self.magnified_depth:
            yield False
            return
        canvas = self.canvas
        if point_count <= MAX_POINTS_SENT_TWICE:
            canvas.max_zoom = _ENLARGED_ZOOM
            yield False
            canvas.max_zoom, canvas.min_zoom = math.inf, _ENLARGED_ZOOM
        canvas.line_units = "screen"
        yield True
        canvas.line_units, canvas.min_zoom = "scene", 0

    def draw_pinned(self, source: Canvas, x: float, y: float) -> None:
        """Draws `source` so that it keeps its size about a point in matplotlib's pixels."""
        x, y = self.flip.transform((x, y))
        self._clear_clip()
        for enlarged in self.versions(0):
            if enlarged:
                with self.canvas.pinned(x, y):
                    self.canvas.draw_canvas(source, -x, -y)
            else:
                self.canvas.draw_canvas(source)

    def _clear_clip(self) -> None:
        self._clip = (None, None)
        self.canvas.restore()
        self.canvas.save()

    def apply(self, gc: GraphicsContextBase) -> None:
        """Sets all but the colours."""
        self._set_clip(gc)
        canvas = self.canvas
        canvas.antialias = bool(gc.get_antialiased())
        canvas.line_width = gc.get_linewidth() * self.pixels_per_point
        canvas.line_cap = _CAPS[gc.get_capstyle()]
        canvas.line_join = gc.get_joinstyle()
        self.set_dashes(*gc.get_dashes())

    def set_dashes(self, offset: float | None, lengths: Any) -> None:
        if lengths is not None or self.canvas.line_dash:
            lengths = [] if lengths is None else lengths
            self.canvas.line_dash = [length * self.pixels_per_point for length in lengths]
            self.canvas.line_dash_offset = (offset or 0) * self.pixels_per_point

    def _set_clip(self, gc: GraphicsContextBase) -> None:
        box, (path, transform) = gc.get_clip_rectangle(), gc.get_clip_path()
        bounds = None if box is None else box.bounds
        matrix = None if path is None else to_matrix(transform + self.flip)
        clip = bounds, path and (path, matrix)
        if clip == self._clip:
            return
        self._clear_clip()
        self._clip = clip
        if bounds:
            x, y, width, height = bounds
            # Agg rounds this rect to whole pixels. So does an aliased clip, at any zoom.
            self.canvas.antialias = False
            self.canvas.clip_rect(x, self.canvas.size[1] - y - height, width, height)
        if path is not None:
            self.canvas.antialias = True
            self.canvas.clip(to_path(path, transform + self.flip))

    def hatch(self, gc: GraphicsContextBase) -> Pattern:
        color, width = tuple(gc.get_hatch_color()), gc.get_hatch_linewidth()
        key = gc.get_hatch(), color, width
        if key not in self._hatches:
            size = self._hatch_size
            path = to_path(gc.get_hatch_path(), Affine2D.from_values(size, 0, 0, -size, 0, size))
            cell = self.canvas.session.create_canvas(size, size, offscreen=True)
            cell.fill_style = cell.stroke_style = color
            cell.line_width, cell.line_cap = width * self.pixels_per_point, "square"
            cell.fill(path)
            if width > 0:
                cell.stroke(path)
            self._hatches[key] = cell.to_pattern()
            cell.remove()
        return self._hatches[key]


def to_matrix(transform: Transform) -> Matrix:
    return tuple(transform.get_matrix()[:2].T.flat)


def to_path(path: MplPath, transform: Transform | None = None) -> Path:
    matrix = None if transform is None else to_matrix(transform)
    return Path(path.vertices[:, 0], path.vertices[:, 1], path.codes, matrix)


def to_columns(points: NDArray[Any], transform: Transform) -> tuple[Column, Column]:
    """The transformed x and y, with no copy unless the transform turns them."""
    if transform.is_affine:
        a, b, c, d, e, f = to_matrix(transform)
        if a and d and not b and not c:
            return Scaled(points[:, 0], -e / a, a), Scaled(points[:, 1], -f / d, d)
    x, y = transform.transform(points).T
    return x, y


def face_color(gc: GraphicsContextBase, face: Any) -> Rgba | None:
    """The colour of a fill, or `None` if it would not show."""
    if face is None:
        return None
    alpha = gc.get_alpha() if gc.get_forced_alpha() or len(face) == 3 else face[3]
    return tuple(np.clip([*face[:3], alpha], 0, 1).tolist()) if alpha > 0 else None


def edge_color(gc: GraphicsContextBase) -> Rgba | None:
    """The colour of a stroke, or `None` if it would not show."""
    color = tuple(gc.get_rgb())
    return color if gc.get_linewidth() > 0 and color[3] > 0 else None
