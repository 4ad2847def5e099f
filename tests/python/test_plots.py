"""scatter, line and density: where their marks lie, by the axes that they declare."""

import datetime

import numpy as np
import pandas as pd
import pytest

import paintwire
from support import snapshot

BLUE, ORANGE, GREEN = [0x1F, 0x77, 0xB4], [0xFF, 0x7F, 0x0E], [0x2C, 0xA0, 0x2C]
WHITE, VIRIDIS_ENDS = [255] * 3, [[0x44, 0x01, 0x54], [0xFD, 0xE7, 0x25]]
NEW_YEAR, DAY = 1704067200e3, 86400e3
DAYS = pd.date_range("2024-01-01", periods=3)


@pytest.fixture
def session(url):
    with paintwire.connect(url, store=False) as opened:
        yield opened


def fraction(axis, value):
    start, end, value = (np.log if axis.type == "log" else np.array)([*axis.domain, value])
    return (value - start) / (end - start)


def colors_at(session, url, *points):
    picture = snapshot(url)
    axes, (height, width) = session.axes, picture.shape[:2]
    places = [((1 - fraction(axes.y, y)) * height, fraction(axes.x, x) * width) for x, y in points]
    return [picture[int(row), int(column), :3].tolist() for row, column in places]


def test_a_table_gives_the_labels_the_categories_and_their_colours(session, url):
    table = pd.DataFrame({"day": DAYS, "town": ["Oslo", "Lima", None], "kind": ["b", "a", "a"]})
    paintwire.scatter("day", "town", data=table, color="kind", session=session)
    x, y = session.axes.x, session.axes.y
    assert (x.type, x.label, y.label, y.categories) == ("time", "day", "town", ["Lima", "Oslo"])
    points = (NEW_YEAR, 1), (NEW_YEAR + DAY, 0), (NEW_YEAR + 2 * DAY, 0)
    assert colors_at(session, url, *points) == [ORANGE, BLUE, WHITE]


TIMES = {
    "days": DAYS.to_numpy().astype("M8[D]"),
    "big-endian": DAYS.to_numpy().astype(">M8[s]"),
    "a zone": pd.Series(DAYS.tz_localize("UTC").tz_convert("Asia/Tokyo")),
    "periods": DAYS.to_period("D"),
    "dates": [datetime.date(2024, 1, day) for day in (1, 2, 3)],
    "datetimes in a zone": list(DAYS.tz_localize("UTC").tz_convert("EST").to_pydatetime()),
    "None": [DAYS[0], None, DAYS[2]],
    "NaT": pd.Series([DAYS[0], pd.NaT, DAYS[2]]),
}


@pytest.mark.parametrize("name", TIMES)
def test_times_can_be(name, session, url):
    paintwire.scatter(TIMES[name], [1, 2, 3], session=session)
    assert session.axes.x.type == "time"
    assert colors_at(session, url, (NEW_YEAR, 1), (NEW_YEAR + 2 * DAY, 3)) == [BLUE, BLUE]


def test_an_ordered_category_keeps_its_order(session):
    sizes = pd.Categorical(["L", "S"], ["S", "M", "L"])
    paintwire.scatter(sizes, np.array([True, False]), session=session)
    assert session.axes.x.categories == ["S", "M", "L"]
    assert session.axes.y.categories == ["False", "True"]


def test_numbers_span_the_colour_map_on_a_log_axis(session, url):
    x, y, values = [1, 10, 1000, -5, np.inf], [3, 2, 1, 2, 2], [0, 5, 9, 9, np.nan]
    plot = paintwire.scatter(x, y, color=values, x_scale="log", session=session)
    assert colors_at(session, url, (1, 3), (1000, 1)) == VIRIDIS_ENDS
    assert plot.to_data(500, 300) == pytest.approx((1000**0.5, 2))


def test_a_column_of_colours_stands_for_itself_and_one_of_sizes_sets_areas(session, url):
    limits = {"x_limits": (-1, 2), "y_limits": (-1, 9)}
    paintwire.scatter([0, 1], [0, 0], color=["red", "#00f"], size=[8, 2], session=session, **limits)
    dots = snapshot(url)[500:]
    assert (255 - dots[..., 2]).sum() / 255 == pytest.approx(np.pi * 12**2, rel=0.02)
    assert (255 - dots[..., 0]).sum() / 255 == pytest.approx(np.pi * 6**2, rel=0.02)


def test_a_dot_keeps_its_size(url):
    paintwire.scatter([0], [0], size=20, color="black", url=url)
    for scale in 1, 50:
        picture = snapshot(url, scale, (500 - 20 / scale, 300 - 20 / scale, 40 / scale, 40 / scale))
        assert (255 - picture[..., 0]).sum() / 255 == pytest.approx(np.pi * 100, rel=0.02)


@pytest.mark.parametrize("plot", [paintwire.scatter, paintwire.line, paintwire.density])
@pytest.mark.parametrize("values", [[], [np.nan], [0], [1e15, 1e15]])
def test_a_plot_needs_no_range(plot, values, session):
    plot(values, values, color=values, session=session)
    start, end = session.axes.x.domain
    assert start < end


