#include "tests/support/codec/random_parts.h"

#include "tests/support/test.h"

#define GLYPH_COUNT 6

bool random_allows(const struct random_source *source, enum random_feature feature)
{
    return !(source->without & feature);
}

uint32_t random_below(struct random_source *source, uint32_t end)
{
    return g_rand_int(source->numbers) % end;
}

bool random_one_in(struct random_source *source, int count)
{
    return random_below(source, count) == 0;
}

float random_between(struct random_source *source, float low, float high)
{
    return (float)g_rand_double_range(source->numbers, low, high);
}

static bool hard_one_in(struct random_source *source, int count)
{
    return random_one_in(source, count) && random_allows(source, RANDOM_HARD_EDGES);
}

void *random_keep(struct random_source *source, void *object)
{
    assert_non_null(object);
    g_ptr_array_add(source->objects, object);
    return object;
}

struct pwr_memory *random_memory(struct random_source *source, size_t size)
{
    void *zeros = g_malloc0(size);
    struct pwr_memory *memory = pwr_memory_create(zeros, size);
    g_free(zeros);
    return random_keep(source, memory);
}

static struct pwr_point point_in(struct random_source *source, struct pwr_rect rect)
{
    float x = random_between(source, rect.left, rect.right);
    return (struct pwr_point){x, random_between(source, rect.top, rect.bottom)};
}

static struct pwr_point point_between(struct random_source *source, float low, float high)
{
    return point_in(source, (struct pwr_rect){low, low, high, high});
}

struct pwr_point random_point(struct random_source *source)
{
    struct pwr_point point = point_between(source, 0, source->extent);
    return random_one_in(source, 3) ? (struct pwr_point){roundf(point.x), roundf(point.y)} : point;
}

struct pwr_rect random_rect(struct random_source *source)
{
    struct pwr_point center = random_point(source);
    struct pwr_point half = point_between(source, 1, source->extent / 3);
    if (random_one_in(source, 3))
        half = (struct pwr_point){roundf(half.x), roundf(half.y)};
    return (struct pwr_rect){center.x - half.x, center.y - half.y, center.x + half.x,
                             center.y + half.y};
}

struct pwr_rrect random_rrect(struct random_source *source, struct pwr_rect rect)
{
    struct pwr_point radii[4];
    bool alike = random_one_in(source, 2);
    for (int i = 0; i < 4; i++) {
        radii[i] = alike && i > 0 ? radii[0] : point_between(source, -4, 40);
        if (alike)
            radii[i].y = radii[i].x;
    }
    return pwr_rrect_make(rect, radii);
}

struct pwr_matrix random_matrix(struct random_source *source)
{
    struct pwr_point scale = point_between(source, 0.6F, 1.6F);
    struct pwr_point skew = point_between(source, -0.5F, 0.5F);
    struct pwr_matrix matrix = {scale.x, 0, 0, scale.y, 0, 0};
    if (random_one_in(source, 3))
        matrix = (struct pwr_matrix){scale.x, skew.x, -skew.x, scale.x, 0, 0};
    else if (random_one_in(source, 2))
        matrix = (struct pwr_matrix){-scale.x, skew.x, skew.y, scale.y, 0, 0};

    /* The middle stays near where it was, so that most of a scene can be seen. */
    double middle = source->extent / 2;
    matrix.e = middle * (1 - matrix.a - matrix.c) + random_between(source, -20, 20);
    matrix.f = middle * (1 - matrix.b - matrix.d) + random_between(source, -20, 20);
    return matrix;
}

struct pwr_sampling random_sampling(struct random_source *source)
{
    if (random_one_in(source, 4))
        return (struct pwr_sampling){PWR_TEXEL_CUBIC, PWR_MIPMAP_NONE, 1.0F / 3, 1.0F / 3};
    struct pwr_sampling sampling = {.mipmap = random_below(source, PWR_MIPMAP_COVERING + 1)};
    sampling.filter = hard_one_in(source, 3) ? PWR_TEXEL_NEAREST : PWR_TEXEL_LINEAR;
    return sampling;
}

enum pwr_blend_mode random_blend_mode(struct random_source *source)
{
    enum pwr_blend_mode mode = random_below(source, PWR_BLEND_MODE_COUNT);
    bool steep = mode == PWR_BLEND_COLOR_DODGE || mode == PWR_BLEND_COLOR_BURN ||
                 mode == PWR_BLEND_HUE || mode == PWR_BLEND_SATURATION;
    return steep && !random_allows(source, RANDOM_HARD_EDGES) ? PWR_BLEND_MULTIPLY : mode;
}

