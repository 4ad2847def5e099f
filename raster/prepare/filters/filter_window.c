#include "raster/prepare/filters/filter_window.h"

/* In pixels. A wider blur runs on coarser pixels, so that its cost does not grow. */
#define MAX_SIGMA 4.0
#define MAX_TAPS 13 /* on each side */

/* In pixels. What is yet to be blurred by more than this is worked out on coarser pixels. */
#define MAX_LATER_SIGMA (2 * MAX_SIGMA)

/* Below this, a Gaussian that is sampled once a pixel has less variance than it should. */
#define MIN_SAMPLED_VARIANCE 0.3

/* In pixels. What reaches further runs on coarser pixels. */
#define MAX_REACH 256

static pwr_vector reductions_for(struct pwr_box box, pwr_vector reach, double limit)
{
    return (pwr_vector){MAX(pwr_reduction_for(reach[X], limit),
                            pwr_reduction_for(box.right, PWR_MAX_FILTER_REGION)),
                        MAX(pwr_reduction_for(reach[Y], limit),
                            pwr_reduction_for(box.bottom, PWR_MAX_FILTER_REGION))};
}

static pwr_vector in_pixels(const struct pwr_filter_view *view, struct pwr_point lengths)
{
    return (pwr_vector){lengths.x * view->from_filter.a, lengths.y * view->from_filter.d};
}

/* A pass that reads a window of `input`. */
struct window_pass {
    struct pwr_canvas *canvas;
    struct pwr_command command;
    union pwr_word *words;
};

/* The result is smaller than `input` by `margin` on each side. Takes the input's reference. */
static struct window_pass begin_window(const struct pwr_filter_view *view, struct pwr_bitmap input,
                                       struct pwr_irect margin, uint8_t op, uint32_t word_count)
{
    struct pwr_box box = {0, 0, input.width - margin.left - margin.right,
                          input.height - margin.top - margin.bottom};
    struct window_pass pass = {pwr_filter_view_canvas(view, box),
                               .command = pwr_command_make(op, 0, 0)};
    pass.canvas->needs_full_kernel = true;
    pass.words = pwr_window_write(pass.canvas, &input, -margin.left, -margin.top, word_count,
                                  &pass.command.a);
    pwr_release(input.buffer);
    return pass;
}

static struct pwr_bitmap end_window(const struct window_pass *pass)
{
    struct pwr_shading source = pwr_shading_single(pass->command);
    pwr_canvas_paint(pass->canvas, &source, pwr_canvas_bounds(pass->canvas), NULL);
    return pwr_canvas_finish(pass->canvas);
}

static struct pwr_irect margin_along(bool down, int32_t reach)
{
    return down ? (struct pwr_irect){0, reach, 0, reach} : (struct pwr_irect){reach, 0, reach, 0};
}

/* Blurring or dilating a solid colour changes nothing but its size. */
static struct pwr_bitmap trimmed(struct pwr_bitmap solid, struct pwr_irect margin)
{
    solid.width -= margin.left + margin.right;
    solid.height -= margin.top + margin.bottom;
    return solid;
}

static int32_t blur_reach(double sigma)
{
    return sigma < 0.25 ? 0 : (int32_t)ceil(2.9 * sigma);
}

/* Rounds the running sum from the outside in, so that a blurred edge is off by half a level. */
static void write_blur_weights(union pwr_word *weights, int32_t reach, double sigma)
{
    double curve[MAX_TAPS + 1];
    double total = -1;
    for (int32_t i = 0; i <= reach; i++) {
        curve[i] = exp(-i * i / (2 * sigma * sigma));
        total += 2 * curve[i];
    }
    double tail = 0;
    int32_t given = 0;
    for (int32_t i = reach; i > 0; i--) {
        tail += curve[i] / total;
        weights[i].integer = pwr_round(tail * FRACTION_ONE) - given;
        given += weights[i].integer;
    }
    weights[0].integer = FRACTION_ONE - 2 * given;
}

