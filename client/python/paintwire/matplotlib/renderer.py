"""Turns the calls that matplotlib's artists make into calls on a canvas."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path as MplPath
from matplotlib.transforms import Affine2D, Bbox, Transform
from numpy.typing import NDArray

from .._arrays import to_numpy
from ..canvas import Canvas
from ..data import Series
from ..resources import Image
from . import collection as bulk
from .context import MAX_POINTS_SENT_TWICE, Context, Rgba
from .context import edge_color, face_color, to_columns, to_matrix, to_path
from .markers import Markers, draw_markers, snap_markers
from .text import draw_text, find_font

# Collections whose shapes have sizes in points, if they are placed by offsets.
_MARKER_GROUPS = {
    "AsteriskPolygonCollection",
    "CircleCollection",
    "Path3DCollection",
    "PathCollection",
    "RegularPolyCollection",
    "StarPolygonCollection",
}
# Artists that are not data, and so grow with the zoom as a whole.
_MAGNIFIED_GROUPS = {"legend", "table", "text"}
# Up to this many members of a collection are drawn one by one, and so can be snapped to pixels.
_MAX_SNAPPED_MEMBERS = 100
# In points. A series has round joins and caps, which would show on a wider line.
_MAX_SERIES_WIDTH = 4

# Mirrors a shape about its own origin, since matplotlib's y points up.
_MIRROR = Affine2D().scale(1, -1)


class Renderer(RendererBase):  # type: ignore[misc]
    """Mathematics and TeX go as outlines, which the base class makes."""

    def __init__(self, canvas: Canvas, dpi: float) -> None:
        super().__init__()
        self.dpi = dpi
        self.width, self.height = canvas.size
        self._context = Context(canvas, dpi)
        self._groups: list[str] = [""]
        # With Agg's measures of text, a figure has the layout that it has in a PNG.
        self._agg = RendererAgg(1, 1, dpi)

    @property
    def _canvas(self) -> Canvas:
        return self._context.canvas

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._context.finish()

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.width, self.height

    def points_to_pixels(self, points: Any) -> Any:
        return points * self._context.pixels_per_point

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        return self._agg.get_text_width_height_descent(s, prop, ismath)

    def option_image_nocomposite(self) -> bool:
        return True

    def option_scale_image(self) -> bool:
        return True

    def open_group(self, s: str, gid: str | None = None) -> None:
        self._groups.append(s)
        self._context.magnified_depth += s in _MAGNIFIED_GROUPS

    def close_group(self, s: str) -> None:
        # An artist that gives up may leave its group open.
        while s in self._groups:
            closed = self._groups.pop()
            self._context.magnified_depth -= closed in _MAGNIFIED_GROUPS
            if closed == s:
                break

    def draw_pinned(self, artist: Artist, find_anchor: Callable[[], Any]) -> None:
        """Draws an artist that keeps its size about a point, which may be known only afterwards."""
        outer = self._context
        canvas = self._canvas.session.create_canvas(self.width, self.height, offscreen=True)
        self._context = Context(canvas, self.dpi)
        self._context.magnified_depth = 1
        type(artist).draw(artist, self)
        # An artist that gives up leaves its group open.
        self.close_group("text")
        self._context = outer
        outer.draw_pinned(canvas, *find_anchor())
        canvas.remove()

    def draw_path(
        self, gc: GraphicsContextBase, path: MplPath, transform: Transform, rgbFace: Any = None
    ) -> None:
        face, edge = face_color(gc, rgbFace), edge_color(gc)
        self._context.apply(gc)
        to_canvas = transform + self._context.flip
        if edge and not face and _is_series(gc, path, to_canvas):
            self._canvas.stroke_style = edge
            self._canvas.stroke_series(Series(*to_columns(path.vertices, to_canvas)))
        elif face or edge or gc.get_hatch():
            for enlarged in self._context.versions(len(path.vertices)):
                snap = False if enlarged else gc.get_snap()
                self._paint(gc, self._clean(gc, path, to_canvas, bool(face), snap), face, edge)
        if gc.get_url():
            self._link(gc, path.get_extents(transform))

    def _clean(
        self,
        gc: GraphicsContextBase,
        path: MplPath,
        transform: Transform,
        filled: bool,
        snap: bool | None,
    ) -> MplPath:
        # Far outside the figure, single precision would bend a line.
        margin = self._canvas.line_width + 1
        bounds = -margin, -margin, self.width + margin, self.height + margin
        return path.cleaned(
            transform,
            remove_nans=True,
            clip=None if filled or gc.get_hatch() else bounds,
            # Simplifying loses what a zoom would show, but a sketch's wiggles depend on it.
            simplify=bool(gc.get_sketch_params()) and path.should_simplify and not filled,
            curves=True,
            snap=snap,
            stroke_width=self._canvas.line_width if edge_color(gc) else 0,
            sketch=gc.get_sketch_params(),
        )

    def _paint(
        self, gc: GraphicsContextBase, path: MplPath, face: Rgba | None, edge: Rgba | None
    ) -> None:
        canvas, shape = self._canvas, to_path(path)
        if face:
            canvas.fill_style = face
            canvas.fill(shape)
        if gc.get_hatch():
            canvas.fill_style = self._context.hatch(gc)
            canvas.fill(shape)
        if edge:
            canvas.stroke_style = edge
            canvas.stroke(shape)

    def _link(self, gc: GraphicsContextBase, box: Bbox) -> None:
        top = self.height - box.ymax
        self._canvas.annotate(box.xmin, top, abs(box.width), abs(box.height), link=gc.get_url())

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        font = None if ismath or gc.get_url() else find_font(s, prop)
        if font is None:
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        self._context.apply(gc)
        canvas = self._canvas
        canvas.font, canvas.font_size = font, self.points_to_pixels(prop.get_size_in_points())
        canvas.fill_style = tuple(gc.get_rgb())
        draw_text(canvas, s, x, y, angle)

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: MplPath,
        marker_trans: Transform,
        path: MplPath,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        if gc.get_url() or gc.get_sketch_params() or not self._draws_markers(trans):
            return self._draw_copies(gc, marker_path, marker_trans, path, trans, rgbFace)
        self._context.apply(gc)
        vertices = path.vertices
        if path.codes is not None:
            vertices = vertices[np.isin(path.codes, [MplPath.STOP, MplPath.CLOSEPOLY], invert=True)]
        colors = face_color(gc, rgbFace), edge_color(gc)
        faces, edges = (bulk.visible_colors(color) if color else None for color in colors)
        widths, placement = np.array([self._canvas.line_width]), trans + self._context.flip
        markers = Markers(vertices, placement, np.ones(1), faces, edges, widths)
        for enlarged in self._context.versions(len(vertices)):
            draw = marker_path, marker_trans + _MIRROR, markers
            draw_markers(self._canvas, *(draw if enlarged else snap_markers(*draw, gc.get_snap())))

    def _draws_markers(self, offset_transform: Transform) -> bool:
        """Whether the current artist's shapes have sizes in points, and not in data units."""
        group = self._groups[-1]
        placed = not np.array_equal(offset_transform.get_matrix(), np.identity(3))
        return group == "line2d" or (group in _MARKER_GROUPS and placed)

    def _draw_copies(
        self,
        gc: GraphicsContextBase,
        shape: MplPath,
        transform: Transform,
        path: MplPath,
        offset_transform: Transform,
        face: Any,
    ) -> None:
        for x, y in offset_transform.transform(path.vertices):
            if np.isfinite(x + y):
                self.draw_path(gc, shape, transform + Affine2D().translate(x, y), face)

    def draw_path_collection(
        self,
        gc: GraphicsContextBase,
        master_transform: Transform,
        paths: Sequence[MplPath],
        all_transforms: Any,
        offsets: Any,
        offset_trans: Transform,
        facecolors: Any,
        edgecolors: Any,
        linewidths: Any,
        linestyles: Any,
        antialiaseds: Any,
        urls: Any,
        offset_position: str,
        **later_arguments: Any,
    ) -> None:
        if not len(paths):
            return
        transforms = np.reshape(all_transforms if len(all_transforms) else np.eye(3), (-1, 3, 3))
        single = len(paths) == 1 and self._draws_markers(offset_trans)
        sizes = bulk.marker_sizes(transforms) if single else None
        few = sizes is None and max(len(paths), len(offsets)) <= _MAX_SNAPPED_MEMBERS
        varied = any(style != linestyles[0] for style in linestyles) or len(set(antialiaseds)) > 1
        if few or varied or any(urls) or gc.get_hatch() or gc.get_sketch_params():
            geometry = master_transform, paths, all_transforms, offsets, offset_trans
            styles = facecolors, edgecolors, linewidths, linestyles, antialiaseds, urls
            super().draw_path_collection(gc, *geometry, *styles, offset_position, **later_arguments)
            return

        self._context.apply(gc)
        self._canvas.antialias = bool(antialiaseds[0])
        self._context.set_dashes(*(linestyles[0] if len(linestyles) else (0, None)))
        widths = self.points_to_pixels(np.array(linewidths if len(linewidths) else [1], float))
        faces = bulk.visible_colors(facecolors)
        edges = faces if edgecolors is facecolors else bulk.visible_colors(edgecolors)
        places = np.reshape(offsets if len(offsets) else (0, 0), (-1, 2))
        placement, edges = offset_trans + self._context.flip, edges if widths.any() else None
        collection = bulk.Collection(paths, places, placement, faces, edges, widths)
        transform = master_transform + _MIRROR
        if sizes is None:
            for _ in self._context.versions(collection.point_count):
                bulk.draw_as_paths(self._canvas, collection, transform.get_matrix() @ transforms)
        else:
            for _ in self._context.versions(collection.count):
                bulk.draw_as_markers(self._canvas, collection, transform, sizes)

    def draw_quad_mesh(
        self,
        gc: GraphicsContextBase,
        master_transform: Transform,
        meshWidth: int,
        meshHeight: int,
        coordinates: Any,
        offsets: Any,
        offsetTrans: Transform,
        facecolors: Any,
        antialiased: bool,
        edgecolors: Any,
    ) -> None:
        self._context.apply(gc)
        self._canvas.antialias = bool(antialiased)
        offset = offsetTrans.transform(offsets)[0] if len(offsets) else (0, 0)
        transform = master_transform + Affine2D().translate(*offset) + self._context.flip
        points = to_numpy(coordinates).reshape(-1, 2)
        corners = transform.transform(points).reshape(meshHeight + 1, meshWidth + 1, 2)
        faces = bulk.visible_colors(facecolors)
        edges = bulk.visible_colors(edgecolors) if gc.get_linewidth() > 0 else None
        for _ in self._context.versions(len(points)):
            bulk.draw_quad_mesh(self._canvas, corners, faces, edges)

    def draw_gouraud_triangles(
        self, gc: GraphicsContextBase, triangles_array: Any, colors_array: Any, transform: Transform
    ) -> None:
        self._context.apply(gc)
        points = (transform + self._context.flip).transform(np.reshape(triangles_array, (-1, 2)))
        bulk.draw_triangles(self._canvas, points, np.reshape(colors_array, (-1, 4)))

    def draw_image(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        im: NDArray[np.uint8],
        transform: Transform | None = None,
    ) -> None:
        """The first row of `im` is at the bottom. `transform` places a square of one unit."""
        height, width = im.shape[:2]
        if not im.size:
            return
        self._context.apply(gc)
        canvas, sampled = self._canvas, transform is None
        if transform is None:
            # As in Agg, an image that has been resampled lies on whole pixels.
            transform = Affine2D().scale(width, height)
            x, y = int(x), self.height - height - int(self.height - y - height)
        transform = transform + Affine2D().translate(x, y)
        with canvas.saved():
            canvas.transform(to_matrix(transform + self._context.flip))
            # Resampling has applied the alpha.
            canvas.alpha = 1 if sampled else gc.get_alpha()
            box = Bbox.unit().transformed(transform)
            enlarged = not sampled and abs(box.width * box.height) >= width * height
            canvas.image_smoothing = "nearest" if enlarged else "linear"
            canvas.antialias = False
            canvas.draw_image(Image(im), 0, 0, 1, 1)
        if gc.get_url():
            self._link(gc, box)


def _is_series(gc: GraphicsContextBase, path: MplPath, transform: Transform) -> bool:
    """Whether it is a long, plain line from left to right, which a server draws far faster."""
    if len(path.vertices) <= MAX_POINTS_SENT_TWICE or path.codes is not None:
        return False
    if gc.get_linewidth() > _MAX_SERIES_WIDTH:
        return False
    if gc.get_dashes()[1] is not None or gc.get_sketch_params() or gc.get_hatch():
        return False
    x, (a, _, c, *_) = path.vertices[:, 0], to_matrix(transform)
    return (
        transform.is_affine
        and not c
        and bool(np.all(x[1:] >= x[:-1] if a > 0 else x[1:] <= x[:-1]))
    )