def test_a_line_is_sorted_and_has_gaps(session, url):
    x, y = np.array([4, 0, 3, 1, 2]), np.array([1, 1, 1, 1, np.nan])
    for limits in (0, 4), (4, 0):
        paintwire.line(x, y, width=4, x_limits=limits, session=session)
        assert colors_at(session, url, (0.5, 1), (2, 1), (3.5, 1)) == [BLUE, WHITE, BLUE]


def test_each_column_or_category_gets_a_line(session, url):
    wide = pd.DataFrame({"a": 1.0, "b": 2.0, "c": 3.0}, index=DAYS)
    long = wide.rename_axis("day").reset_index().melt("day").sample(frac=1, random_state=1)
    for arguments, options in [
        ((wide,), {}),
        ((DAYS, wide.to_numpy()), {}),
        ((wide.index, ["a", "b", "c"]), {"data": wide}),
        (("day", "value"), {"data": long, "color": "variable"}),
    ]:
        paintwire.line(*arguments, width=4, session=session, **options)
        points = [(NEW_YEAR + DAY / 2, y) for y in (1, 2, 3)]
        assert colors_at(session, url, *points) == [BLUE, ORANGE, GREEN]


def test_a_density_shows_counts_means_or_categories(session, url):
    x, y = np.repeat([[0.1, 1.1], [0.1, 1.1]], [1000, 10], axis=1)
    options = {"session": session, "x_limits": (0, 3.03), "y_limits": (0, 3.03)}
    places = (0.1, 0.1), (1.1, 1.1)
    paintwire.density(x, y, color=x, **options)
    assert colors_at(session, url, *places) == VIRIDIS_ENDS
    paintwire.density(x, y, colors=["black", "red"], color_scale="linear", **options)
    dense, sparse = colors_at(session, url, *places)
    assert dense == [255, 0, 0] and max(sparse) < 10
    paintwire.density(x, y, color=np.where(x < 1, "b", "a"), **options)
    # A category's count is its opacity, so only the hue is known.
    inks = 255 - np.array([colors_at(session, url, *places), [ORANGE, BLUE]])
    shown, expected = inks / inks.max(axis=2, keepdims=True)
    assert shown == pytest.approx(expected, abs=0.03)


def test_a_density_tells_times_apart_that_are_a_second_apart(session, url):
    x, times = [0.1, 1.1], DAYS[0] + pd.to_timedelta([0, 1], "s")
    paintwire.density(x, x, color=times, x_limits=(0, 3.03), y_limits=(0, 3.03), session=session)
    assert colors_at(session, url, *zip(x, x)) == VIRIDIS_ENDS


def test_a_column_may_have_a_number_for_a_name(session, url):
    table = pd.DataFrame([[5, 7, "b"], [6, 3, "a"], [9, 9, "a"]])
    paintwire.scatter(0, 1, color=2, size=9, data=table, session=session)
    assert colors_at(session, url, (5, 7), (6, 3)) == [ORANGE, BLUE]


@pytest.mark.parametrize("kind", [list, pd.Series])
def test_a_line_takes_names_in_the_order_given(kind, session, url):
    paintwire.line(kind(["Jan", "Feb", "Mar", "Apr"]), [0, 1, 2, 3], width=4, session=session)
    assert session.axes.x.categories == ["Jan", "Feb", "Mar", "Apr"]
    assert colors_at(session, url, (0.5, 0.5), (2.5, 2.5)) == [BLUE, BLUE]


def test_a_limit_may_be_a_written_date_or_be_left_to_the_data(session):
    limits = {"x_limits": ("2024-01-02", "2024-01-03T01:00+01:00"), "y_limits": (0, None)}
    paintwire.line(DAYS, [100, 150, 200], session=session, **limits)
    assert session.axes.x.domain == (NEW_YEAR + DAY, NEW_YEAR + 2 * DAY)
    assert session.axes.y.domain == pytest.approx((0, 204))


def test_a_legend_has_the_colours_in_the_top_right(session, url):
    paintwire.scatter([0, 1], [1, 0], color=["a", "b"], title="Two", session=session)
    corner = snapshot(url)[:80, -80:, :3].reshape(-1, 3).tolist()
    assert BLUE in corner and ORANGE in corner


@pytest.mark.parametrize(
    "options, message",
    [
        ({"y": [1]}, "y has 1 values, but x has 2"),
        ({"x": "a"}, "x names the column 'a', but there is no data"),
        ({"color": "knd", "data": {"kind": [1, 2]}}, "color names the column 'knd'"),
        ({"color": "bleu"}, "'bleu'"),
        ({"size": -1}, "size"),
        ({"x": ["a", "b"], "x_scale": "log"}, "x must hold numbers"),
        ({"y_limits": (1, 1)}, "y_limits"),
        ({"y_limits": ("1", 2)}, "y_limits has the string '1'"),
        ({"x": DAYS[:2], "x_limits": ("soon", None)}, "x_limits has 'soon'"),
        ({"x": np.arange(999).astype("M8[D]").astype(str), "y": range(999)}, "'1970-01-01'"),
        ({"tooltip": ["a"]}, "tooltip"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_scene(options, message, url):
    paintwire.scatter([0], [0], url=url)
    with pytest.raises(paintwire.ArgumentError, match=message):
        paintwire.scatter(**{"x": [1, 2], "y": [1, 2], "url": url} | options)
    assert snapshot(url)[300, 500, :3].tolist() == BLUE
