#include "raster/prepare/paint/gradient.h"

static_assert(TILE_CLAMP == PWR_TILE_CLAMP && TILE_REPEAT == PWR_TILE_REPEAT &&
                  TILE_MIRROR == PWR_TILE_MIRROR && TILE_DECAL == PWR_TILE_DECAL,
              "the kernel numbers tile modes as the paint does");

/* Below this a gradient has no extent, as in Skia. */
#define DEGENERATE (1.0 / (1 << 15))

/* A hard stop is a ramp this steep, which ends just before the stop. */
#define HARD_STOP_RATE 1e9F
#define HARD_STOP_LEAD 1e-6F

/* The gradient as the kernel knows it. */
struct layout {
    uint32_t kind;
    struct pwr_matrix matrix; /* from the shader's space */
    double shape[3];
};

/* Moves `origin` to zero, turns `axis` onto the x axis, and divides lengths by `unit`. */
static struct pwr_matrix align(struct pwr_point origin, pwr_vector axis, double unit)
{
    axis = axis[X] == 0 && axis[Y] == 0 ? (pwr_vector){1, 0} : pwr_vector_normalize(axis);
    axis = axis * (1 / unit);
    pwr_vector from = pwr_vector_of(origin);
    return (struct pwr_matrix){axis[X],
                               -axis[Y],
                               axis[Y],
                               axis[X],
                               -pwr_vector_dot(axis, from),
                               -pwr_vector_cross(axis, from)};
}

/* Returns false if the gradient is degenerate. */
static bool lay_out(const struct pwr_shader *shader, struct layout *layout)
{
    const struct pwr_gradient *gradient = &shader->gradient;
    pwr_vector axis = pwr_vector_of(gradient->end) - pwr_vector_of(gradient->start);
    double unit = pwr_vector_length(axis);
    if (shader->kind == PWR_SHADER_LINEAR) {
        layout->kind = GRADIENT_LINEAR;
    } else if (shader->kind == PWR_SHADER_RADIAL) {
        layout->kind = GRADIENT_RADIAL;
        unit = gradient->end_radius;
    } else if (shader->kind == PWR_SHADER_CONICAL) {
        double travel = unit;
        double growth = (double)gradient->end_radius - gradient->start_radius;
        /* Two equal circles that clamp are a hard stop at their radius. */
        if (MAX(travel, fabs(growth)) < DEGENERATE && shader->tile_x == PWR_TILE_CLAMP)
            growth = gradient->start_radius / 4096.0;
        unit = MAX(travel, fabs(growth));
        *layout =
            (struct layout){GRADIENT_CONICAL,
                            .shape = {travel / unit, gradient->start_radius / unit, growth / unit}};
    } else {
        double sweep = (double)gradient->end_angle - gradient->start_angle;
        if (fabs(sweep) < DEGENERATE && shader->tile_x != PWR_TILE_CLAMP)
            return false;
        sweep = fabs(sweep) < DEGENERATE ? DEGENERATE : sweep;
        *layout =
            (struct layout){GRADIENT_SWEEP, .shape = {360 / sweep, -gradient->start_angle / sweep}};
        axis = (pwr_vector){1, 0};
        unit = 1;
    }
    layout->matrix = align(gradient->start, axis, unit);
    return unit >= DEGENERATE;
}

static struct pwr_color add_share(struct pwr_color sum, struct pwr_color color, float share)
{
    return (struct pwr_color){sum.red + color.red * share, sum.green + color.green * share,
                              sum.blue + color.blue * share, sum.alpha + color.alpha * share};
}

/* What an infinitely narrow gradient looks like. */
static struct pwr_color degenerate_color(const struct pwr_shader *shader)
{
    const struct pwr_gradient_stop *stops = shader->gradient.stops;
    uint32_t last = shader->gradient.stop_count - 1;
    if (shader->tile_x == PWR_TILE_CLAMP)
        return stops[last].color;
    struct pwr_color mean = {0};
    for (uint32_t i = 0; i <= last && shader->tile_x != PWR_TILE_DECAL; i++) {
        float from = i > 0 ? (stops[i - 1].position + stops[i].position) / 2 : 0;
        float to = i < last ? (stops[i].position + stops[i + 1].position) / 2 : 1;
        mean = add_share(mean, stops[i].color, to - from);
    }
    return mean;
}

