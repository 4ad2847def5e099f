"""Drawing that follows the zoom, and what a session declares besides its drawing."""

import numpy as np
import pytest

import paintwire
from paintwire import Density, Path, Points, Series
from support import snapshot

RED, BLUE, CLEAR = [255, 0, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]


@pytest.fixture
def canvas(url):
    with paintwire.connect(url, store=False) as session:
        yield session.create_canvas(40, 40)
        session.commit()


def areas(canvas, *scales):
    return [round(canvas.read_pixels(scale)[..., 3].sum() / 255) for scale in scales]


def test_a_line_in_screen_units_shows_in_its_range_of_zooms(canvas):
    with canvas.saved():
        canvas.line_units, canvas.line_width = "screen", 2
        canvas.min_zoom, canvas.max_zoom = 2, 8
        canvas.stroke_line(0, 20, 40, 20)
    assert areas(canvas, 1, 2, 4, 8) == [0, 160, 320, 0]
    assert (canvas.line_units, canvas.min_zoom) == ("scene", 0)


def test_pinned_blocks_keep_their_size_and_give_way_by_priority(canvas, url):
    for x, side, priority in (18, 10, 2), (22, 6, 1):
        with canvas.pinned(x, 20, priority=priority):
            canvas.fill_rect(-side / 2, -side / 2, side, side)
    canvas.session.commit()
    assert [snapshot(url, scale)[..., 3].sum() / 255 for scale in (1, 8)] == [100, 136]


def test_a_series_and_a_cloud_grow(canvas):
    series, points = Series([0, 10], [10, 10]), Points([5.5], [30.5], categories=[0])
    series.append([20], [10])
    points.append([15.5], [30.5], categories=[1])
    canvas.stroke_style, canvas.line_width = "red", 4
    canvas.stroke_series(series)
    canvas.fill_density(points, Density(["red", "blue"]))
    series.append([40], [10])
    pixels = canvas.read_pixels()
    assert [pixels[10, x].tolist() for x in (15, 30)] == [RED, CLEAR]
    assert [pixels[30, x].argmax() for x in (5, 15)] == [0, 2]
    with pytest.raises(paintwire.ArgumentError, match="x"):
        series.append([39], [0])
    with pytest.raises(TypeError, match="Series"):
        canvas.stroke_series(points)


def test_a_layer_can_be_anchored_named_and_hidden(canvas, url):
    panel = canvas.session.create_canvas(10, 10)
    panel.layer_anchor, panel.layer_name, panel.layer_hidden = "bottom-right", "Key", True
    panel.fill_style = "red"
    panel.fill_rect(0, 0, 10, 10)
    canvas.session.commit()
    assert not snapshot(url).any()
    shown = snapshot(url, scale=2, options=["--show", "Key"])
    assert np.argwhere(shown[..., 3])[[0, -1]].tolist() == [[70, 70], [79, 79]]


@pytest.mark.parametrize(
    "name, value, message",
    [
        ("axes", paintwire.Axes(paintwire.Axis((0, 1), "log")), "axes.x.domain"),
        ("axes", paintwire.Axes(frame=(0, 0, -1, 1)), "axes.frame"),
        ("pages", [paintwire.Page(0, 0, np.nan, 1)], "page"),
        ("outline", [paintwire.OutlineEntry("Deep", depth=3)], "dep|deep"),
    ],
)
def test_a_wrong_declaration_is_named_and_not_kept(canvas, name, value, message):
    with pytest.raises(paintwire.Error, match=message):
        setattr(canvas.session, name, value)
    assert not getattr(canvas.session, name)


def test_ids_must_fit(canvas):
    with pytest.raises(paintwire.ArgumentError, match="ids"):
        canvas.fill_instances(Path.circle(1), [1], [1], ids=[-1])
