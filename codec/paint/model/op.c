#include "codec/paint/model/op.h"

#include "codec/paint/model/op_layout.h"

#define FIELD(kind, member)                                                                        \
    {                                                                                              \
        PWR_FIELD_##kind, offsetof(struct pwr_op, member)                                          \
    }
#define PAINT FIELD(PAINT, paint)
#define CLIP FIELD(CLIP_FLAGS, clip)

const struct pwr_op_layout pwr_op_layouts[PWR_OP_TYPE_COUNT] = {
    [PWR_OP_ANNOTATE] = {"Annotate", {FIELD(RECT, note.rect), FIELD(ANNOTATION, note)}},
    [PWR_OP_CLIP_PATH] = {"ClipPath", {CLIP, FIELD(PATH, clip.path)}},
    [PWR_OP_CLIP_RECT] = {"ClipRect", {CLIP, FIELD(RECT, clip.rect)}},
    [PWR_OP_CLIP_RRECT] = {"ClipRRect", {CLIP, FIELD(RRECT, clip.rrect)}},
    [PWR_OP_CONCAT] = {"Concat", {FIELD(MATRIX, matrix)}},
    [PWR_OP_CUSTOM_DATA] = {"CustomData", {FIELD(RECT, note.rect), FIELD(WORD, note.id)}},
    [PWR_OP_DRAW_COLOR] = {"DrawColor", {PAINT}},
    [PWR_OP_DRAW_DRRECT] = {"DrawDRRect",
                            {PAINT, FIELD(RRECT, rrects[0]), FIELD(RRECT, rrects[1])}},
    [PWR_OP_DRAW_IMAGE] = {"DrawImage",
                           {PAINT, FIELD(IMAGE, image.image), FIELD(SAMPLING, image.sampling),
                            FIELD(POINT, image.destination)}},
    [PWR_OP_DRAW_IMAGE_RECT] = {"DrawImageRect",
                                {PAINT, FIELD(IMAGE, image.image), FIELD(SAMPLING, image.sampling),
                                 FIELD(RECT, image.source), FIELD(RECT, image.destination),
                                 FIELD(BOOL, image.strict)}},
    [PWR_OP_DRAW_IRECT] = {"DrawIRect",
                           {PAINT, FIELD(WORD, irect.left), FIELD(WORD, irect.top),
                            FIELD(WORD, irect.right), FIELD(WORD, irect.bottom)}},
    [PWR_OP_DRAW_LINE] = {"DrawLine", {PAINT, FIELD(POINT, line[0]), FIELD(POINT, line[1])}},
    [PWR_OP_DRAW_OVAL] = {"DrawOval", {PAINT, FIELD(RECT, rect)}},
    [PWR_OP_DRAW_PATH] = {"DrawPath", {PAINT, FIELD(PATH, path)}},
    [PWR_OP_DRAW_RECORD] = {"DrawRecord", {FIELD(RECORD, record)}},
    [PWR_OP_DRAW_RECT] = {"DrawRect", {PAINT, FIELD(RECT, rect)}},
    [PWR_OP_DRAW_RRECT] = {"DrawRRect", {PAINT, FIELD(RRECT, rrect)}},
    [PWR_OP_DRAW_SKOTTIE] = {"DrawSkottie",
                             {FIELD(ANIMATION, skottie.animation), FIELD(RECT, skottie.destination),
                              FIELD(FRACTION, skottie.t)}},
    [PWR_OP_DRAW_TEXT_BLOB] = {"DrawTextBlob",
                               {PAINT, FIELD(POINT, text.origin), FIELD(BLOB, text.blob)}},
    [PWR_OP_NOOP] = {"Noop", {FIELD(PADDING, type)}},
    [PWR_OP_RESTORE] = {.name = "Restore"},
    [PWR_OP_ROTATE] = {"Rotate", {FIELD(DOUBLE, degrees)}},
    [PWR_OP_SAVE] = {.name = "Save"},
    [PWR_OP_SAVE_LAYER] = {"SaveLayer",
                           {PAINT, FIELD(LAYER_BOUNDS, layer), FIELD(FILTER, layer.backdrop)}},
    [PWR_OP_SAVE_LAYER_ALPHA] = {"SaveLayerAlpha",
                                 {FIELD(LAYER_BOUNDS, layer), FIELD(FRACTION, layer.alpha)}},
    [PWR_OP_SCALE] = {"Scale", {FIELD(DOUBLE, vector.x), FIELD(DOUBLE, vector.y)}},
    [PWR_OP_SET_MATRIX] = {"SetMatrix", {FIELD(MATRIX, matrix)}},
    [PWR_OP_TRANSLATE] = {"Translate", {FIELD(DOUBLE, vector.x), FIELD(DOUBLE, vector.y)}},
    [PWR_OP_DRAW_ARC] = {"DrawArc",
                         {PAINT, FIELD(RECT, arc.oval), FIELD(FLOAT, arc.start),
                          FIELD(FLOAT, arc.sweep), FIELD(BOOL, arc.use_center)}},
    [PWR_OP_DRAW_VERTICES] = {"DrawVertices", {PAINT, FIELD(VERTICES, vertices)}},
    [PWR_OP_DRAW_INSTANCES] = {"DrawInstances", {PAINT, FIELD(INSTANCES, instances)}},
    [PWR_OP_SET_ZOOM_RANGE] = {"SetZoomRange", {FIELD(FLOAT, zooms.min), FIELD(FLOAT, zooms.max)}},
    [PWR_OP_SAVE_PINNED] = {"SavePinned",
                            {FIELD(DOUBLE, pin.x), FIELD(DOUBLE, pin.y), FIELD(BOOL, pin.is_label),
                             FIELD(FLOAT, pin.priority)}},
    [PWR_OP_DRAW_DENSITY] = {"DrawDensity", {PAINT, FIELD(DENSITY, density)}},
    [PWR_OP_DRAW_SERIES] = {"DrawSeries", {PAINT, FIELD(SERIES, series)}},
    [PWR_OP_ANNOTATE_PATH] = {"AnnotatePath",
                              {FIELD(WORD, region.id), FIELD(TEXT, region.link),
                               FIELD(TEXT, region.tooltip), FIELD(PATH, region.path)}},
};

