/* An Apollonian gasket in which every circle is labelled with its curvature, a whole number. */
#include <complex.h>

#include "examples/c/demo/color_ramp.h"
#include "examples/c/demo/scenes.h"

static const struct pwr_point scene_size = {1400, 1500};
static const struct pwr_point middle = {700, 810};
static const double outer_radius = 640;
static const double outer_curvature = 10; /* in the gasket's own units */
static const double smallest_radius = 0.08;
static const uint32_t ink = 0x1F2937FF;

/* Descartes' theorem holds for curvatures, and for curvatures times centres, alike. */
struct circle {
    double curvature;
    double complex weighted_center;
};

static double radius_of(struct circle circle)
{
    return outer_radius * outer_curvature / circle.curvature;
}

static void draw_circle(struct pwr_graphics *graphics, struct circle circle)
{
    static const uint32_t ramp[] = {0xFDE68AFF, 0xFDBA74FF, 0xFB7185FF, 0xC084FCFF,
                                    0x60A5FAFF, 0x5EEAD4FF, 0xBEF264FF, 0xFDE68AFF};
    double radius = radius_of(circle);
    double complex center = circle.weighted_center * radius;
    double depth = log(outer_radius / 2 / radius) / log(outer_radius / smallest_radius);

    /* Matrices are doubles, so a circle drawn about its own centre is exact at any zoom. */
    pwr_graphics_set_transform(graphics,
                               (struct pwr_matrix){radius, 0, 0, radius, middle.x + creal(center),
                                                   middle.y + cimag(center)});
    pwr_graphics_set_color(graphics, color_ramp(ramp, G_N_ELEMENTS(ramp), depth));
    pwr_graphics_fill_circle(graphics, 0, 0, 0.985F);
    float digits = floorf(log10f((float)circle.curvature)) + 1;
    float size = 2.8F / (digits + 1.4F);
    pwr_graphics_set_color(graphics, ink);
    pwr_graphics_set_font(graphics, size, PWR_WEIGHT_BOLD);
    pwr_graphics_fill_text(graphics, 0, 0.35F * size, PWR_ALIGN_CENTER, "%.0f", circle.curvature);
}

/* Fills the gap between three touching circles, on the side away from a fourth that touches all. */
static void fill_gap(struct pwr_graphics *graphics, struct circle a, struct circle b,
                     struct circle c, struct circle opposite)
{
    struct circle circle = {
        2 * (a.curvature + b.curvature + c.curvature) - opposite.curvature,
        2 * (a.weighted_center + b.weighted_center + c.weighted_center) - opposite.weighted_center,
    };
    if (radius_of(circle) < smallest_radius)
        return;
    draw_circle(graphics, circle);
    fill_gap(graphics, circle, b, c, a);
    fill_gap(graphics, a, circle, c, b);
    fill_gap(graphics, a, b, circle, c);
}

/* A circle inside the outer one that touches it, and touches `first`, which lies on the x axis. */
static struct circle touching(double curvature, struct circle first, double side)
{
    double distance = 1 / outer_curvature - 1 / curvature;
    double first_distance = creal(first.weighted_center) / first.curvature;
    double between = 1 / curvature + 1 / first.curvature;
    double cosine = (distance * distance + first_distance * first_distance - between * between) /
                    (2 * distance * first_distance);
    return (struct circle){curvature, curvature * distance * cexp(I * side * acos(cosine))};
}

bool draw_gasket(struct pwr_graphics *graphics)
{
    struct circle seeds[4] = {{-outer_curvature, 0}, {18, 18 / outer_curvature - 1}};
    seeds[2] = touching(23, seeds[1], 1);
    seeds[3] = touching(27, seeds[1], -1);

    pwr_graphics_begin_record(graphics);
    pwr_graphics_set_color(graphics, ink);
    pwr_graphics_set_font(graphics, 38, PWR_WEIGHT_BOLD);
    pwr_graphics_fill_text(graphics, middle.x, 76, PWR_ALIGN_CENTER, "An Apollonian gasket");
    pwr_graphics_set_color(graphics, 0x6B7280FF);
    pwr_graphics_set_font(graphics, 19, PWR_WEIGHT_REGULAR);
    pwr_graphics_fill_text(
        graphics, middle.x, 118, PWR_ALIGN_CENTER,
        "Each circle shows its curvature, which is always a whole number. Zoom in to read the "
        "smallest.");
    pwr_graphics_set_color(graphics, ink);
    pwr_graphics_fill_circle(graphics, middle.x, middle.y, (float)outer_radius + 6);
    for (int i = 0; i < 4; i++) {
        if (i > 0)
            draw_circle(graphics, seeds[i]);
        fill_gap(graphics, seeds[(i + 1) % 4], seeds[(i + 2) % 4], seeds[(i + 3) % 4], seeds[i]);
    }
    uint32_t record = pwr_graphics_end_record(graphics);
    struct pwr_graphics_frame scene = {&record, 1, scene_size.x, scene_size.y,
                                       .background = 0xFAF7F0FF};
    return pwr_graphics_commit(graphics, &scene);
}