struct pwr_color random_color(struct random_source *source)
{
    float channels[4];
    bool bytes = !random_one_in(source, 4);
    for (int i = 0; i < 4; i++)
        channels[i] = bytes ? (float)random_below(source, 256) / 255 : random_between(source, 0, 1);
    return (struct pwr_color){channels[0], channels[1], channels[2],
                              random_one_in(source, 2) ? 1 : channels[3]};
}

struct pwr_record_link random_record(struct random_source *source)
{
    const struct pwr_record *record =
        source->records->pdata[random_below(source, source->records->len)];
    return (struct pwr_record_link){(uint32_t)record->object.serial, record};
}

const struct pwr_path *random_path(struct random_source *source, struct pwr_rect within,
                                   enum pwr_fill_rule rule)
{
    struct pwr_path_builder builder = {0};
    pwr_path_move(&builder, point_in(source, within));
    for (uint32_t left = 2 + random_below(source, 7); left > 0; left--) {
        struct pwr_point points[3];
        for (int i = 0; i < 3; i++)
            points[i] = point_in(source, within);
        uint32_t verb = random_below(source, PWR_VERB_CLOSE + 3);
        if (verb == PWR_VERB_MOVE)
            pwr_path_move(&builder, points[0]);
        else if (verb == PWR_VERB_QUAD)
            pwr_path_quad(&builder, points[0], points[1]);
        else if (verb == PWR_VERB_CONIC)
            pwr_path_conic(&builder, points[0], points[1], random_between(source, 0.2F, 3));
        else if (verb == PWR_VERB_CUBIC)
            pwr_path_cubic(&builder, points[0], points[1], points[2]);
        else if (verb == PWR_VERB_CLOSE)
            pwr_path_close(&builder);
        else
            pwr_path_line(&builder, points[0]);
    }
    return random_keep(source, pwr_path_builder_finish(&builder, rule));
}

const struct pwr_image *random_image(struct random_source *source)
{
    struct pwr_image_params params = {.max_pixels = UINT32_MAX};
    params.format = PWR_IMAGE_RGBA_PREMULTIPLIED + random_below(source, 3);
    params.width = 1 + (int32_t)random_below(source, 24);
    params.height = 1 + (int32_t)random_below(source, 24);
    size_t size = (size_t)params.width * params.height * (params.format == PWR_IMAGE_ALPHA ? 1 : 4);
    uint8_t *bytes = g_malloc(size);
    bool premultiplied = params.format == PWR_IMAGE_RGBA_PREMULTIPLIED;
    for (size_t i = 0; i < size; i++)
        bytes[i] = premultiplied && i % 4 == 3 ? 255 : random_below(source, 256);
    g_autoptr(GBytes) data = g_bytes_new_take(bytes, size);
    params.data = data;

    struct pwr_error error = {0};
    struct pwr_image *image = random_keep(source, pwr_image_create(&params, NULL, &error));
    assert_true(pwr_image_decode(image, &error));
    return image;
}

static enum pwr_tile_mode random_tile_mode(struct random_source *source)
{
    if (hard_one_in(source, 2))
        return random_one_in(source, 2) ? PWR_TILE_REPEAT : PWR_TILE_DECAL;
    return random_one_in(source, 2) ? PWR_TILE_CLAMP : PWR_TILE_MIRROR;
}

static void fill_gradient(struct random_source *source, struct pwr_shader *model)
{
    struct pwr_gradient *gradient = &model->gradient;
    gradient->start = random_point(source);
    gradient->end = random_point(source);
    gradient->start_radius = random_between(source, 0, 30);
    gradient->end_radius = random_between(source, 40, 200);
    gradient->start_angle = random_between(source, 0, 90);
    gradient->end_angle = random_between(source, 120, 360);
    gradient->premultiplied = random_one_in(source, 2);
    gradient->stop_count = 1 + random_below(source, 5);
    gradient->stops =
        (void *)random_memory(source, gradient->stop_count * sizeof *gradient->stops)->bytes;
    for (uint32_t i = 0; i < gradient->stop_count; i++) {
        float position = ((float)i + random_between(source, 0, 0.6F)) / (float)gradient->stop_count;
        gradient->stops[i].position =
            i > 0 && hard_one_in(source, 5) ? gradient->stops[i - 1].position : position;
        gradient->stops[i].color = random_color(source);
    }
}

