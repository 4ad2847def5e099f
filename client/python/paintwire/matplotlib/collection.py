"""matplotlib's collections as arrays, so that no loop in Python visits their members."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.path import Path as MplPath
from matplotlib.transforms import Transform
from numpy.typing import NDArray

from .._arrays import pack_rgba
from ..canvas import Canvas
from .markers import Colors, Markers, draw_markers

# A mesh goes in parts of about this many cells or triangles, since one op has a limit.
MESH_PART = 1 << 18


@dataclasses.dataclass
class Collection:
    """Each array repeats until there are as many members as there are paths or offsets."""

    paths: Sequence[MplPath]
    offsets: NDArray[np.float64]
    placement: Transform  # from the offsets to the canvas
    faces: Colors | None
    edges: Colors | None
    line_widths: NDArray[np.float64]

    @property
    def count(self) -> int:
        return max(len(self.paths), len(self.offsets))

    @property
    def point_count(self) -> int:
        return self.count * max(len(path.vertices) for path in self.paths)

    def cycled(self, values: Any) -> Any:
        """An element for each member, or one for all."""
        if values is None or len(values) in (1, self.count):
            return values
        return values[np.arange(self.count) % len(values)]


def visible_colors(rgba: Any) -> Colors | None:
    colors = pack_rgba(np.reshape(rgba, (-1, 4)))
    return colors if np.any(colors & 0xFF) else None


def marker_sizes(transforms: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """The scale of each 3 by 3 matrix, or `None` if one does more than scale."""
    sizes = transforms[:, 0, 0]
    others = transforms[:, 0, 1:].any() or transforms[:, 1, ::2].any()
    uniform = np.array_equal(sizes, transforms[:, 1, 1], equal_nan=True)
    return sizes if uniform and not others and not np.any(sizes < 0) else None


def draw_as_markers(
    canvas: Canvas, collection: Collection, transform: Transform, sizes: NDArray[np.float64]
) -> None:
    arrays = sizes, collection.faces, collection.edges, collection.line_widths
    markers = Markers(collection.offsets, collection.placement, *map(collection.cycled, arrays))
    draw_markers(canvas, collection.paths[0], transform, markers)


def draw_as_paths(canvas: Canvas, collection: Collection, matrices: NDArray[np.float64]) -> None:
    """Each of `matrices` is 3 by 3, and maps a path to the canvas, but for its offset."""
    vertices, codes, lengths = _join(collection.paths, collection.count)

    def for_each_vertex(values: NDArray[Any]) -> NDArray[Any]:
        return values if len(values) == 1 else np.repeat(collection.cycled(values), lengths, axis=0)

    x, y = vertices.T
    matrices = for_each_vertex(matrices)
    offsets = for_each_vertex(collection.placement.transform(collection.offsets))
    with np.errstate(invalid="ignore"):
        x, y = (
            matrices[:, row, 0] * x
            + matrices[:, row, 1] * y
            + matrices[:, row, 2]
            + offsets[:, row]
            for row in (0, 1)
        )
    canvas.draw_paths(
        x,
        y,
        np.cumsum(lengths) - lengths,
        codes=codes,
        fill=collection.cycled(collection.faces),
        stroke=collection.cycled(collection.edges),
        line_widths=collection.cycled(collection.line_widths),
    )


def _join(paths: Sequence[MplPath], count: int) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The vertices, codes and lengths of `count` paths, which repeat if there are fewer."""
    lengths = np.array([len(path.vertices) for path in paths])
    vertices = np.concatenate([path.vertices for path in paths])
    codes = np.full(len(vertices), MplPath.LINETO, np.uint8)
    codes[(np.cumsum(lengths) - lengths)[lengths > 0]] = MplPath.MOVETO
    if given := [path.codes for path in paths if path.codes is not None]:
        has_codes = [path.codes is not None for path in paths]
        codes[np.repeat(has_codes, lengths)] = np.concatenate(given)
    lengths = np.resize(lengths, count)
    total = int(lengths.sum())
    return np.resize(vertices, (total, 2)), np.resize(codes, total), lengths


def draw_quad_mesh(
    canvas: Canvas, corners: NDArray[np.float64], faces: Colors | None, edges: Colors | None
) -> None:
    shape = corners.shape[0] - 1, corners.shape[1] - 1
    grids = [None if each is None else np.resize(each, shape) for each in (faces, edges)]
    step = max(MESH_PART // max(shape[1], 1), 1)
    for row in range(0, shape[0], step):
        colors = (None if grid is None else grid[row : row + step].ravel() for grid in grids)
        _draw_cells(canvas, corners[row : row + step + 1], *colors)


def draw_triangles(canvas: Canvas, points: NDArray[np.float64], rgba: NDArray[Any]) -> None:
    """Each array has three rows for a triangle."""
    canvas.fill_style = "black"
    for first in range(0, len(points), 3 * MESH_PART):
        rows = slice(first, first + 3 * MESH_PART)
        canvas.fill_mesh(*points[rows].T, colors=rgba[rows])


def _draw_cells(
    canvas: Canvas, corners: NDArray[np.float64], faces: Colors | None, edges: Colors | None
) -> None:
    """Each cell has corners of its own, so that its colour is flat."""
    cells = corners[:-1, :-1], corners[:-1, 1:], corners[1:, 1:], corners[1:, :-1]
    count = cells[0].size // 2
    if edges is not None or canvas.antialias:
        x, y = np.stack([*cells, cells[0]], axis=2).reshape(-1, 2).T
        codes = np.tile([MplPath.MOVETO, *[MplPath.LINETO] * 3, MplPath.CLOSEPOLY], count)
        canvas.draw_paths(x, y, np.arange(count) * 5, codes=codes, fill=faces, stroke=edges)
    elif faces is not None:
        x, y = np.stack(cells, axis=2).reshape(-1, 2).T
        first = np.arange(0, 4 * count, 4, dtype=np.uint32)
        indices = first[:, np.newaxis] + np.array([0, 1, 2, 0, 2, 3], np.uint32)
        canvas.fill_style = "black"
        canvas.fill_mesh(x, y, colors=np.repeat(faces, 4), indices=indices)