static struct pwr_bitmap blur_along(const struct pwr_filter_view *view, struct pwr_bitmap input,
                                    bool down, double sigma)
{
    int32_t reach = blur_reach(sigma);
    if (reach == 0 || !input.buffer)
        return trimmed(input, margin_along(down, reach));
    struct window_pass pass = begin_window(view, input, margin_along(down, reach), OP_SOURCE_BLUR,
                                           TAPS_WEIGHTS + 1 + (uint32_t)reach);
    pass.command.b = (uint32_t)reach;
    pass.words[TAPS_STEP].integer = down ? input.stride : 1;
    write_blur_weights(pass.words + TAPS_WEIGHTS, reach, sigma);
    return end_window(&pass);
}

/* Drawn at twice the resolution and averaged, so that snapped glyphs and texels stay in place. */
static struct pwr_bitmap render_supersampled(const struct pwr_filter_view *view,
                                             const struct pwr_image_filter *node,
                                             struct pwr_box box, pwr_vector factors)
{
    pwr_vector steps = {factors[X] > 1 ? 0.5 : 1, factors[Y] > 1 ? 0.5 : 1};
    struct pwr_filter_view moved = pwr_filter_view_moved(view, box.left, box.top);
    struct pwr_sampler sampler = {.sampling.filter = PWR_TEXEL_LINEAR};
    struct pwr_filter_view fine = pwr_filter_view_coarsened(&moved, steps, &sampler.to_texels);
    box = pwr_box_at_origin(box);
    struct pwr_bitmap bitmap = pwr_filter_render(&fine, node, pwr_box_map(&sampler.to_texels, box));
    return pwr_filter_resample(&moved, box, bitmap, sampler);
}

/* Averaging down and interpolating up are blurs too, of about a quarter of a pixel's variance. */
static double reduced_sigma(double sigma, double factor)
{
    sigma /= factor;
    return factor > 1 ? sqrt(MAX(sigma * sigma - 0.25, 0)) : sigma;
}

/* `sigma` is in pixels. */
static struct pwr_bitmap blur(const struct pwr_filter_view *view,
                              const struct pwr_image_filter *input, struct pwr_box box,
                              pwr_vector sigma)
{
    pwr_vector factors = reductions_for(box, sigma, MAX_SIGMA);
    bool reduced = factors[X] * factors[Y] > 1;
    sigma = (pwr_vector){MIN(reduced_sigma(sigma[X], factors[X]), MAX_SIGMA),
                         MIN(reduced_sigma(sigma[Y], factors[Y]), MAX_SIGMA)};

    struct pwr_matrix to_coarse;
    struct pwr_filter_view coarse = pwr_filter_view_coarsened(view, factors, &to_coarse);
    struct pwr_box small = pwr_box_whole_pixels(pwr_box_map(&to_coarse, box), reduced);
    struct pwr_box padded = pwr_box_outset(small, blur_reach(sigma[X]), blur_reach(sigma[Y]));
    struct pwr_bitmap bitmap = reduced ? render_supersampled(&coarse, input, padded, factors)
                                       : pwr_filter_render(view, input, padded);
    bitmap = blur_along(view, blur_along(view, bitmap, false, sigma[X]), true, sigma[Y]);
    if (!reduced)
        return bitmap;
    struct pwr_sampler sampler = {pwr_matrix_shifted(to_coarse, -small.left, -small.top),
                                  .sampling.filter = PWR_TEXEL_LINEAR};
    return pwr_filter_resample(view, box, bitmap, sampler);
}

/* The sigma whose three middle taps have the variance that `sigma` stands for. */
static double sampled_sigma(double sigma)
{
    double variance = sigma * sigma;
    if (variance == 0 || variance >= MIN_SAMPLED_VARIANCE)
        return sigma;
    return sqrt(0.5 / log(2 * (1 - variance) / variance));
}

/* Blurs in a row are one blur, with the sum of their variances. Moves `*node` to its input. */
static pwr_vector merge_blurs(const struct pwr_image_filter **node)
{
    pwr_vector variance = {0, 0};
    for (; *node && (*node)->kind == PWR_FILTER_BLUR; *node = (*node)->inputs[0])
        variance += pwr_vector_of((*node)->sigma) * pwr_vector_of((*node)->sigma);
    return variance;
}

