#include "client/skp/color/gradient.h"

#include "client/skp/color/color_space.h"

#define GRADIENT_HAS_POSITIONS (1U << 31)
#define GRADIENT_HAS_COLOR_SPACE (1U << 29)

enum hue_method {
    HUE_SHORTER,
    HUE_LONGER,
    HUE_INCREASING,
    HUE_DECREASING
};

struct ramp {
    struct pwr_skp_rgb_space source;
    enum pwr_skp_interpolation space;
    enum hue_method hue_method;
    bool premultiplied;
};

/* Two neighbouring stops, in the space of interpolation. */
struct span {
    const struct ramp *ramp;
    double positions[2], colors[2][3], alphas[2];
};

static void choose_hues(enum hue_method method, double *from, double *to)
{
    if (isnan(*from))
        *from = isnan(*to) ? 0 : *to;
    if (isnan(*to))
        *to = *from;
    double turn = fmod(*to - *from + 720, 360); /* going up */
    bool down = method == HUE_SHORTER      ? turn > 180
                : method == HUE_LONGER     ? turn > 0 && turn < 180
                : method == HUE_DECREASING ? turn > 0
                                           : false;
    *to = *from + (down ? turn - 360 : method == HUE_LONGER && turn == 0 ? 360 : turn);
}

static struct span make_span(const struct ramp *ramp, const struct pwr_gradient_stop *from,
                             const struct pwr_gradient_stop *to)
{
    struct span span = {.ramp = ramp};
    for (int end = 0; end < 2; end++) {
        const struct pwr_gradient_stop *stop = end ? to : from;
        span.positions[end] = stop->position;
        span.colors[end][0] = stop->color.red;
        span.colors[end][1] = stop->color.green;
        span.colors[end][2] = stop->color.blue;
        span.alphas[end] = stop->color.alpha;
        pwr_skp_color_to_interpolation(&ramp->source, ramp->space, span.colors[end]);
    }
    if (pwr_skp_interpolation_is_polar(ramp->space))
        choose_hues(ramp->hue_method, &span.colors[0][0], &span.colors[1][0]);
    return span;
}

static double mix(double from, double to, double t)
{
    return from + (to - from) * t;
}

static struct pwr_gradient_stop sample(const struct span *span, double t)
{
    double alpha = mix(span->alphas[0], span->alphas[1], t);
    /* To mix premultiplied colours is to weigh the ends by their alphas. A hue has no weight. */
    double weighed = span->ramp->premultiplied && alpha > 0 ? t * span->alphas[1] / alpha : t;
    double color[3];
    for (int i = 0; i < 3; i++) {
        bool is_hue = i == 0 && pwr_skp_interpolation_is_polar(span->ramp->space);
        color[i] = mix(span->colors[0][i], span->colors[1][i], is_hue ? t : weighed);
    }
    pwr_skp_color_to_srgb(span->ramp->space, color);
    return (struct pwr_gradient_stop){(float)mix(span->positions[0], span->positions[1], t),
                                      {pwr_clampf((float)color[0], 0, 1),
                                       pwr_clampf((float)color[1], 0, 1),
                                       pwr_clampf((float)color[2], 0, 1), (float)alpha}};
}

static bool is_halfway(struct pwr_color a, struct pwr_color middle, struct pwr_color b)
{
    float red = a.red * a.alpha + b.red * b.alpha - 2 * middle.red * middle.alpha;
    float green = a.green * a.alpha + b.green * b.alpha - 2 * middle.green * middle.alpha;
    float blue = a.blue * a.alpha + b.blue * b.alpha - 2 * middle.blue * middle.alpha;
    return pwr_maxf(fabsf(red), pwr_maxf(fabsf(green), fabsf(blue))) < 1.0F / 255;
}

/* Appends the stops that are needed between `from` and `to`. */
static void subdivide(const struct span *span, double from, double to, GArray *stops)
{
    /* A long piece may meet its chord in the middle by chance. */
    const double longest = 1.0 / 8;
    const double shortest = 1.0 / 256;
    double half = (from + to) / 2;
    struct pwr_gradient_stop middle = sample(span, half);
    if (to - from <= shortest ||
        (to - from <= longest &&
         is_halfway(sample(span, from).color, middle.color, sample(span, to).color)))
        return;
    subdivide(span, from, half, stops);
    g_array_append_val(stops, middle);
    subdivide(span, half, to, stops);
}

