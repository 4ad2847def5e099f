/* A million points of a strange attractor, in one instanced op. */
#include <math.h>
#include <stdlib.h>

#include "examples/c/demo/color_ramp.h"
#include "examples/c/demo/label.h"
#include "examples/c/demo/scenes.h"

enum {
    POINT_COUNT = 1000000
};

static const struct point scene_size = {1600, 1100};
static const paintwire_rect frame = {80, 130, 1480, 900};
static const struct point reach = {2.2, 1.9}; /* of the axes, either side of 0 */

/* Clifford Pickover's map: x' = sin(a y) + c cos(a x), y' = sin(b x) + d cos(b y). */
static const double a = -1.4, b = 1.6, c = 1.0, d = 0.7;

static struct point place(double x, double y)
{
    return (struct point){frame.x + frame.width * (1 + x / reach.x) / 2,
                          frame.y + frame.height * (1 - y / reach.y) / 2};
}

static void draw_axes(paintwire_canvas *canvas)
{
    const uint32_t ink = 0x8A94ADFF;
    const uint32_t grid = 0xFFFFFF14;
    paintwire_set_fill_color(canvas, 0xF2F5FBFF);
    set_font(canvas, 34, BOLD);
    draw_label(canvas, frame.x, 64, PAINTWIRE_ALIGN_LEFT, "One million points");
    paintwire_set_fill_color(canvas, ink);
    set_font(canvas, 18, REGULAR);
    draw_label(
        canvas, frame.x, 100, PAINTWIRE_ALIGN_LEFT,
        "A Clifford attractor with a = %g, b = %g, c = %g and d = %g, coloured by the length "
        "of each step. Zoom in: every point is a circle.",
        a, b, c, d);
    paintwire_set_fill_color(canvas, 0x070A14FF);
    paintwire_fill_round_rect(canvas, frame.x, frame.y, frame.width, frame.height, 8);
    paintwire_set_stroke_color(canvas, grid);
    paintwire_set_line_width(canvas, 0);
    paintwire_set_fill_color(canvas, ink);
    set_font(canvas, 15, REGULAR);
    for (int half = -4; half <= 4; half++) {
        double value = half / 2.0;
        struct point at = place(value, value);
        paintwire_stroke_line(canvas, at.x, frame.y, at.x, frame.y + frame.height);
        draw_label(canvas, at.x, frame.y + frame.height + 28, PAINTWIRE_ALIGN_CENTER, "%.1f",
                   value);
        if (fabs(value) > reach.y)
            continue;
        paintwire_stroke_line(canvas, frame.x, at.y, frame.x + frame.width, at.y);
        draw_label(canvas, frame.x - 14, at.y + 5, PAINTWIRE_ALIGN_RIGHT, "%.1f", value);
    }
}

static void draw_points(paintwire_canvas *canvas)
{
    static const uint32_t ramp[] = {0x38BDF8A0, 0x818CF8A0, 0xE879F9A0, 0xFB7185A0, 0xFDE68AA0};
    const double longest_step = 3.6;
    struct dot {
        struct point at;
        uint32_t color;
    } *dots = malloc(POINT_COUNT * sizeof *dots);
    if (!dots)
        abort();
    double x = 0.1;
    double y = 0.1;
    for (size_t i = 0; i < POINT_COUNT; i++) {
        double next_x = sin(a * y) + c * cos(a * x);
        double next_y = sin(b * x) + d * cos(b * y);
        double step = hypot(next_x - x, next_y - y);
        x = next_x;
        y = next_y;
        dots[i] = (struct dot){place(x, y), color_ramp(ramp, COUNT(ramp), step / longest_step)};
    }
    /* Each array is a field of the structs. */
    paintwire_instances instances = {
        .x = {.data = &dots->at.x, .count = POINT_COUNT, .stride = sizeof *dots},
        .y = {.data = &dots->at.y, .count = POINT_COUNT, .stride = sizeof *dots},
        .colors = {&dots->color, POINT_COUNT, PAINTWIRE_U32, .stride = sizeof *dots},
    };
    paintwire_path *circle = paintwire_path_create_circle(0.3);
    paintwire_fill_instances(canvas, circle, &instances);
    paintwire_path_release(circle);
    free(dots);
}

paintwire_status draw_plot(paintwire_session *session)
{
    paintwire_set_background(session, 0x0F1424FF);
    paintwire_canvas *canvas = paintwire_canvas_create(session, scene_size.x, scene_size.y);
    draw_axes(canvas);
    draw_points(canvas);
    return paintwire_commit(session);
}
