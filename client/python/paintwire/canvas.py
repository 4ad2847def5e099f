"""Drawing, in the manner of HTML's Canvas 2D: y points down, and angles are clockwise radians."""

import contextlib
import ctypes
import dataclasses
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library, _state
from ._arrays import Column, to_palette, view_colors, view_numbers, view_texts
from ._colors import Color
from ._library import encode, encode_all, encode_optional, lib
from ._state import Attribute, LayerAttribute, Rect, Units, named, plain, to_units
from .data import Density, Points, Series, lock_of, to_density
from .errors import ArgumentError
from .resources import Extend, Font, Image, Matrix, Path, Pattern
from .resources import handle_of, to_codes, to_extend, to_matrix

if TYPE_CHECKING:
    from .session import Session


@dataclasses.dataclass(frozen=True)
class TextMetrics:
    width: float  # how far the text advances
    ascent: float  # the font's, above the alphabetic baseline
    descent: float
    ink: Rect  # what the glyphs cover, from the left end of that baseline


class Canvas:
    """A layer of a scene, or an offscreen drawing. `Session.create_canvas` makes one."""

    # Without a __dict__, a misspelt attribute such as `fillStyle` is an error.
    __slots__ = ("session", "_handle", "_state", "_saved", "_placement")

    fill_style = Attribute[Color | Pattern](
        "black", _state.style(lib.set_fill_color, lib.set_fill_pattern)
    )
    stroke_style = Attribute[Color | Pattern](
        "black", _state.style(lib.set_stroke_color, lib.set_stroke_pattern)
    )
    alpha = Attribute[float](1, plain(lib.set_alpha))
    blend_mode = Attribute[_state.BlendMode](
        "source-over", named(lib.set_blend_mode, "blend_mode", _state.BlendMode)
    )
    antialias = Attribute[bool](True, plain(lib.set_antialias))
    blur = Attribute[float](0, plain(lib.set_blur))
    shadow = Attribute[_state.Shadow | None](None, _state.shadow)
    fill_rule = Attribute[_state.FillRule](
        "nonzero", named(lib.set_fill_rule, "fill_rule", _state.FillRule)
    )
    line_width = Attribute[float](1, plain(lib.set_line_width))
    line_units = Attribute[_state.Units](
        "scene", named(lib.set_line_units, "line_units", _state.Units)
    )
    line_cap = Attribute[_state.LineCap](
        "butt", named(lib.set_line_cap, "line_cap", _state.LineCap)
    )
    line_join = Attribute[_state.LineJoin](
        "miter", named(lib.set_line_join, "line_join", _state.LineJoin)
    )
    miter_limit = Attribute[float](10, plain(lib.set_miter_limit))
    line_dash: Attribute[Sequence[float]] = Attribute(
        (), lambda canvas, lengths: _state.dash(lengths, canvas.line_dash_offset)
    )
    line_dash_offset: Attribute[float] = Attribute(
        0, lambda canvas, offset: _state.dash(canvas.line_dash, offset)
    )
    image_smoothing = Attribute[_state.Smoothing](
        "linear", named(lib.set_image_smoothing, "image_smoothing", _state.Smoothing)
    )
    font: Attribute[Font | None] = Attribute(
        None, lambda canvas, font: _state.font(font, canvas.font_size)
    )
    font_size: Attribute[float] = Attribute(10, lambda canvas, size: _state.font(canvas.font, size))
    text_align = Attribute[_state.TextAlign](
        "left", named(lib.set_text_align, "text_align", _state.TextAlign)
    )
    text_baseline = Attribute[_state.TextBaseline](
        "alphabetic", named(lib.set_text_baseline, "text_baseline", _state.TextBaseline)
    )
    min_zoom: Attribute[float] = Attribute(
        0, lambda canvas, zoom: (lib.set_zoom_range, zoom, canvas.max_zoom)
    )
    max_zoom: Attribute[float] = Attribute(
        math.inf, lambda canvas, zoom: (lib.set_zoom_range, canvas.min_zoom, zoom)
    )

    size = LayerAttribute[tuple[float, float]]((0, 0), _state.pair(lib.canvas_resize))
    layer_position = LayerAttribute[tuple[float, float]](
        (0, 0), _state.pair(lib.layer_set_position)
    )
    layer_scale = LayerAttribute[float](1, plain(lib.layer_set_scale))
    layer_opacity = LayerAttribute[float](1, plain(lib.layer_set_opacity))
    layer_clip = LayerAttribute[Rect | None](None, _state.layer_clip)
    layer_fixed = LayerAttribute[bool](False, plain(lib.layer_set_fixed))
    layer_z_index = LayerAttribute[int](0, plain(lib.layer_set_z_index))
    layer_anchor = LayerAttribute[_state.Anchor | None](None, _state.layer_anchor)
    layer_name = LayerAttribute[str]("", _state.layer_name)
    layer_hidden = LayerAttribute[bool](False, plain(lib.layer_set_hidden))

    def __init__(self, session: "Session", handle: int, size: tuple[float, float]) -> None:
        self.session = session
        self._handle: int | None = handle
        self._state: dict[object, Any] = {}
        self._saved: list[dict[object, Any]] = []
        self._placement: dict[object, Any] = {Canvas.size: size}

    def __reduce__(self) -> str:
        raise TypeError("a Canvas cannot be copied or pickled")

    def _live_handle(self) -> int:
        if self._handle is None:
            raise ArgumentError("the canvas has been removed, or its session is closed")
        return self._handle

    def _call(self, function: Any, *arguments: Any) -> None:
        with self.session._lock:
            if function(self._handle or self._live_handle(), *arguments):
                raise self.session._take_error()

    def remove(self) -> None:
        """Frees the canvas. A layer leaves the scene at the next commit."""
        self.session._remove_canvas(self)

    def save(self) -> None:
        """Pushes the transform, the clip and the drawing attributes."""
        self._call(lib.save)
        self._saved.append(self._state.copy())

    def restore(self) -> None:
        self._call(lib.restore)
        if self._saved:
            self._state = self._saved.pop()

    @contextlib.contextmanager
    def saved(self) -> Iterator[None]:
        """Restores the state at the end of a `with` block."""
        self.save()
        try:
            yield
        finally:
            self.restore()

    @contextlib.contextmanager
    def group(self, alpha: float = 1) -> Iterator[None]:
        """Composites a block's drawing as one picture, with the current blend mode and shadow."""
        with self.saved():
            self.alpha *= alpha
            self._call(lib.begin_group)
            for attribute in (Canvas.alpha, Canvas.blend_mode, Canvas.shadow):
                self._state.pop(attribute, None)
            try:
                yield
            finally:
                self._call(lib.end_group)

    @contextlib.contextmanager
    def pinned(self, x: float, y: float, *, priority: float | None = None) -> Iterator[None]:
        """
        Draws a block upright and in CSS pixels, with its origin at this point.

        With a priority, it shows only at zooms where it clears the blocks of higher priority.
        """
        with self.saved():
            if priority is None:
                self._call(lib.begin_pinned, x, y)
            else:
                self._call(lib.begin_label, x, y, priority)
            try:
                yield
            finally:
                self._call(lib.end_group)

    def translate(self, x: float, y: float) -> None:
        self._call(lib.translate, x, y)

    def scale(self, x: float, y: float | None = None) -> None:
        self._call(lib.scale, x, x if y is None else y)

    def rotate(self, angle: float) -> None:
        self._call(lib.rotate, angle)

    def transform(self, matrix: Matrix) -> None:
        self._call(lib.transform, to_matrix(matrix))

    @property
    def matrix(self) -> Matrix:
        """The current transform, as (a, b, c, d, e, f)."""
        matrix = _library.Matrix()
        self._call(lib.get_transform, matrix)
        return matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f

    @matrix.setter
    def matrix(self, matrix: Matrix) -> None:
        self._call(lib.set_transform, to_matrix(matrix))

    def begin_path(self) -> None:
        self._call(lib.begin_path)

    def move_to(self, x: float, y: float) -> None:
        self._call(lib.move_to, x, y)

    def line_to(self, x: float, y: float) -> None:
        self._call(lib.line_to, x, y)

    def quad_to(self, control_x: float, control_y: float, x: float, y: float) -> None:
        self._call(lib.quad_to, control_x, control_y, x, y)

    def cubic_to(self, x1: float, y1: float, x2: float, y2: float, x: float, y: float) -> None:
        self._call(lib.cubic_to, x1, y1, x2, y2, x, y)

    def close_path(self) -> None:
        self._call(lib.close_path)

    def arc(
        self,
        x: float,
        y: float,
        radius: float,
        start: float = 0,
        end: float = math.tau,
        counterclockwise: bool = False,
    ) -> None:
        self._call(lib.arc, x, y, radius, start, end, counterclockwise)

    def ellipse(
        self,
        x: float,
        y: float,
        radius_x: float,
        radius_y: float,
        rotation: float = 0,
        start: float = 0,
        end: float = math.tau,
        counterclockwise: bool = False,
    ) -> None:
        self._call(lib.ellipse, x, y, radius_x, radius_y, rotation, start, end, counterclockwise)

    def rect(self, x: float, y: float, width: float, height: float) -> None:
        self._call(lib.rectangle, x, y, width, height)

    def round_rect(self, x: float, y: float, width: float, height: float, radius: float) -> None:
        self._call(lib.round_rect, x, y, width, height, radius)

    def add_path(self, path: Path) -> None:
        self._call(lib.add_path, handle_of(path, Path))

    def copy_path(self) -> Path:
        """The current path, in the current units."""
        with self.session._lock:
            return Path._adopt(lib.copy_path(self._live_handle()))

    def fill(self, path: Path | None = None) -> None:
        """Fills `path`, or else the current path."""
        self._use_path(lib.fill, lib.fill_path, path)

    def stroke(self, path: Path | None = None) -> None:
        self._use_path(lib.stroke, lib.stroke_path, path)

    def clip(self, path: Path | None = None) -> None:
        """Narrows the clip, until the state is restored."""
        self._use_path(lib.clip, lib.clip_path, path)

    def _use_path(self, use_current: Any, use_given: Any, path: Path | None) -> None:
        if path is None:
            self._call(use_current)
        else:
            self._call(use_given, handle_of(path, Path))

    def fill_rect(self, x: float, y: float, width: float, height: float) -> None:
        self._call(lib.fill_rect, x, y, width, height)

    def stroke_rect(self, x: float, y: float, width: float, height: float) -> None:
        self._call(lib.stroke_rect, x, y, width, height)

    def clip_rect(self, x: float, y: float, width: float, height: float) -> None:
        self._call(lib.clip_rect, x, y, width, height)

    def fill_round_rect(
        self, x: float, y: float, width: float, height: float, radius: float
    ) -> None:
        self._call(lib.fill_round_rect, x, y, width, height, radius)

    def fill_circle(self, x: float, y: float, radius: float) -> None:
        self._call(lib.fill_circle, x, y, radius)

    def stroke_line(self, x0: float, y0: float, x1: float, y1: float) -> None:
        self._call(lib.stroke_line, x0, y0, x1, y1)

    def clear_rect(self, x: float, y: float, width: float, height: float) -> None:
        self._call(lib.clear_rect, x, y, width, height)

    def clear(self) -> None:
        """Drops all drawing and regions, and keeps the state. Start each new frame with this."""
        self._call(lib.clear)

    def fill_instances(
        self,
        shape: Path,
        x: Column,
        y: Column,
        *,
        sizes: Column | None = None,
        colors: Column | None = None,
        palette: ArrayLike | None = None,
        units: Units = "scene",
        ids: Column | None = None,
        tooltips: ArrayLike | None = None,
    ) -> None:
        """Fills `shape` at each point. With a `palette`, `colors` has indices into it."""
        instances = _instances(x, y, sizes, colors, palette, units, ids, tooltips)
        self._call(lib.fill_instances, handle_of(shape, Path), instances)

    def stroke_instances(
        self,
        shape: Path,
        x: Column,
        y: Column,
        *,
        sizes: Column | None = None,
        colors: Column | None = None,
        palette: ArrayLike | None = None,
        units: Units = "scene",
        ids: Column | None = None,
        tooltips: ArrayLike | None = None,
    ) -> None:
        """Strokes `shape` at each point. A size also scales the line."""
        instances = _instances(x, y, sizes, colors, palette, units, ids, tooltips)
        self._call(lib.stroke_instances, handle_of(shape, Path), instances)

    def draw_markers(
        self,
        shape: Path,
        x: Column,
        y: Column,
        *,
        sizes: Column | None = None,
        fill: ArrayLike | None = None,
        stroke: ArrayLike | None = None,
        line_widths: Column | None = None,
        units: Units = "scene",
        ids: Column | None = None,
        tooltips: ArrayLike | None = None,
    ) -> None:
        """Fills and strokes each marker before the next. A size does not scale the line."""
        points = view_numbers("x", x), view_numbers("y", y), view_numbers("sizes", sizes)
        styles, regions = _styles(fill, stroke, line_widths), _regions(
            ids, tooltips, points[0].count
        )
        markers = _library.Markers(*points, styles, to_units(units), *regions)
        self._call(lib.draw_markers, handle_of(shape, Path), markers)

    def draw_paths(
        self,
        x: Column,
        y: Column,
        starts: ArrayLike,
        *,
        codes: ArrayLike | None = None,
        fill: ArrayLike | None = None,
        stroke: ArrayLike | None = None,
        line_widths: Column | None = None,
    ) -> None:
        """Fills and strokes many paths. `starts` has the index of each one's first point."""
        points = view_numbers("x", x), view_numbers("y", y)
        verbs = None if codes is None else to_codes(codes, points[0].count)
        styles = _styles(fill, stroke, line_widths)
        paths = _library.Paths(*points, verbs, view_numbers("starts", starts), styles)
        self._call(lib.draw_paths, paths)

    def fill_mesh(
        self,
        x: Column,
        y: Column,
        *,
        colors: ArrayLike | None = None,
        indices: ArrayLike | None = None,
    ) -> None:
        """Fills triangles without antialiasing, and blends the colours of their vertices."""
        points = view_numbers("x", x), view_numbers("y", y)
        order = view_numbers("indices", None if indices is None else np.ravel(indices))
        self._call(lib.fill_mesh, _library.Mesh(*points, view_colors("colors", colors), order))

    def fill_density(self, points: Points, density: Density = Density()) -> None:
        """Colours each pixel of each view by those of the present `points` that lie in it."""
        with lock_of(points, Points):
            self._call(lib.fill_density, points._handle, to_density(density))

    def draw_legend(
        self,
        points: Points,
        x: float,
        y: float,
        width: float,
        density: Density = Density(),
        *,
        title: str = "",
        labels: Sequence[str] = (),
    ) -> float:
        """Draws that density's colour bar, or its list of categories, and returns the height."""
        texts = encode_all(labels) if len(labels) else None
        legend = _library.Legend(x, y, width, encode_optional(title), texts, len(labels))
        height = ctypes.c_double()
        with lock_of(points, Points):
            self._call(lib.draw_legend, points._handle, to_density(density), legend, height)
        return height.value

    def stroke_series(self, series: Series) -> None:
        """Draws the samples that `series` has now. The line's width is in CSS pixels."""
        with lock_of(series, Series):
            self._call(lib.stroke_series, series._handle)

    def draw_image(
        self,
        image: Image,
        x: float = 0,
        y: float = 0,
        width: float | None = None,
        height: float | None = None,
        *,
        source: Rect | None = None,
    ) -> None:
        """Draws the image, or its part `source`, by default with one pixel to a unit."""
        handle = handle_of(image, Image)
        natural = source[2:] if source else (image.width, image.height)
        size = natural[0] if width is None else width, natural[1] if height is None else height
        self._call(lib.draw_image, handle, _state.to_rect(source), x, y, *size)

    def draw_canvas(self, source: "Canvas", x: float = 0, y: float = 0) -> None:
        """Draws what `source` holds now, as draws that stay sharp and are sent only once."""
        with self.session._lock:
            self._call(lib.draw_canvas, source._live_handle(), x, y)

    def to_pattern(self, extend: Extend = "repeat", matrix: Matrix | None = None) -> Pattern:
        """What the canvas holds now, as a pattern that stays sharp under zoom."""
        with self.session._lock:
            handle = self._live_handle()
            return Pattern._adopt(lib.canvas_pattern(handle, to_extend(extend), to_matrix(matrix)))

    def read_pixels(self, scale: float = 1) -> NDArray[np.uint8]:
        """Has the server draw the canvas, and returns rows of premultiplied RGBA."""
        width, height = (math.ceil(side * scale) for side in self.size)
        pixels = np.empty((height, width, 4), np.uint8)
        self._call(lib.read_pixels, scale, width, height, pixels.ctypes.data)
        return pixels

    def fill_text(self, text: str, x: float, y: float) -> None:
        """Draws one line, shaped and in bidirectional order."""
        self._call(lib.fill_text, encode(text), x, y)

    def stroke_text(self, text: str, x: float, y: float) -> None:
        self._call(lib.stroke_text, encode(text), x, y)

    def measure_text(self, text: str) -> TextMetrics:
        metrics = _library.TextMetrics()
        self._call(lib.measure_text, encode(text), metrics)
        ink = _state.from_rect(metrics.ink)
        return TextMetrics(metrics.width, metrics.ascent, metrics.descent, ink)

    def annotate(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        *,
        link: str | None = None,
        tooltip: str | None = None,
        id: int = 0,
    ) -> None:
        """Gives a rect a link, a tooltip, or an id that events name as their `region_id`."""
        self._call(lib.annotate, x, y, width, height, *_note(link, tooltip, id))

    def annotate_path(
        self,
        path: Path | None = None,
        *,
        link: str | None = None,
        tooltip: str | None = None,
        id: int = 0,
    ) -> None:
        """The same for what a fill of `path`, or else of the current path, would cover."""
        handle = None if path is None else handle_of(path, Path)
        self._call(lib.annotate_path, handle, *_note(link, tooltip, id))


