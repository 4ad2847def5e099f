#include "client/skp/picture/effect.h"

#include "codec/paint/model/copy.h"

enum {
    PAINT_ANTIALIAS = 1 << 0,
    PAINT_DITHER = 1 << 1,
    PAINT_HAS_EFFECTS = 1 << 25,
};

static const struct pwr_skp_effect_class *find_class(const struct pwr_skp_effect_class *classes,
                                                     const char *name)
{
    for (; classes->read; classes++) {
        if (g_strv_contains(classes->names, name))
            return classes;
    }
    return NULL;
}

const void *pwr_skp_read_effect(struct pwr_skp_reader *reader, const char *family,
                                const struct pwr_skp_effect_class *classes)
{
    struct pwr_skp_reader whole = *reader;
    const GPtrArray *names = reader->names->effects;
    uint32_t index = pwr_skp_read_word(reader);
    if (index == 0 || !pwr_skp_expect(reader, index <= names->len, "an effect has no class"))
        return NULL;
    const char *name = names->pdata[index - 1];
    const struct pwr_skp_effect_class *class = find_class(classes, name);
    if (!class)
        return pwr_skp_refuse(reader->importer, "the %s %s", family, *name ? name : "of no name");
    struct pwr_skp_reader payload = pwr_skp_take_array(reader);

    whole.end = reader->at;
    XXH128_hash_t content = pwr_skp_hash(&whole, reader->names->scope);
    const void *effect = pwr_skp_find_shared(reader->importer, content);
    if (!effect && pwr_skp_enter(reader)) {
        effect = class->read(&payload);
        pwr_skp_leave(reader);
        if (pwr_skp_left(&payload) > 0)
            pwr_skp_refuse(reader->importer, "this version of the %s %s", family, name);
        pwr_skp_add_shared(reader->importer, content, effect);
    }
    return pwr_skp_failed(reader->importer) ? NULL : effect;
}

static const void *read_dash(struct pwr_skp_reader *reader)
{
    float phase = pwr_skp_read_float(reader);
    uint32_t count = pwr_skp_read_count(reader, sizeof(float));
    if (!pwr_skp_expect(reader, count >= 2 && count % 2 == 0, "a dash has unpaired intervals"))
        return NULL;
    g_autofree float *intervals = g_new(float, count);
    pwr_skp_read_floats(reader, intervals, count);
    return pwr_skp_own(reader->importer, pwr_dash_create(intervals, count, phase));
}

struct mask_filter {
    struct pwr_object object;
    struct pwr_mask_blur blur;
    bool ignores_matrix;
};

static const void *read_mask_blur(struct pwr_skp_reader *reader)
{
    struct mask_filter *filter = pwr_object_create(sizeof *filter, NULL);
    filter->blur.sigma = pwr_skp_read_float(reader);
    filter->blur.style = pwr_skp_read_enum(reader, PWR_BLUR_INNER);
    filter->ignores_matrix = pwr_skp_read_word(reader) & 1;
    return pwr_skp_own(reader->importer, filter);
}

/* The paint's own bits have the same mode. */
static const void *skip_blender(struct pwr_skp_reader *reader)
{
    pwr_skp_read_blend_mode(reader);
    return NULL;
}

static void read_effects(struct pwr_skp_reader *reader, struct pwr_skp_paint *paint)
{
    static const struct pwr_skp_effect_class path_effects[] = {{read_dash, {"SkDashImpl"}}, {0}};
    static const struct pwr_skp_effect_class mask_filters[] = {
        {read_mask_blur, {"SkBlurMaskFilterImpl"}}, {0}};
    static const struct pwr_skp_effect_class blenders[] = {{skip_blender, {"SkBlendModeBlender"}},
                                                           {0}};

    paint->paint.stroke.dash = pwr_skp_read_effect(reader, "path effect", path_effects);
    paint->shader = pwr_skp_read_shader(reader);
    const struct mask_filter *mask = pwr_skp_read_effect(reader, "mask filter", mask_filters);
    if (mask) {
        paint->paint.mask_blur = mask->blur;
        paint->blur_ignores_matrix = mask->ignores_matrix;
    }
    paint->paint.color_filter = pwr_skp_read_color_filter(reader);
    paint->filter = pwr_skp_read_image_filter(reader);
    pwr_skp_read_effect(reader, "blender", blenders);
}

struct pwr_skp_paint *pwr_skp_copy_paint(struct pwr_skp_importer *importer,
                                         const struct pwr_skp_paint *paint)
{
    struct pwr_skp_paint *copy = pwr_skp_own(importer, pwr_object_create(sizeof *copy, NULL));
    copy->paint = PWR_PAINT_DEFAULT;
    copy->paint.antialias = false;
    if (paint)
        pwr_object_copy_fields(copy, paint, sizeof *copy);
    return copy;
}

const struct pwr_skp_paint *pwr_skp_read_paint(struct pwr_skp_reader *reader)
{
    struct pwr_skp_paint *result = pwr_skp_copy_paint(reader->importer, NULL);
    struct pwr_paint *paint = &result->paint;
    paint->stroke.width = pwr_skp_read_float(reader);
    paint->stroke.miter_limit = pwr_skp_read_float(reader);
    paint->color = pwr_skp_read_color(reader);

    uint32_t bits = pwr_skp_read_word(reader);
    paint->antialias = bits & PAINT_ANTIALIAS;
    paint->dither = bits & PAINT_DITHER;
    paint->blend_mode = bits >> 8 & 0xFF;
    paint->stroke.cap = bits >> 16 & 3;
    paint->stroke.join = bits >> 18 & 3;
    paint->style = bits >> 20 & 3;
    if (bits & PAINT_HAS_EFFECTS)
        read_effects(reader, result);
    pwr_skp_expect(
        reader,
        paint->blend_mode < PWR_BLEND_MODE_COUNT && paint->stroke.cap <= PWR_CAP_SQUARE &&
            paint->stroke.join <= PWR_JOIN_BEVEL && paint->style <= PWR_STYLE_STROKE_AND_FILL,
        "a paint has a mode that is out of range");
    return result;
}
