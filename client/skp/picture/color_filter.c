#include "client/skp/color/color_space.h"
#include "client/skp/picture/effect.h"

/* Skia saves its own SkSL programs as numbers. */
enum {
    PROGRAM_HIGH_CONTRAST = 525,
    PROGRAM_LERP,
    PROGRAM_LUMA,
};

static const void *make(struct pwr_skp_reader *reader, const struct pwr_color_filter *model)
{
    return pwr_skp_own(reader->importer, pwr_color_filter_create(model));
}

static const void *read_matrix(struct pwr_skp_reader *reader)
{
    struct pwr_color_filter model = {.kind = PWR_COLOR_FILTER_MATRIX};
    pwr_skp_read_word(reader); /* 20 */
    pwr_skp_read_floats(reader, model.matrix, G_N_ELEMENTS(model.matrix));
    if (!pwr_skp_read_bool(reader))
        return pwr_skp_refuse(reader->importer, "a colour matrix over HSL");
    pwr_skp_read_bool(reader); /* whether to clamp, which 8-bit pixels do anyway */
    return make(reader, &model);
}

static const void *read_blend(struct pwr_skp_reader *reader)
{
    struct pwr_color_filter model = {.kind = PWR_COLOR_FILTER_BLEND};
    model.blend.color = pwr_skp_read_color(reader);
    model.blend.mode = pwr_skp_read_blend_mode(reader);
    return make(reader, &model);
}

static const void *read_table(struct pwr_skp_reader *reader)
{
    struct pwr_color_filter model = {.kind = PWR_COLOR_FILTER_TABLE};
    struct pwr_skp_reader tables = pwr_skp_take_array(reader);
    for (int i = 0; i < 4; i++) /* alpha comes first */
        pwr_skp_read(&tables, model.table[(i + 3) % 4], sizeof model.table[0]);
    return make(reader, &model);
}

static const void *read_compose(struct pwr_skp_reader *reader)
{
    const struct pwr_color_filter *outer = pwr_skp_read_color_filter(reader);
    const struct pwr_color_filter *inner = pwr_skp_read_color_filter(reader);
    return pwr_skp_own(reader->importer, pwr_color_filter_compose(outer, inner));
}

static const void *read_space_change(struct pwr_skp_reader *reader)
{
    struct pwr_skp_rgb_space from = pwr_skp_read_rgb_space(reader);
    struct pwr_skp_rgb_space to = pwr_skp_read_rgb_space(reader);
    if (pwr_skp_rgb_space_equal(&from, &pwr_skp_srgb) &&
        pwr_skp_rgb_space_equal(&to, &pwr_skp_linear_srgb))
        return make(reader, &(struct pwr_color_filter){.kind = PWR_COLOR_FILTER_SRGB_TO_LINEAR});
    if (pwr_skp_rgb_space_equal(&from, &pwr_skp_linear_srgb) &&
        pwr_skp_rgb_space_equal(&to, &pwr_skp_srgb))
        return make(reader, &(struct pwr_color_filter){.kind = PWR_COLOR_FILTER_LINEAR_TO_SRGB});
    return pwr_skp_refuse(reader->importer,
                          "a colour filter into or out of a space other than sRGB");
}

static const void *read_program(struct pwr_skp_reader *reader)
{
    uint32_t program = pwr_skp_read_word(reader);
    if (program != PROGRAM_LUMA)
        return pwr_skp_refuse(reader->importer, "the %s colour filter (SkRuntimeColorFilter)",
                              program == PROGRAM_LERP            ? "lerp"
                              : program == PROGRAM_HIGH_CONTRAST ? "high contrast"
                                                                 : "SkSL");
    pwr_skp_take_array(reader); /* uniforms */
    pwr_skp_read_word(reader);  /* children */
    return make(reader, &(struct pwr_color_filter){.kind = PWR_COLOR_FILTER_LUMA});
}

const struct pwr_color_filter *pwr_skp_read_color_filter(struct pwr_skp_reader *reader)
{
    static const struct pwr_skp_effect_class classes[] = {
        {read_blend, {"SkBlendModeColorFilter", "SkModeColorFilter"}},
        {read_matrix, {"SkMatrixColorFilter", "SkColorFilter_Matrix"}},
        {read_table, {"SkTableColorFilter", "SkTable_ColorFilter"}},
        {read_compose, {"SkComposeColorFilter"}},
        {read_space_change, {"SkColorSpaceXformColorFilter", "ColorSpaceXformColorFilter"}},
        {read_program, {"SkRuntimeColorFilter"}},
        {0},
    };
    return pwr_skp_read_effect(reader, "colour filter", classes);
}
