/* A million points of a strange attractor, in one instanced op. */
#include "examples/c/scenes.h"

enum {
    POINT_COUNT = 1000000
};

static const struct pwr_point scene_size = {1600, 1100};
static const struct pwr_rect frame = {80, 130, 1560, 1030};
static const struct pwr_point reach = {2.2F, 1.9F}; /* of the axes, either side of 0 */

/* Clifford Pickover's map: x' = sin(a y) + c cos(a x), y' = sin(b x) + d cos(b y). */
static const double a = -1.4, b = 1.6, c = 1.0, d = 0.7;

static struct pwr_point place(double x, double y)
{
    return (struct pwr_point){
        (float)(frame.left + (frame.right - frame.left) * (1 + x / reach.x) / 2),
        (float)(frame.top + (frame.bottom - frame.top) * (1 - y / reach.y) / 2)};
}

static void draw_axes(struct pen *pen)
{
    const uint32_t ink = 0x8A94ADFF;
    struct pwr_paint grid = stroke_of(0xFFFFFF14, 0);
    pen_text(pen, (struct pwr_point){frame.left, 64}, (struct text_style){34, 0xF2F5FBFF, true, 0},
             "One million points");
    pen_text(pen, (struct pwr_point){frame.left, 100}, (struct text_style){18, ink, false, 0},
             "A Clifford attractor with a = %g, b = %g, c = %g and d = %g, coloured by the length "
             "of each step. Zoom in: every point is a circle.",
             a, b, c, d);
    pen_box(pen, frame, 8, fill_of(0x070A14FF));
    for (int half = -4; half <= 4; half++) {
        double value = half / 2.0;
        struct pwr_point at = place(value, value);
        pen_line(pen, (struct pwr_point){at.x, frame.top}, (struct pwr_point){at.x, frame.bottom},
                 grid);
        pen_text(pen, (struct pwr_point){at.x, frame.bottom + 28},
                 (struct text_style){15, ink, false, 0.5F}, "%.1f", value);
        if (fabs(value) > reach.y)
            continue;
        pen_line(pen, (struct pwr_point){frame.left, at.y}, (struct pwr_point){frame.right, at.y},
                 grid);
        pen_text(pen, (struct pwr_point){frame.left - 14, at.y + 5},
                 (struct text_style){15, ink, false, 1}, "%.1f", value);
    }
}

static void draw_points(struct pen *pen)
{
    static const uint32_t ramp[] = {0x38BDF8A0, 0x818CF8A0, 0xE879F9A0, 0xFB7185A0, 0xFDE68AA0};
    const double longest_step = 3.6;
    const float radius = 0.3F;
    g_autofree struct pwr_point *positions = g_new(struct pwr_point, POINT_COUNT);
    g_autofree uint32_t *colors = g_new(uint32_t, POINT_COUNT);
    double x = 0.1;
    double y = 0.1;
    for (size_t i = 0; i < POINT_COUNT; i++) {
        double next_x = sin(a * y) + c * cos(a * x);
        double next_y = sin(b * x) + d * cos(b * y);
        double step = hypot(next_x - x, next_y - y);
        x = next_x;
        y = next_y;
        positions[i] = place(x, y);
        colors[i] = GUINT32_TO_BE(color_ramp(ramp, G_N_ELEMENTS(ramp), step / longest_step));
    }
    pen_op(pen, &(struct pwr_op){
                    .type = PWR_OP_DRAW_INSTANCES,
                    .paint = PWR_PAINT_DEFAULT,
                    .instances.set = {
                        .shape = {PWR_SHAPE_OVAL, .rect = {-radius, -radius, radius, radius}},
                        .count = POINT_COUNT,
                        .positions = positions,
                        .colors = colors,
                    }});
}

bool draw_plot(struct pen *pen)
{
    pen_begin(pen);
    draw_axes(pen);
    draw_points(pen);
    return pen_commit(pen, (uint32_t[]){pen_end(pen)}, 1, scene_size, 0x0F1424FF);
}