static void resample(const struct ramp *ramp, struct pwr_gradient *gradient)
{
    GArray *stops = g_array_new(false, false, sizeof(struct pwr_gradient_stop));
    uint32_t last = gradient->stop_count - 1;
    for (uint32_t i = 0; i == 0 || i < last; i++) {
        struct span span = make_span(ramp, &gradient->stops[i], &gradient->stops[MIN(i + 1, last)]);
        struct pwr_gradient_stop ends[2] = {sample(&span, 0), sample(&span, 1)};
        if (i == 0)
            g_array_append_val(stops, ends[0]);
        if (span.positions[0] < span.positions[1])
            subdivide(&span, 0, 1, stops);
        g_array_append_val(stops, ends[1]);
    }
    g_free(gradient->stops);
    gradient->premultiplied = true;
    gradient->stop_count = stops->len;
    gradient->stops = (struct pwr_gradient_stop *)(void *)g_array_free(stops, false);
}

static bool is_plain_srgb(const struct ramp *ramp, const struct pwr_gradient *gradient)
{
    for (uint32_t i = 0; i < gradient->stop_count; i++) {
        struct pwr_color color = gradient->stops[i].color;
        if (pwr_minf(color.red, pwr_minf(color.green, color.blue)) < 0 ||
            pwr_maxf(color.red, pwr_maxf(color.green, color.blue)) > 1)
            return false;
    }
    return (ramp->space == PWR_SKP_DESTINATION || ramp->space == PWR_SKP_SRGB) &&
           pwr_skp_rgb_space_equal(&ramp->source, &pwr_skp_srgb);
}

static void read_stops(struct pwr_skp_reader *reader, uint32_t flags, struct ramp *ramp,
                       struct pwr_gradient *gradient)
{
    uint32_t count = pwr_skp_read_count(reader, sizeof(struct pwr_color));
    gradient->stop_count = count;
    gradient->stops = g_new(struct pwr_gradient_stop, count);
    for (uint32_t i = 0; i < count; i++) {
        float rgba[4];
        pwr_skp_read_floats(reader, rgba, 4);
        gradient->stops[i] =
            (struct pwr_gradient_stop){(float)i / (float)MAX(count - 1, 1),
                                       {rgba[0], rgba[1], rgba[2], pwr_clampf(rgba[3], 0, 1)}};
    }
    if (flags & GRADIENT_HAS_COLOR_SPACE)
        ramp->source = pwr_skp_read_rgb_space(reader);
    if (!(flags & GRADIENT_HAS_POSITIONS))
        return;
    pwr_skp_expect(reader, pwr_skp_read_word(reader) == count, "a gradient lacks positions");
    float position = 0;
    for (uint32_t i = 0; i < count; i++) {
        position = pwr_clampf(pwr_skp_read_float(reader), position, 1);
        gradient->stops[i].position = position;
    }
}

void pwr_skp_read_gradient_colors(struct pwr_skp_reader *reader, struct pwr_shader *model)
{
    uint32_t flags = pwr_skp_read_word(reader);
    struct ramp ramp = {.source = pwr_skp_srgb,
                        .space = flags >> 4 & 0xF,
                        .hue_method = flags >> 1 & 3,
                        .premultiplied = flags & 1};
    model->tile_x = flags >> 8 & 3;
    model->gradient.premultiplied = ramp.premultiplied;
    read_stops(reader, flags, &ramp, &model->gradient);

    if (ramp.space == PWR_SKP_OKLAB_GAMUT_MAPPED || ramp.space == PWR_SKP_OKLCH_GAMUT_MAPPED ||
        ramp.space >= PWR_SKP_INTERPOLATION_COUNT)
        pwr_skp_refuse(reader->importer, "a gradient with gamut mapping");
    if (pwr_skp_expect(reader, model->gradient.stop_count > 0, "a gradient has no colours") &&
        !is_plain_srgb(&ramp, &model->gradient))
        resample(&ramp, &model->gradient);
}
