#include "codec/paint/model/text.h"

#include "codec/paint/model/bounds.h"
#include "codec/paint/model/copy.h"

/* An emboldened outline is stroked with Skia's default miter limit. */
#define EMBOLDEN_MITER_LIMIT 4

static void finish_typeface(void *object)
{
    struct pwr_typeface *typeface = object;
    for (size_t i = 0; i < G_N_ELEMENTS(typeface->pages); i++) {
        const struct pwr_glyph **page = typeface->pages[i];
        for (size_t slot = 0; page && slot < PWR_GLYPHS_PER_PAGE; slot++) {
            if (!page[slot])
                continue;
            pwr_release(page[slot]->path);
            pwr_release(page[slot]->image);
            g_free((void *)page[slot]);
        }
        g_free(page);
    }
}

struct pwr_typeface *pwr_typeface_create(void)
{
    return pwr_object_create(sizeof(struct pwr_typeface), finish_typeface);
}

bool pwr_typeface_add_glyph(struct pwr_typeface *typeface, uint16_t id,
                            const struct pwr_glyph *glyph, struct pwr_budget *budget,
                            struct pwr_error *error)
{
    if (pwr_typeface_glyph(typeface, id))
        return pwr_fail(error, PWR_ERROR_PROTOCOL, "glyph %u was sent twice", id);
    const struct pwr_glyph ***page = &typeface->pages[id / PWR_GLYPHS_PER_PAGE];
    size_t page_size = *page ? 0 : PWR_GLYPHS_PER_PAGE * sizeof **page;
    if (!pwr_object_charge(typeface, budget, sizeof *glyph + page_size, error))
        return false;
    if (!*page)
        *page = g_new0(const struct pwr_glyph *, PWR_GLYPHS_PER_PAGE);

    struct pwr_glyph *copy = g_new0(struct pwr_glyph, 1);
    if (glyph->image)
        *copy = (struct pwr_glyph){.image = pwr_retain(glyph->image), .bounds = glyph->bounds};
    else if (glyph->path && glyph->path->outline.verb_count)
        *copy = (struct pwr_glyph){.path = pwr_retain(glyph->path), .bounds = glyph->path->bounds};
    (*page)[id % PWR_GLYPHS_PER_PAGE] = copy;
    return true;
}

static void finish_blob(void *object)
{
    const struct pwr_text_blob *blob = object;
    for (uint32_t i = 0; i < blob->run_count; i++)
        pwr_release(blob->runs[i].font.typeface);
}

/* The narrower arrays come last, and are padded so that the next run's points are aligned. */
static size_t run_arrays_size(const struct pwr_glyph_run *run)
{
    size_t each = sizeof(struct pwr_point) * (run->rotations ? 2 : 1) + sizeof(uint16_t);
    size_t size = run->count * each;
    if (run->text.utf8)
        size += run->count * (sizeof(float) + sizeof(uint16_t)) + run->text.size;
    return (size + 3) & ~(size_t)3;
}

size_t pwr_text_blob_size(const struct pwr_glyph_run *runs, uint32_t run_count)
{
    size_t size = sizeof(struct pwr_text_blob) + run_count * sizeof *runs;
    for (uint32_t i = 0; i < run_count; i++)
        size += run_arrays_size(&runs[i]);
    return size;
}

static const void *append(uint8_t **memory, const void *items, size_t size)
{
    if (!items)
        return NULL;
    *memory += size;
    return memcpy(*memory - size, items, size);
}

static void copy_run(struct pwr_glyph_run *copy, const struct pwr_glyph_run *run, uint8_t *memory)
{
    *copy = (struct pwr_glyph_run){.font = run->font, .count = run->count};
    pwr_retain(run->font.typeface);
    if (!run->count)
        return;
    size_t count = run->count;
    struct pwr_run_text text = run->text.utf8 ? run->text : (struct pwr_run_text){0};
    copy->positions = append(&memory, run->positions, count * sizeof *run->positions);
    copy->rotations = append(&memory, run->rotations, count * sizeof *run->rotations);
    text.advances = append(&memory, text.advances, count * sizeof *text.advances);
    copy->glyphs = append(&memory, run->glyphs, count * sizeof *run->glyphs);
    text.lengths = append(&memory, text.lengths, count * sizeof *text.lengths);
    text.utf8 = append(&memory, text.utf8, text.size);
    copy->text = text;
}

