"""Markers as instances: one shape at many places, in as few passes as give the same picture."""

import dataclasses
from typing import Any

import numpy as np
from matplotlib.path import Path as MplPath
from matplotlib.transforms import Affine2D, Transform
from numpy.typing import NDArray

from ..canvas import Canvas
from ..resources import Path
from .context import to_columns, to_path

Colors = NDArray[np.uint32]


@dataclasses.dataclass
class Markers:
    """Each array but `points` has an element for each marker, or one for all."""

    points: NDArray[np.float64]  # rows of x and y
    placement: Transform  # from those to the canvas
    sizes: NDArray[np.float64]
    faces: Colors | None  # 0xRRGGBBAA
    edges: Colors | None
    line_widths: NDArray[np.float64]


def draw_markers(canvas: Canvas, shape: MplPath, transform: Transform, markers: Markers) -> None:
    """Draws `shape`, as `transform` maps it about the origin, in the canvas's line units."""
    radius = _radius_of(shape, transform)
    if radius and not canvas.line_dash and _draw_as_discs(canvas, radius, markers):
        return
    scale, sizes = _split(markers.sizes)
    transform = transform + Affine2D().scale(scale)
    canvas.draw_markers(
        Path.circle(radius * scale) if radius else to_path(shape, transform),
        *to_columns(markers.points, markers.placement),
        sizes=sizes,
        fill=markers.faces,
        stroke=markers.edges,
        line_widths=markers.line_widths,
        units=canvas.line_units,
    )


def snap_markers(
    shape: MplPath, transform: Transform, markers: Markers, snap: bool | None
) -> tuple[MplPath, Transform, Markers]:
    """Moves markers of one size to whole pixels, as Agg does."""
    snapped = shape.cleaned(transform, curves=True, snap=snap, stroke_width=markers.line_widths[0])
    points = np.floor(markers.placement.transform(markers.points) + 0.5)
    if np.array_equal(snapped.vertices, shape.cleaned(transform, curves=True).vertices):
        points += 0.5
    else:
        shape, transform = snapped, Affine2D()
    return shape, transform, dataclasses.replace(markers, points=points, placement=Affine2D())


def _split(sizes: NDArray[np.float64]) -> tuple[float, NDArray[np.float64] | None]:
    """One size for all goes into the shape, which the server then rasterizes only once."""
    return (float(sizes[0]), None) if len(sizes) == 1 and 0 < sizes[0] < np.inf else (1, sizes)


def _radius_of(shape: MplPath, transform: Transform) -> float:
    """The radius if the marker is a circle about the origin, or else 0."""
    circle = MplPath.unit_circle().vertices[:-1]
    points = transform.transform(shape.vertices[:-1]) * (1, -1)
    if points.shape != circle.shape:
        return 0
    radius = float(np.hypot(*points[0]))
    return radius if np.allclose(points, radius * circle, atol=1e-6 * radius) else 0


def _draw_as_discs(canvas: Canvas, radius: float, markers: Markers) -> bool:
    """Opaque circles need no stroke, which is far slower to rasterize than a disc is."""
    faces, edges = markers.faces, markers.edges
    if faces is None or edges is None or not _opaque(faces) or not _opaque(edges):
        return False
    radii, reach = radius * markers.sizes, markers.line_widths / 2
    outer, inner = np.where(radii > 0, radii + reach, 0), np.maximum(radii - reach, 0)
    points, colors = markers.points, faces
    if not np.array_equal(faces, edges):
        # Each marker is a disc in the edge's colour, under a smaller one.
        count = len(points)
        points = np.repeat(points, 2, axis=0)
        outer, colors = _interleave(outer, inner, count), _interleave(edges, faces, count)
    scale, sizes = _split(outer)
    x, y = to_columns(points, markers.placement)
    canvas.draw_markers(Path.circle(scale), x, y, sizes=sizes, fill=colors, units=canvas.line_units)
    return True


def _opaque(colors: Colors) -> bool:
    return bool(np.all(colors & 0xFF == 0xFF))


def _interleave(first: NDArray[Any], second: NDArray[Any], count: int) -> NDArray[Any]:
    pairs = np.empty((count, 2), first.dtype)
    pairs[:, 0], pairs[:, 1] = first, second
    return pairs.ravel()
