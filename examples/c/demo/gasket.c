/* An Apollonian gasket in which every circle is labelled with its curvature, a whole number. */
#include <complex.h>
#include <math.h>

#include "examples/c/demo/color_ramp.h"
#include "examples/c/demo/label.h"
#include "examples/c/demo/scenes.h"

static const struct point scene_size = {1400, 1500};
static const struct point middle = {700, 810};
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

static void draw_circle(paintwire_canvas *canvas, struct circle circle)
{
    static const uint32_t ramp[] = {0xFDE68AFF, 0xFDBA74FF, 0xFB7185FF, 0xC084FCFF,
                                    0x60A5FAFF, 0x5EEAD4FF, 0xBEF264FF, 0xFDE68AFF};
    double radius = radius_of(circle);
    double complex center = circle.weighted_center * radius;
    double depth = log(outer_radius / 2 / radius) / log(outer_radius / smallest_radius);

    /* Matrices are doubles, so a circle drawn about its own centre is exact at any zoom. */
    paintwire_set_transform(canvas,
                            &(paintwire_matrix){radius, 0, 0, radius, middle.x + creal(center),
                                                middle.y + cimag(center)});
    paintwire_set_fill_color(canvas, color_ramp(ramp, COUNT(ramp), depth));
    paintwire_fill_circle(canvas, 0, 0, 0.985);
    double digits = floor(log10(circle.curvature)) + 1;
    double size = 2.8 / (digits + 1.4);
    paintwire_set_fill_color(canvas, ink);
    set_font(canvas, size, BOLD);
    draw_label(canvas, 0, 0.35 * size, PAINTWIRE_ALIGN_CENTER, "%.0f", circle.curvature);
}

/* Fills the gap between three touching circles, on the side away from a fourth that touches all. */
static void fill_gap(paintwire_canvas *canvas, struct circle a, struct circle b, struct circle c,
                     struct circle opposite)
{
    struct circle circle = {
        2 * (a.curvature + b.curvature + c.curvature) - opposite.curvature,
        2 * (a.weighted_center + b.weighted_center + c.weighted_center) - opposite.weighted_center,
    };
    if (radius_of(circle) < smallest_radius)
        return;
    draw_circle(canvas, circle);
    fill_gap(canvas, circle, b, c, a);
    fill_gap(canvas, a, circle, c, b);
    fill_gap(canvas, a, b, circle, c);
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

paintwire_status draw_gasket(paintwire_session *session)
{
    struct circle seeds[4] = {{-outer_curvature, 0}, {18, 18 / outer_curvature - 1}};
    seeds[2] = touching(23, seeds[1], 1);
    seeds[3] = touching(27, seeds[1], -1);

    paintwire_set_background(session, 0xFAF7F0FF);
    paintwire_canvas *canvas = paintwire_canvas_create(session, scene_size.x, scene_size.y);
    paintwire_set_fill_color(canvas, ink);
    set_font(canvas, 38, BOLD);
    draw_label(canvas, middle.x, 76, PAINTWIRE_ALIGN_CENTER, "An Apollonian gasket");
    paintwire_set_fill_color(canvas, 0x6B7280FF);
    set_font(canvas, 19, REGULAR);
    draw_label(
        canvas, middle.x, 118, PAINTWIRE_ALIGN_CENTER,
        "Each circle shows its curvature, which is always a whole number. Zoom in to read the "
        "smallest.");
    paintwire_set_fill_color(canvas, ink);
    paintwire_fill_circle(canvas, middle.x, middle.y, outer_radius + 6);
    for (int i = 0; i < 4; i++) {
        if (i > 0)
            draw_circle(canvas, seeds[i]);
        fill_gap(canvas, seeds[(i + 1) % 4], seeds[(i + 2) % 4], seeds[(i + 3) % 4], seeds[i]);
    }
    return paintwire_commit(session);
}