const char *pwr_op_name(enum pwr_op_type type)
{
    return pwr_op_layouts[type].name;
}

const char *pwr_entry_kind_name(enum pwr_entry_kind kind)
{
    static const char *const names[] = {
        "path",      "text blob",  "image",           "shader",
        "animation", "raw memory", "chunk of points", "chunk of samples",
        "typeface",  "record"};
    return names[kind];
}

bool pwr_matrix_from_rows(const double rows[9], struct pwr_matrix *matrix, struct pwr_error *error)
{
    double w = rows[8];
    if (rows[6] != 0 || rows[7] != 0 || w == 0)
        return pwr_fail(error, PWR_ERROR_UNSUPPORTED, "a perspective matrix is not supported");
    *matrix = (struct pwr_matrix){rows[0] / w, rows[3] / w, rows[1] / w,
                                  rows[4] / w, rows[2] / w, rows[5] / w};
    return true;
}

struct pwr_memory *pwr_memory_create(const void *bytes, size_t size)
{
    struct pwr_memory *memory = pwr_object_create(sizeof *memory + size, NULL);
    memory->size = size;
    if (size)
        memcpy(memory->bytes, bytes, size);
    return memory;
}

static void finish_animation(void *object)
{
    const struct pwr_animation *animation = object;
    for (uint32_t i = 0; i < animation->frame_count; i++)
        pwr_release(animation->frames[i].record);
}

struct pwr_animation *pwr_animation_create(struct pwr_point size,
                                           const struct pwr_record_link *frames, uint32_t count)
{
    struct pwr_animation *animation =
        pwr_object_create(sizeof *animation + count * sizeof *frames, finish_animation);
    animation->size = size;
    animation->frame_count = count;
    for (uint32_t i = 0; i < count; i++)
        animation->frames[i] = (struct pwr_record_link){frames[i].id, pwr_retain(frames[i].record)};
    return animation;
}