def _instances(
    x: Column,
    y: Column,
    sizes: Column | None,
    colors: Column | None,
    palette: ArrayLike | None,
    units: Units,
    ids: Column | None,
    tooltips: ArrayLike | None,
) -> _library.Instances:
    points = view_numbers("x", x), view_numbers("y", y), view_numbers("sizes", sizes)
    if palette is None:
        coloring: tuple[Any, ...] = view_colors("colors", colors), None, 0
    else:
        packed = to_palette("palette", palette)
        coloring = view_numbers("colors", colors), packed, len(packed)
    regions = _regions(ids, tooltips, points[0].count)
    return _library.Instances(*points, *coloring, to_units(units), *regions)


def _regions(ids: Column | None, tooltips: ArrayLike | None, count: int) -> tuple[Any, Any]:
    texts = None if tooltips is None else view_texts("tooltips", tooltips, count)
    return view_numbers("ids", ids), texts


def _note(link: str | None, tooltip: str | None, id: int) -> tuple[Any, ...]:
    if not 0 <= id < 2**32:
        raise ArgumentError(f"the id {id} does not fit 32 unsigned bits")
    return encode_optional(link), encode_optional(tooltip), id


def _styles(
    fill: ArrayLike | None, stroke: ArrayLike | None, line_widths: Column | None
) -> _library.Styles:
    colors = view_colors("fill", fill), view_colors("stroke", stroke)
    return _library.Styles(*colors, view_numbers("line_widths", line_widths))