static pwr_vector sigma_in_pixels(const struct pwr_filter_view *view, pwr_vector variance)
{
    return (pwr_vector){sqrt(variance[X]) * view->from_filter.a,
                        sqrt(variance[Y]) * view->from_filter.d};
}

/*
 * Each blur of a chain widens the region that those before it must cover. Coarser pixels make up
 * for that, and what they lose, the later blurs would have removed.
 */
struct pwr_bitmap pwr_filter_blur(const struct pwr_filter_view *view,
                                  const struct pwr_image_filter *node, struct pwr_box box)
{
    pwr_vector later = sigma_in_pixels(view, view->later_variance);
    pwr_vector coarser = {pwr_reduction_for(later[X], MAX_LATER_SIGMA),
                          pwr_reduction_for(later[Y], MAX_LATER_SIGMA)};
    if (coarser[X] * coarser[Y] > 1)
        return pwr_filter_render_coarsely(view, node, box, coarser);

    struct pwr_filter_view before = *view;
    pwr_vector variance = merge_blurs(&node);
    before.later_variance += variance;
    pwr_vector sigma = sigma_in_pixels(view, variance);
    if (view->reduction > 1 && later[X] + later[Y] > 0)
        sigma = (pwr_vector){sampled_sigma(sigma[X]), sampled_sigma(sigma[Y])};
    return blur(&before, node, box, sigma);
}

/* Three taps a pass: each pass triples the window, so a wide one takes only a few. */
static struct pwr_bitmap dilate_along(const struct pwr_filter_view *view, struct pwr_bitmap bitmap,
                                      bool down, int32_t radius, bool erode)
{
    if (!bitmap.buffer)
        return trimmed(bitmap, margin_along(down, radius));
    for (int32_t done = 0; done < radius;) {
        int32_t step = MIN(2 * done + 1, radius - done);
        struct window_pass pass =
            begin_window(view, bitmap, margin_along(down, step), OP_SOURCE_DILATE, TAPS_WEIGHTS);
        pass.command.flags = erode ? FLAG_INVERSE : 0;
        pass.words[TAPS_STEP].integer = down ? step * bitmap.stride : step;
        bitmap = end_window(&pass);
        done += step;
    }
    return bitmap;
}

struct morphology_step {
    bool erode;
    double x, y; /* the radius in pixels */
};

/*
 * Two dilations are one, by the sum of their radii. An erosion between two that are at least as
 * wide only takes its radius from that sum. The same holds with the two kinds exchanged.
 */
static void append_step(GArray *steps, struct morphology_step step)
{
    while (steps->len > 0) {
        const struct morphology_step *last =
            &g_array_index(steps, struct morphology_step, steps->len - 1);
        if (last->erode == step.erode) {
            step.x += last->x;
            step.y += last->y;
            g_array_set_size(steps, steps->len - 1);
        } else if (steps->len > 1 && last->x <= MIN(step.x, last[-1].x) &&
                   last->y <= MIN(step.y, last[-1].y)) {
            step.x -= last->x;
            step.y -= last->y;
            g_array_set_size(steps, steps->len - 1);
        } else {
            break;
        }
    }
    g_array_append_val(steps, step);
}

/* The fewest steps that equal a chain of these nodes, last first. Moves `*node` to its input. */
static GArray *merge_morphology(const struct pwr_filter_view *view,
                                const struct pwr_image_filter **node)
{
    GArray *steps = g_array_new(false, false, sizeof(struct morphology_step));
    for (; *node && ((*node)->kind == PWR_FILTER_DILATE || (*node)->kind == PWR_FILTER_ERODE);
         *node = (*node)->inputs[0]) {
        pwr_vector radius = in_pixels(view, (*node)->radius);
        /* On coarse pixels, only the sums are rounded, or many small radii would come to none. */
        if (view->reduction <= 1)
            radius = (pwr_vector){round(radius[X]), round(radius[Y])};
        append_step(steps, (struct morphology_step){(*node)->kind == PWR_FILTER_ERODE, radius[X],
                                                    radius[Y]});
    }
    return steps;
}