const struct pwr_shader *random_shader(struct random_source *source)
{
    struct pwr_shader model = {.matrix = PWR_MATRIX_IDENTITY};
    model.kind = random_below(source, PWR_SHADER_RECORD + (source->records->len > 0));
    if ((model.kind == PWR_SHADER_SWEEP || model.kind == PWR_SHADER_CONICAL) &&
        !random_allows(source, RANDOM_HARD_EDGES))
        model.kind = PWR_SHADER_RADIAL;
    if (random_one_in(source, 2))
        model.matrix = random_matrix(source);
    model.tile_x = random_tile_mode(source);
    if (model.kind == PWR_SHADER_COLOR) {
        model.color = random_color(source);
    } else if (pwr_shader_is_gradient(&model)) {
        fill_gradient(source, &model);
    } else {
        model.tile_y = random_tile_mode(source);
        model.sampling = random_sampling(source);
    }
    if (model.kind == PWR_SHADER_IMAGE) {
        model.image = random_image(source);
    } else if (model.kind == PWR_SHADER_RECORD) {
        model.record.link = random_record(source);
        model.record.cell = random_rect(source);
    }
    return random_keep(source, pwr_shader_create(&model));
}

static const struct pwr_color_filter *random_color_filter(struct random_source *source)
{
    struct pwr_color_filter model = {0};
    model.kind = random_below(source, PWR_COLOR_FILTER_LINEAR_TO_SRGB + 1);
    if (model.kind == PWR_COLOR_FILTER_LINEAR_TO_SRGB && !random_allows(source, RANDOM_HARD_EDGES))
        model.kind = PWR_COLOR_FILTER_MATRIX;
    if (model.kind == PWR_COLOR_FILTER_MATRIX) {
        for (int i = 0; i < 15; i++)
            model.matrix[i] = random_between(source, -0.1F, 0.4F);
        model.matrix[18] = 0.9F;
        model.matrix[19] = hard_one_in(source, 4) ? 0.1F : 0;
    } else if (model.kind == PWR_COLOR_FILTER_BLEND) {
        model.blend.color = random_color(source);
        model.blend.mode = random_blend_mode(source);
    } else if (model.kind == PWR_COLOR_FILTER_TABLE) {
        for (int channel = 0; channel < 4; channel++)
            for (int value = 0; value < 256; value++)
                model.table[channel][value] = channel % 2 ? value : 255 - value;
    }
    if (random_one_in(source, 4))
        model.inner = random_color_filter(source);
    return random_keep(source, pwr_color_filter_create(&model));
}

static struct pwr_stroke random_stroke(struct random_source *source)
{
    struct pwr_stroke stroke = {0};
    stroke.width = random_one_in(source, 5) ? 0 : random_between(source, 0.3F, 14);
    stroke.miter_limit = random_one_in(source, 2) ? 4 : random_between(source, 1, 10);
    stroke.cap = random_below(source, PWR_CAP_SQUARE + 1);
    stroke.join = random_below(source, PWR_JOIN_BEVEL + 1);
    if (random_one_in(source, 4)) {
        float values[5];
        for (int i = 0; i < 5; i++)
            values[i] = random_between(source, 2, 25);
        stroke.dash = random_keep(
            source, pwr_dash_create(values, 2 + 2 * random_below(source, 2), values[4]));
    }
    return stroke;
}

struct pwr_paint random_paint(struct random_source *source)
{
    struct pwr_paint paint = PWR_PAINT_DEFAULT;
    paint.color = random_color(source);
    paint.antialias = !hard_one_in(source, 6);
    paint.dither = random_one_in(source, 6) && random_allows(source, RANDOM_DITHER);
    if (random_one_in(source, 5))
        paint.blend_mode = random_blend_mode(source);
    if (random_one_in(source, 3)) {
        paint.style = random_one_in(source, 4) ? PWR_STYLE_STROKE_AND_FILL : PWR_STYLE_STROKE;
        paint.stroke = random_stroke(source);
    }
    if (random_one_in(source, 10) && random_allows(source, RANDOM_BLURS)) {
        paint.mask_blur.sigma = random_between(source, 0.3F, 9);
        paint.mask_blur.style = random_below(source, PWR_BLUR_INNER + 1);
    }
    if (random_one_in(source, 4))
        paint.shader = random_shader(source);
    if (random_one_in(source, 8))
        paint.color_filter = random_color_filter(source);
    return paint;
}

