"""The drawing calls, and the columns that they take."""

import array
import copy
import io
import math

import numpy as np
import pandas as pd
import PIL.Image
import pytest

import paintwire
from paintwire import Path, Pattern, Scaled

RED, GREEN, BLUE, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]
SQUARE = Path([-2, 2, 2, -2], [-2, -2, 2, 2])


@pytest.fixture
def canvas(url):
    session = paintwire.connect(url, store=False)
    yield session.create_canvas(40, 40)
    session.disconnect()


def colors_at(canvas, *points):
    pixels = canvas.read_pixels()
    return [pixels[y, x].tolist() for x, y in points]


@pytest.mark.parametrize(
    "color, expected",
    [
        ("RebeccaPurple", [0x66, 0x33, 0x99, 255]),
        ("#0f0", GREEN),
        ("#0000ff", BLUE),
        ("#ffffff80", [128] * 4),
        ((1, 0, 0), RED),
        (np.array([0, 0, 1, 0.2]), [0, 0, 51, 51]),
        ("transparent", CLEAR),
    ],
)
def test_a_colour_has_several_forms(canvas, color, expected):
    canvas.fill_style = color
    canvas.fill_rect(0, 0, 40, 40)
    assert colors_at(canvas, (5, 5)) == [expected]


def test_a_block_restores_the_state_even_if_it_raises(canvas):
    canvas.fill_style = "red"
    with pytest.raises(KeyError), canvas.saved():
        canvas.fill_style = "blue"
        canvas.translate(20, 0)
        canvas.clip_rect(0, 0, 5, 5)
        canvas.fill_rect(0, 0, 10, 10)
        assert canvas.matrix == (1, 0, 0, 1, 20, 0)
        raise KeyError
    canvas.fill_rect(0, 0, 10, 10)
    assert canvas.fill_style == "red"
    assert colors_at(canvas, (7, 7), (22, 2), (27, 7)) == [RED, BLUE, CLEAR]


def test_a_group_fades_as_one_picture(canvas):
    with canvas.group(alpha=0.2):
        assert canvas.alpha == 1
        canvas.fill_rect(0, 0, 20, 20)
        canvas.fill_rect(10, 10, 20, 20)
    assert colors_at(canvas, (5, 5), (15, 15)) == [[0, 0, 0, 51]] * 2


def test_paths_cover_their_areas(canvas):
    def area(draw):
        canvas.clear()
        canvas.begin_path()
        draw()
        canvas.fill()
        return canvas.read_pixels()[..., 3].sum() / 255

    def parabola():
        canvas.move_to(0, 0)
        canvas.quad_to(15, 40, 30, 0)

    assert area(lambda: canvas.arc(20, 20, 15)) == pytest.approx(math.pi * 225, rel=0.02)
    assert area(lambda: canvas.ellipse(20, 20, 15, 8, 1)) == pytest.approx(math.pi * 120, rel=0.02)
    assert area(parabola) == pytest.approx(2 / 3 * 30 * 20, rel=0.02)
    assert area(lambda: canvas.rect(1, 2, 10, 20)) == 200


def test_dashes_follow_their_offset(canvas):
    canvas.stroke_style, canvas.line_width = "blue", 4
    canvas.line_dash_offset, canvas.line_dash = 5, [10, 10]
    canvas.stroke_line(0, 10, 40, 10)
    assert colors_at(canvas, (2, 10), (7, 10), (17, 10)) == [BLUE, CLEAR, BLUE]


def test_gradients_and_patterns_fill(canvas):
    canvas.fill_style = Pattern.linear_gradient(10, 0, 30, 0, [(0, "red"), (1, "blue")])
    canvas.fill_rect(0, 0, 40, 10)
    cell = canvas.session.create_canvas(10, 10, offscreen=True)
    cell.fill_style = "lime"
    cell.fill_rect(0, 0, 5, 10)
    canvas.fill_style = cell.to_pattern()
    canvas.fill_rect(0, 10, 40, 10)
    assert colors_at(canvas, (5, 5), (35, 5), (22, 15), (27, 15)) == [RED, BLUE, GREEN, CLEAR]


def test_images_come_from_arrays_and_files(canvas):
    pixels = np.array([[RED, BLUE]], np.uint8)
    file = io.BytesIO()
    PIL.Image.fromarray(pixels).save(file, "png")
    canvas.image_smoothing = "nearest"
    canvas.draw_image(paintwire.Image(pixels[:, ::-1, :3] / 255), 0, 0, 40, 10)
    canvas.draw_image(paintwire.Image.load(file.getvalue()), 0, 10, 40, 10)
    assert colors_at(canvas, (5, 5), (35, 5), (5, 15), (35, 15)) == [BLUE, RED, RED, BLUE]


def test_text_covers_what_is_measured(canvas):
    canvas.font, canvas.font_size = paintwire.Font("Liberation Sans", 700), 24
    canvas.fill_text("Hé", 2, 30)
    x, y, width, height = canvas.measure_text("Hé").ink
    rows, columns = np.nonzero(canvas.read_pixels()[..., 3])
    drawn = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
    assert drawn == pytest.approx((2 + x, 30 + y, 2 + x + width, 30 + y + height), abs=1.5)