/* In 0..255. */
static struct pwr_color stop_color(const struct pwr_gradient *gradient, uint32_t index,
                                   bool straight)
{
    struct pwr_color color = gradient->stops[index].color;
    return add_share((struct pwr_color){0}, straight ? color : pwr_color_premultiply(color), 255);
}

/* Returns how many it wrote: none for stretches of one colour. */
static uint32_t write_stops(struct pwr_canvas *canvas, const struct pwr_gradient *gradient,
                            bool straight)
{
    uint32_t count = 0;
    for (uint32_t i = 1; i < gradient->stop_count; i++) {
        struct pwr_color change =
            add_share(stop_color(gradient, i, straight), stop_color(gradient, i - 1, straight), -1);
        if (change.red == 0 && change.green == 0 && change.blue == 0 && change.alpha == 0)
            continue;
        float start = gradient->stops[i - 1].position;
        float width = gradient->stops[i].position - start;
        bool hard = width < HARD_STOP_LEAD;
        union pwr_word *stop = pwr_array_extend(&canvas->code, STOP_WORDS);
        stop[STOP_START].real = hard ? start - HARD_STOP_LEAD : start;
        stop[STOP_RATE].real = hard ? HARD_STOP_RATE : 1 / width;
        memcpy(stop + STOP_CHANGE, &change, sizeof change);
        count++;
    }
    return count;
}

static uint32_t dither_phase(double origin)
{
    return (uint32_t)(origin - 8 * floor(origin / 8)) & 7;
}

struct pwr_shading pwr_shading_gradient(struct pwr_canvas *canvas, const struct pwr_shader *shader,
                                        const struct pwr_matrix *to_shader, bool dither)
{
    struct layout layout = {0};
    if (!lay_out(shader, &layout))
        return pwr_shading_flat(pwr_color_premultiply(degenerate_color(shader)));
    struct pwr_matrix matrix = pwr_matrix_multiply(&layout.matrix, to_shader);
    bool periodic = shader->tile_x == PWR_TILE_REPEAT || shader->tile_x == PWR_TILE_MIRROR;
    if (layout.kind == GRADIENT_LINEAR && periodic)
        matrix.e = fmod(matrix.e, 2);

    const struct pwr_gradient *gradient = &shader->gradient;
    struct pwr_command command = pwr_command_make(OP_SOURCE_GRADIENT, 0, 0);
    union pwr_word *words = pwr_canvas_payload(canvas, GRADIENT_STOPS, &command.a);
    pwr_matrix_write(words + GRADIENT_MATRIX, &matrix);
    words[GRADIENT_KIND].bits = layout.kind;
    words[GRADIENT_TILE].bits = shader->tile_x;
    words[GRADIENT_DITHER_PHASE].bits =
        dither_phase(canvas->params.origin[X]) | dither_phase(canvas->params.origin[Y]) << 16;
    for (int i = 0; i < 3; i++)
        words[GRADIENT_SHAPE + i].real = (float)layout.shape[i];

    /* Under one alpha, it makes no difference when the colours are premultiplied. */
    bool even = pwr_gradient_has_one_alpha(gradient);
    bool straight = !gradient->premultiplied && !even;
    bool opaque = even && gradient->stops[0].color.alpha == 1;
    struct pwr_color first_color = stop_color(gradient, 0, straight);
    memcpy(words + GRADIENT_FIRST_COLOR, &first_color, sizeof first_color);
    command.b = write_stops(canvas, gradient, straight);
    command.flags =
        (dither ? FLAG_DITHER : 0) | (straight ? FLAG_STRAIGHT : 0) | (opaque ? FLAG_OPAQUE : 0);
    struct pwr_shading source = pwr_shading_single(command);
    source.opaque = opaque && shader->tile_x != PWR_TILE_DECAL && layout.kind != GRADIENT_CONICAL;
    return source;
}