struct pwr_bitmap pwr_filter_morphology(const struct pwr_filter_view *view,
                                        const struct pwr_image_filter *node, struct pwr_box box)
{
    const struct pwr_image_filter *input = node;
    g_autoptr(GArray) merged = merge_morphology(view, &input);
    const struct morphology_step *steps = &g_array_index(merged, struct morphology_step, 0);
    pwr_vector reach = {0, 0};
    for (guint i = 0; i < merged->len; i++)
        reach += (pwr_vector){round(steps[i].x), round(steps[i].y)};
    pwr_vector factors = reductions_for(box, reach, MAX_REACH);
    if (factors[X] * factors[Y] > 1)
        return pwr_filter_render_coarsely(view, node, box, factors);

    struct pwr_bitmap bitmap =
        pwr_filter_render(view, input, pwr_box_outset(box, reach[X], reach[Y]));
    for (guint i = merged->len; i-- > 0;) {
        bitmap = dilate_along(view, bitmap, false, (int32_t)round(steps[i].x), steps[i].erode);
        bitmap = dilate_along(view, bitmap, true, (int32_t)round(steps[i].y), steps[i].erode);
    }
    return bitmap;
}

static struct pwr_bitmap render_pixels(const struct pwr_filter_view *view,
                                       const struct pwr_image_filter *node, struct pwr_box box)
{
    struct pwr_bitmap bitmap = pwr_filter_render(view, node, box);
    if (bitmap.buffer)
        return bitmap;
    struct pwr_canvas *canvas = pwr_filter_view_canvas(view, box);
    struct pwr_shading source = pwr_shading_bitmap(canvas, &bitmap, 0, 0);
    pwr_canvas_paint(canvas, &source, canvas->area, NULL);
    return pwr_canvas_finish_pixels(canvas);
}

struct pwr_bitmap pwr_filter_convolution(const struct pwr_filter_view *view,
                                         const struct pwr_image_filter *node, struct pwr_box box)
{
    pwr_vector factors = reductions_for(box, (pwr_vector){0, 0}, 1);
    if (factors[X] * factors[Y] > 1)
        return pwr_filter_render_coarsely(view, node, box, factors);
    const struct pwr_convolution *kernel = &node->convolution;
    struct pwr_irect margin = {kernel->center_x, kernel->center_y,
                               kernel->width - 1 - kernel->center_x,
                               kernel->height - 1 - kernel->center_y};
    struct pwr_bitmap input =
        render_pixels(view, node->inputs[0],
                      (struct pwr_box){-margin.left, -margin.top, box.right + margin.right,
                                       box.bottom + margin.bottom});

    uint32_t taps = (uint32_t)(kernel->width * kernel->height);
    struct window_pass pass =
        begin_window(view, input, margin, OP_SOURCE_CONVOLVE, CONVOLVE_WEIGHTS + taps);
    pass.command.b = (uint32_t)(kernel->width | kernel->height << 16);
    pass.command.flags = kernel->convolve_alpha ? 0 : FLAG_STRAIGHT;
    pass.words[CONVOLVE_CENTER].integer = kernel->center_y * input.stride + kernel->center_x;
    pass.words[CONVOLVE_BIAS].real = kernel->bias;
    for (uint32_t i = 0; i < taps; i++)
        pass.words[CONVOLVE_WEIGHTS + i].real = kernel->weights[i] * kernel->gain;
    return end_window(&pass);
}