TIMES = pd.Series(pd.to_datetime([10, None, 30], unit="s", utc=True))
COLUMNS = {
    "a list with None": [10, None, 30],
    "float32": np.array([10, np.nan, 30], np.float32),
    "float16": np.array([10, np.inf, 30], np.float16),
    "big-endian": np.array([10, -99, 30], ">i4"),
    "a backward stride": np.array([30, 20, np.nan, 20, 10])[::-2],
    "a field of records": np.array([(1, 10), (1, -99), (1, 30)], "u1,i8")["f1"],
    "a masked array": np.ma.masked_equal([10, 20, 30], 20),
    "array.array": array.array("h", [10, -99, 30]),
    "bytes": bytes([10, 99, 30]),
    "a Series": pd.Series([10, np.nan, 30], index=[7, 8, 9]),
    "a nullable Series": pd.Series([10, None, 30], dtype="Int64"),
    "times in a zone": Scaled(TIMES.dt.tz_convert("Asia/Tokyo"), scale=1e-9),
    "large integers": Scaled(np.array([1, 9, 3]) + 2**50, origin=2**50, scale=10),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_can_be(name, canvas):
    canvas.fill_style = "red"
    canvas.fill_instances(SQUARE, COLUMNS[name], np.broadcast_to(10.0, 3))
    assert colors_at(canvas, (10, 10), (20, 10), (30, 10)) == [RED, CLEAR, RED]


@pytest.mark.parametrize(
    "style",
    [
        {"colors": ["red", "#00f"]},
        {"colors": [(1.0, 0, 0), (0, 0, 1.0)]},
        {"colors": np.asfortranarray([RED, BLUE])},
        {"colors": np.array([0xFF0000FF, 0x0000FFFF], np.uint32)},
        {"colors": Scaled([0.1, 0.9], scale=3), "palette": ["red", "lime", "blue"]},
        {"colors": [1, 0], "palette": np.array([BLUE, RED]) / 255},
    ],
)
def test_instances_have_colours_and_sizes(canvas, style):
    canvas.fill_instances(SQUARE, [10, 30], [10, 10], sizes=[1, 3], **style)
    assert colors_at(canvas, (10, 10), (14, 10), (34, 10)) == [RED, CLEAR, BLUE]


def test_a_marker_covers_the_edge_of_the_one_before(canvas):
    styles = {"fill": ["red", "blue"], "stroke": "lime", "line_widths": 2}
    canvas.draw_markers(Path.circle(2), [15, 23], [20, 20], sizes=5, **styles)
    assert colors_at(canvas, (7, 20), (24, 20), (35, 20)) == [RED, BLUE, CLEAR]
    assert colors_at(canvas, (32, 20))[0][1] > 200


def test_many_paths_have_their_own_colours(canvas):
    x, y = [0, 20, 0, 40, 40, 20], [0, 0, 20, 20, 40, 40]
    canvas.draw_paths(x, y, [0, 3], fill=["red", "blue"])
    assert colors_at(canvas, (5, 5), (20, 20), (35, 35)) == [RED, CLEAR, BLUE]


@pytest.mark.parametrize(
    "mistake, message",
    [
        (lambda canvas: setattr(canvas, "fill_style", "bleu"), "'bleu'"),
        (lambda canvas: setattr(canvas, "fill_style", (255, 0, 0)), "from 0 to 1"),
        (lambda canvas: setattr(canvas, "line_cap", "flat"), "butt, round, square"),
        (lambda canvas: setattr(canvas, "line_width", -1), "width"),
        (lambda canvas: canvas.fill_instances(SQUARE, [1, 2], [1, 2, 3]), "y"),
        (lambda canvas: canvas.fill_instances(SQUARE, np.eye(2), [1, 2]), r"x .* \(2, 2\)"),
        (lambda canvas: canvas.fill_instances(SQUARE, ["a"], [1]), "x must hold real numbers"),
        (lambda canvas: Path([1, 2], [1, 2], codes=[1]), "codes"),
        (lambda canvas: canvas.draw_paths([1, 2], [1, 2], [0, 5], fill="red"), "starts"),
        (lambda canvas: canvas.draw_markers(SQUARE, [1] * 3, [1] * 3, fill=[RED] * 2), "fill"),
    ],
)
def test_a_mistake_is_named_and_the_session_goes_on(canvas, mistake, message):
    with pytest.raises(paintwire.ArgumentError, match=message):
        mistake(canvas)
    canvas.session.commit()


def test_misuse_raises_where_c_would_crash(canvas):
    with pytest.raises(TypeError, match="Path"):
        canvas.fill(paintwire.Font())
    with pytest.raises(AttributeError):
        canvas.fillStyle = "red"
    with pytest.raises(TypeError):
        copy.copy(canvas)
    assert copy.deepcopy(SQUARE) is SQUARE
    canvas.remove()
    with pytest.raises(paintwire.ArgumentError, match="removed"):
        canvas.fill_rect(0, 0, 1, 1)