static bool check_text(const struct pwr_glyph_run *run, struct pwr_error *error)
{
    const struct pwr_run_text *text = &run->text;
    if (!g_utf8_validate_len(text->utf8, text->size, NULL))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a run's text is not UTF-8 without NUL");
    uint64_t offset = 0;
    for (uint32_t i = 0; i < run->count; offset += text->lengths[i++])
        if (offset < text->size && (text->utf8[offset] & 0xc0) == 0x80)
            return pwr_fail(error, PWR_ERROR_MALFORMED, "a glyph's text starts inside a character");
    return offset == text->size ||
           pwr_fail(error, PWR_ERROR_MALFORMED, "a run's text is not as long as its glyphs say");
}

/* Invisible text gives its blob bounds, so that its draw is kept. Mere spaces do not. */
static void measure_invisible_text(struct pwr_text_blob *blob, const struct pwr_glyph_run *run)
{
    const char *text = run->text.utf8;
    float size = run->font.size;
    for (uint32_t i = 0; i < run->count; text += run->text.lengths[i++]) {
        const struct pwr_glyph *glyph = pwr_typeface_glyph(run->font.typeface, run->glyphs[i]);
        uint16_t length = run->text.lengths[i];
        if (glyph->path || glyph->image || !length || (length == 1 && *text == ' '))
            continue;
        struct pwr_matrix place = pwr_glyph_placement(run, i);
        struct pwr_rect cell = pwr_rect_sorted((struct pwr_rect){
            0, -PWR_CELL_ASCENT * size, run->text.advances[i], PWR_CELL_DESCENT * size});
        blob->bounds = pwr_rect_join(blob->bounds, pwr_bounds_map(&place, cell));
    }
}

static bool measure_run(struct pwr_text_blob *blob, struct pwr_glyph_run *run,
                        struct pwr_error *error)
{
    const struct pwr_font *font = &run->font;
    double size = font->size;
    struct pwr_matrix from_ems = {size * font->scale_x, 0, size * font->skew_x, size, 0, 0};
    float bold = font->embolden ? pwr_font_embolden_width(font) / 2 * EMBOLDEN_MITER_LIMIT : 0;
    run->bounds = run->glyph_bounds = PWR_RECT_NOTHING;
    for (uint32_t i = 0; i < run->count; i++) {
        const struct pwr_glyph *glyph = pwr_typeface_glyph(font->typeface, run->glyphs[i]);
        if (!glyph)
            return pwr_fail(error, PWR_ERROR_UNKNOWN_ID, "glyph %u was never sent", run->glyphs[i]);
        if (!glyph->path && !glyph->image)
            continue;
        blob->has_images |= glyph->image != NULL;

        struct pwr_rect box = pwr_matrix_map_bounds(&from_ems, glyph->bounds);
        box = pwr_bounds_outset(box, bold, bold);
        if (run->rotations) {
            struct pwr_point turn = run->rotations[i];
            box = pwr_bounds_map(&(struct pwr_matrix){turn.x, turn.y, -turn.y, turn.x, 0, 0}, box);
        }
        struct pwr_matrix place = {1, 0, 0, 1, run->positions[i].x, run->positions[i].y};
        run->glyph_bounds = pwr_rect_join(run->glyph_bounds, box);
        run->bounds = pwr_rect_join(run->bounds, pwr_matrix_map_bounds(&place, box));
    }
    blob->bounds = pwr_rect_join(blob->bounds, run->bounds);
    blob->glyph_count += run->count;
    if (!run->text.utf8)
        return true;
    if (!check_text(run, error))
        return false;
    blob->has_text = true;
    measure_invisible_text(blob, run);
    return true;
}

struct pwr_text_blob *pwr_text_blob_create(const struct pwr_glyph_run *runs, uint32_t run_count,
                                           struct pwr_budget *budget, struct pwr_error *error)
{
    size_t size = pwr_text_blob_size(runs, run_count);
    if (!pwr_budget_charge(budget, size, error))
        return NULL;

    struct pwr_text_blob *blob = pwr_object_create(size, finish_blob);
    pwr_object_adopt_charge(blob, budget, size);
    struct pwr_glyph_run *copies = (void *)(blob + 1);
    uint8_t *memory = (uint8_t *)(copies + run_count);
    blob->runs = copies;
    blob->bounds = PWR_RECT_NOTHING;
    for (uint32_t i = 0; i < run_count; i++) {
        copy_run(&copies[blob->run_count++], &runs[i], memory);
        memory += run_arrays_size(&runs[i]);
        if (!measure_run(blob, &copies[i], error)) {
            pwr_release(blob);
            return NULL;
        }
    }
    return blob;
}