/* Glyph 0 is a space, and the last is a bitmap or a mask. */
static const struct pwr_typeface *random_typeface(struct random_source *source)
{
    struct pwr_typeface *typeface = random_keep(source, pwr_typeface_create());
    for (uint16_t id = 0; id < GLYPH_COUNT; id++) {
        struct pwr_glyph glyph = {.bounds = {0, -0.8F, 0.7F, 0.2F}};
        if (id == GLYPH_COUNT - 1)
            glyph.image = random_image(source);
        else if (id > 0)
            glyph.path = random_path(source, glyph.bounds, PWR_FILL_NONZERO);
        assert_true(pwr_typeface_add_glyph(typeface, id, &glyph, NULL, &(struct pwr_error){0}));
    }
    return typeface;
}

/* It follows from the glyphs: a ligature, a space, an accent, two scripts, and a mark without text.
 */
static struct pwr_run_text text_of_run(struct random_source *source,
                                       const struct pwr_glyph_run *run)
{
    static const char *const clusters[] = {"x", "\ufb01", " ", "´", "ש", "", "7-", "字"};
    const size_t max_cluster = 3;
    char *text = (void *)random_memory(source, run->count * max_cluster + 1)->bytes;
    uint16_t *lengths = (void *)random_memory(source, run->count * sizeof *lengths)->bytes;
    float *advances = (void *)random_memory(source, run->count * sizeof *advances)->bytes;
    char *end = text;
    for (uint32_t i = 0; i < run->count; i++) {
        const char *cluster = clusters[(run->glyphs[i] + i) % G_N_ELEMENTS(clusters)];
        end = g_stpcpy(end, cluster);
        lengths[i] = strlen(cluster);
        advances[i] = 0.6F * run->font.size;
    }
    return (struct pwr_run_text){text, end - text, lengths, advances};
}

static struct pwr_glyph_run random_run(struct random_source *source, float baseline)
{
    struct pwr_glyph_run run = {.font = {random_typeface(source), .scale_x = 1}};
    struct pwr_font *font = &run.font;
    font->size = random_between(source, 6, random_one_in(source, 6) ? 300 : 40);
    if (random_one_in(source, 4)) {
        font->scale_x = random_between(source, 0.5F, 1.5F);
        font->skew_x = -0.25F;
    }
    font->embolden = random_one_in(source, 5);
    font->subpixel = random_one_in(source, 2);
    font->aliased = hard_one_in(source, 8);
    run.count = 1 + random_below(source, 9);

    struct pwr_point *points = (void *)random_memory(source, sizeof *points * 2 * run.count)->bytes;
    uint16_t *glyphs = (void *)random_memory(source, run.count * sizeof *glyphs)->bytes;
    bool scattered = random_one_in(source, 4);
    for (uint32_t i = 0; i < run.count; i++) {
        glyphs[i] = random_below(source, GLYPH_COUNT - !random_one_in(source, 4));
        points[i] = (struct pwr_point){0.6F * font->size * (float)i,
                                       baseline + (scattered ? random_between(source, -9, 9) : 0)};
        points[run.count + i] = point_between(source, -1.2F, 1.2F);
    }
    run.glyphs = glyphs;
    run.positions = points;
    run.rotations = random_one_in(source, 5) ? points + run.count : NULL;
    if (run.count % 3)
        run.text = text_of_run(source, &run);
    return run;
}

const struct pwr_text_blob *random_blob(struct random_source *source)
{
    struct pwr_glyph_run runs[2];
    uint32_t count = 1 + random_below(source, 2);
    for (uint32_t i = 0; i < count; i++)
        runs[i] = random_run(source, 30.0F * (float)i);
    return random_keep(source, pwr_text_blob_create(runs, count, NULL, &(struct pwr_error){0}));
}

static void fill_convolution(struct random_source *source, struct pwr_convolution *kernel)
{
    kernel->width = 1 + (int32_t)random_below(source, 4);
    kernel->height = 1 + (int32_t)random_below(source, 4);
    kernel->center_x = (int32_t)random_below(source, kernel->width);
    kernel->center_y = (int32_t)random_below(source, kernel->height);
    size_t taps = (size_t)kernel->width * kernel->height;
    kernel->gain = 1 / (float)taps;
    kernel->bias = hard_one_in(source, 4) ? 0.1F : 0;
    kernel->convolve_alpha = !hard_one_in(source, 2);
    kernel->weights = (void *)random_memory(source, taps * sizeof(float))->bytes;
    for (size_t i = 0; i < taps; i++)
        kernel->weights[i] = random_between(source, -0.5F, 2);
}