struct pwr_bitmap pwr_filter_displacement(const struct pwr_filter_view *view,
                                          const struct pwr_image_filter *node, struct pwr_box box)
{
    float amount = node->displacement.scale;
    pwr_vector scale = in_pixels(view, (struct pwr_point){amount, amount});
    pwr_vector reach = {fabs(scale[X]) / 2, fabs(scale[Y]) / 2};
    pwr_vector factors = reductions_for(box, reach, MAX_REACH);
    if (factors[X] * factors[Y] > 1)
        return pwr_filter_render_coarsely(view, node, box, factors);
    int32_t x = pwr_ceil(reach[X]) + 1;
    int32_t y = pwr_ceil(reach[Y]) + 1;
    struct pwr_bitmap map = pwr_filter_render(view, node->inputs[0], box);
    struct pwr_bitmap input = render_pixels(view, node->inputs[1], pwr_box_outset(box, x, y));

    struct window_pass pass = begin_window(view, input, (struct pwr_irect){x, y, x, y},
                                           OP_SOURCE_DISPLACE, DISPLACE_WORDS);
    pass.words[DISPLACE_CHANNELS].integer =
        node->displacement.x_channel | node->displacement.y_channel << 8;
    pass.words[DISPLACE_SCALE_X].real = (float)scale[X];
    pass.words[DISPLACE_SCALE_Y].real = (float)scale[Y];
    struct pwr_shading source = pwr_shading_bitmap(pass.canvas, &map, 0, 0);
    pwr_shading_append(&source, pass.command);
    pwr_canvas_paint(pass.canvas, &source, pwr_canvas_bounds(pass.canvas), NULL);
    pwr_release(map.buffer);
    return pwr_canvas_finish(pass.canvas);
}

static void write_vector(union pwr_word *words, double x, double y, double z)
{
    const double values[] = {x, y, z};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        words[i].real = (float)pwr_clamp(values[i], -PWR_FAR, PWR_FAR);
}

/* Heights scale as the mean of the two axes, as in Skia. */
static void write_light(union pwr_word *words, const struct pwr_light *light,
                        const struct pwr_matrix *m)
{
    double rise = (m->a + m->d) / 2;
    write_vector(words + LIGHT_POSITION, light->position[0] * m->a + m->e,
                 light->position[1] * m->d + m->f, light->position[2] * rise);
    double x = light->direction[0] * m->a;
    double y = light->direction[1] * m->d;
    double z = light->direction[2] * rise;
    double length = MAX(hypot(hypot(x, y), z), DBL_MIN);
    write_vector(words + LIGHT_DIRECTION, x / length, y / length, z / length);
    write_vector(words + LIGHT_COLOR, light->color[0], light->color[1], light->color[2]);
    words[LIGHT_DEPTH].real = (float)pwr_clamp(light->depth * rise, -PWR_FAR, PWR_FAR);
    words[LIGHT_CONE].real = light->cone_cosine;
    words[LIGHT_FOCUS].integer = pwr_round(light->focus * FRACTION_ONE);
    words[LIGHT_SHININESS].integer = pwr_round(light->shininess * FRACTION_ONE);
}

static_assert(LIGHT_DISTANT == PWR_LIGHT_DISTANT && LIGHT_SPOT == PWR_LIGHT_SPOT, "kinds of light");

struct pwr_bitmap pwr_filter_lighting(const struct pwr_filter_view *view,
                                      const struct pwr_image_filter *node, struct pwr_box box)
{
    pwr_vector factors = reductions_for(box, (pwr_vector){0, 0}, 1);
    if (factors[X] * factors[Y] > 1)
        return pwr_filter_render_coarsely(view, node, box, factors);
    /* The slopes of the input count, however much the result is blurred. */
    struct pwr_filter_view before = *view;
    before.later_variance = (pwr_vector){0, 0};
    struct pwr_bitmap input = render_pixels(&before, node->inputs[0], pwr_box_outset(box, 1, 1));
    struct window_pass pass =
        begin_window(view, input, (struct pwr_irect){1, 1, 1, 1}, OP_SOURCE_LIGHTING, LIGHT_WORDS);
    pass.command.b = node->light.kind;
    pass.command.flags = node->light.specular ? FLAG_SPECULAR : 0;
    write_light(pass.words, &node->light, &view->from_filter);
    return end_window(&pass);
}
