/* A million points of a strange attractor, in one instanced op. */
#include "examples/c/demo/color_ramp.h"
#include "examples/c/demo/scenes.h"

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

static void draw_axes(struct pwr_graphics *graphics)
{
    const uint32_t ink = 0x8A94ADFF;
    const uint32_t grid = 0xFFFFFF14;
    pwr_graphics_set_color(graphics, 0xF2F5FBFF);
    pwr_graphics_set_font(graphics, 34, PWR_WEIGHT_BOLD);
    pwr_graphics_fill_text(graphics, frame.left, 64, PWR_ALIGN_LEFT, "One million points");
    pwr_graphics_set_color(graphics, ink);
    pwr_graphics_set_font(graphics, 18, PWR_WEIGHT_REGULAR);
    pwr_graphics_fill_text(
        graphics, frame.left, 100, PWR_ALIGN_LEFT,
        "A Clifford attractor with a = %g, b = %g, c = %g and d = %g, coloured by the length "
        "of each step. Zoom in: every point is a circle.",
        a, b, c, d);
    pwr_graphics_set_color(graphics, 0x070A14FF);
    pwr_graphics_fill_round_rect(graphics, frame, 8);
    pwr_graphics_set_line_width(graphics, 0);
    for (int half = -4; half <= 4; half++) {
        double value = half / 2.0;
        struct pwr_point at = place(value, value);
        pwr_graphics_set_color(graphics, grid);
        pwr_graphics_stroke_line(graphics, at.x, frame.top, at.x, frame.bottom);
        pwr_graphics_set_color(graphics, ink);
        pwr_graphics_set_font(graphics, 15, PWR_WEIGHT_REGULAR);
        pwr_graphics_fill_text(graphics, at.x, frame.bottom + 28, PWR_ALIGN_CENTER, "%.1f", value);
        if (fabs(value) > reach.y)
            continue;
        pwr_graphics_set_color(graphics, grid);
        pwr_graphics_stroke_line(graphics, frame.left, at.y, frame.right, at.y);
        pwr_graphics_set_color(graphics, ink);
        pwr_graphics_set_font(graphics, 15, PWR_WEIGHT_REGULAR);
        pwr_graphics_fill_text(graphics, frame.left - 14, at.y + 5, PWR_ALIGN_RIGHT, "%.1f", value);
    }
}

static void draw_points(struct pwr_graphics *graphics)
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
    pwr_graphics_set_color(graphics, 0x000000FF);
    pwr_graphics_fill_instances(
        graphics, &(struct pwr_instances){
                      .shape = {PWR_SHAPE_OVAL, .rect = {-radius, -radius, radius, radius}},
                      .count = POINT_COUNT,
                      .positions = positions,
                      .colors = colors,
                  });
}

bool draw_plot(struct pwr_graphics *graphics)
{
    pwr_graphics_begin_record(graphics);
    draw_axes(graphics);
    draw_points(graphics);
    uint32_t record = pwr_graphics_end_record(graphics);
    struct pwr_graphics_frame scene = {&record, 1, scene_size.x, scene_size.y,
                                       .background = 0x0F1424FF};
    return pwr_graphics_commit(graphics, &scene);
}