static struct pwr_turbulence random_turbulence(struct random_source *source)
{
    struct pwr_turbulence noise = {.frequency = point_between(source, 0, 0.2F)};
    if (random_one_in(source, 3))
        noise.tile = point_between(source, 10, 200);
    noise.octaves = random_below(source, 5);
    noise.seed = (int32_t)random_below(source, 200) - 100;
    noise.fractal = random_one_in(source, 2);
    return noise;
}

static void fill_light(struct random_source *source, struct pwr_light *light)
{
    light->kind = random_below(source, PWR_LIGHT_SPOT + 1);
    light->specular = random_one_in(source, 2);
    for (int i = 0; i < 3; i++) {
        light->color[i] = random_between(source, 0, 1.5F);
        light->position[i] = random_between(source, 10, 200);
        light->direction[i] = random_between(source, -1, 1);
    }
    light->depth = random_between(source, -4, 4);
    light->cone_cosine = random_between(source, -1, 0.9F);
    light->focus = random_between(source, 1, 8);
    light->shininess = random_between(source, 1, 30);
}

/* Returns the number of inputs. */
static uint32_t fill_filter(struct random_source *source, struct pwr_image_filter *model)
{
    switch (model->kind) {
    case PWR_FILTER_BLUR:
        model->sigma = point_between(source, 0, random_one_in(source, 3) ? 20 : 3);
        return 1;
    case PWR_FILTER_COLOR:
        model->color = random_color_filter(source);
        return 1;
    case PWR_FILTER_MERGE:
        return 1 + random_below(source, 3);
    case PWR_FILTER_MATRIX:
        model->transform.matrix = random_matrix(source);
        model->transform.sampling = random_sampling(source);
        return 1;
    case PWR_FILTER_DILATE:
    case PWR_FILTER_ERODE:
        model->radius = point_between(source, 0, 5);
        return 1;
    case PWR_FILTER_BLEND:
        model->blend_mode = random_blend_mode(source);
        return 2;
    case PWR_FILTER_ARITHMETIC:
        for (int i = 0; i < 4; i++)
            model->arithmetic.k[i] = random_between(source, -0.3F, i < 3 ? 0.8F : 0.1F);
        model->arithmetic.clamp_to_alpha = !hard_one_in(source, 2);
        return 2;
    case PWR_FILTER_CONVOLUTION:
        fill_convolution(source, &model->convolution);
        return 1;
    case PWR_FILTER_DISPLACEMENT:
        model->displacement.x_channel = random_below(source, 4);
        model->displacement.y_channel = random_below(source, 4);
        model->displacement.scale = random_between(source, -20, 20);
        return 2;
    case PWR_FILTER_CROP:
        model->crop.rect = random_rect(source);
        model->crop.mode = random_below(source, PWR_TILE_DECAL + 1);
        return 1;
    case PWR_FILTER_SHADER:
        model->shader = random_shader(source);
        return 0;
    case PWR_FILTER_RECORD:
        model->record = random_record(source);
        return 0;
    case PWR_FILTER_TURBULENCE:
        model->turbulence = random_turbulence(source);
        return 0;
    case PWR_FILTER_LIGHTING:
        fill_light(source, &model->light);
        return 1;
    default:
        return 2;
    }
}

const struct pwr_image_filter *random_filter(struct random_source *source, int depth)
{
    if (depth == 0)
        return NULL;
    const struct pwr_image_filter *inputs[3];
    struct pwr_image_filter model = {.inputs = inputs};
    model.kind = random_below(source, PWR_FILTER_LIGHTING + 1);
    bool amplifies = model.kind == PWR_FILTER_DISPLACEMENT || model.kind == PWR_FILTER_LIGHTING;
    if ((model.kind == PWR_FILTER_BLUR && !random_allows(source, RANDOM_BLURS)) ||
        (model.kind == PWR_FILTER_RECORD && source->records->len == 0) ||
        (amplifies && !random_allows(source, RANDOM_HARD_EDGES)))
        model.kind = PWR_FILTER_COLOR;
    model.input_count = fill_filter(source, &model);
    for (uint32_t i = 0; i < model.input_count; i++) {
        bool shared = i > 0 && random_one_in(source, 4);
        inputs[i] = shared ? inputs[0] : random_filter(source, (int)random_below(source, depth));
    }
    return random_keep(source, pwr_image_filter_create(&model));
}
