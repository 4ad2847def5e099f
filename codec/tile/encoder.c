/* Puts a tile's forms together from their parts. */
#include "codec/tile/format.h"
#include "codec/tile/lossy.h"
#include "codec/tile/pixels.h"
#include "codec/tile/rounding.h"

enum {
    MIN_BLOCK_BYTES = 48,   /* JPEG does no better than this with a block that has detail */
    MAX_BLOCK_SAVING = 256, /* and seldom saves more */
    GLYPH_SLOTS = 2 * PWR_TILE_MAX_GLYPHS,
};

struct pwr_tile_encoder {
    struct pwr_pixel_writer *writer;
    struct pwr_tile_decoder *decoder;
    XXH3_state_t *digest;
    GByteArray *output;
    GPtrArray *masks;
    pwr_glyph_placements added;
    const void *slots[GLYPH_SLOTS]; /* an open hash table, of masks or of placements */
    uint32_t scratch[2][PWR_TILE_MAX_PIXELS];
};

struct pwr_tile_encoder *pwr_tile_encoder_create(void)
{
    struct pwr_tile_encoder *encoder = g_new0(struct pwr_tile_encoder, 1);
    encoder->writer = pwr_pixel_writer_create();
    encoder->decoder = pwr_tile_decoder_create();
    encoder->digest = XXH3_createState();
    encoder->output = g_byte_array_new();
    encoder->masks = g_ptr_array_new();
    return encoder;
}

void pwr_tile_encoder_destroy(struct pwr_tile_encoder *encoder)
{
    if (!encoder)
        return;
    pwr_pixel_writer_destroy(encoder->writer);
    pwr_tile_decoder_destroy(encoder->decoder);
    XXH3_freeState(encoder->digest);
    g_byte_array_unref(encoder->output);
    g_ptr_array_unref(encoder->masks);
    g_free(encoder->added.items);
    g_free(encoder);
}

static void finish_encoding(void *object)
{
    struct pwr_encoding *encoding = object;
    g_bytes_unref(encoding->data);
    for (uint32_t i = 0; i < encoding->mask_count; i++)
        pwr_release(encoding->masks[i]);
}

/* Empties enough slots for `count` items, and returns how many that is. */
static uint32_t clear_slots(struct pwr_tile_encoder *encoder, uint32_t count)
{
    uint32_t slots = MIN(2U << g_bit_storage(count), GLYPH_SLOTS);
    memset(encoder->slots, 0, slots * sizeof *encoder->slots);
    return slots;
}

static void list_masks(struct pwr_tile_encoder *encoder, const pwr_glyph_placements *glyphs)
{
    uint32_t last = clear_slots(encoder, glyphs->count) - 1;
    g_ptr_array_set_size(encoder->masks, 0);
    for (uint32_t i = 0; i < glyphs->count; i++) {
        const struct pwr_mask *mask = glyphs->items[i].mask;
        uint32_t slot = mask->id * 0x9E3779B1U >> 16 & last;
        while (encoder->slots[slot] && encoder->slots[slot] != mask)
            slot = (slot + 1) & last;
        if (!encoder->slots[slot])
            g_ptr_array_add(encoder->masks, (void *)mask);
        encoder->slots[slot] = mask;
    }
}

static GBytes *copy_output(const struct pwr_tile_encoder *encoder)
{
    return g_bytes_new(encoder->output->data, encoder->output->len);
}

/* Takes over `data`. */
static struct pwr_encoding *make_encoding(struct pwr_tile_encoder *encoder,
                                          const pwr_glyph_placements *glyphs, GBytes *data)
{
    list_masks(encoder, glyphs);
    size_t size = sizeof(struct pwr_encoding) + encoder->masks->len * sizeof(struct pwr_mask *);
    struct pwr_encoding *encoding = pwr_object_create(size, finish_encoding);
    encoding->data = data;
    encoding->bytes = size + g_bytes_get_size(data);
    encoding->mask_count = encoder->masks->len;
    for (uint32_t i = 0; i < encoding->mask_count; i++) {
        encoding->masks[i] = pwr_retain(encoder->masks->pdata[i]);
        encoding->bytes += pwr_mask_bytes(encoding->masks[i]);
    }
    return encoding;
}

/* A second form costs memory, and a preview is followed by the exact form, so it must save much. */
static struct pwr_encoding *make_encoding_if_smaller(struct pwr_tile_encoder *encoder,
                                                     const pwr_glyph_placements *glyphs,
                                                     const struct pwr_encoding *exact)
{
    bool pays = 4 * (size_t)encoder->output->len < 3 * g_bytes_get_size(exact->data);
    return pays ? make_encoding(encoder, glyphs, copy_output(encoder)) : NULL;
}

static void put_byte(struct pwr_tile_encoder *encoder, uint8_t byte)
{
    g_byte_array_append(encoder->output, &byte, 1);
}

static void begin(struct pwr_tile_encoder *encoder, enum pwr_tile_coding coding,
                  const pwr_glyph_placements *glyphs)
{
    g_byte_array_set_size(encoder->output, 0);
    if (coding == PWR_CODING_GLYPHS && glyphs->count == 0)
        return;
    put_byte(encoder, coding);
    pwr_glyphs_write(glyphs, encoder->output);
}

struct pwr_encoding *pwr_tile_encode(struct pwr_tile_encoder *encoder,
                                     const struct pwr_tile_source *source, uint64_t seed)
{
    const struct pwr_tile_body *body = source->body;
    if (body && body->compressed && source->glyphs.count == 0) {
        struct pwr_encoding *encoding =
            make_encoding(encoder, &source->glyphs, g_bytes_ref(body->bytes));
        size_t size;
        const void *bytes = g_bytes_get_data(body->bytes, &size);
        encoding->hash = XXH3_128bits_withSeed(bytes, size, seed);
        return encoding;
    }
    begin(encoder, PWR_CODING_GLYPHS, &source->glyphs);
    XXH3_128bits_reset_withSeed(encoder->digest, seed);
    XXH3_128bits_update(encoder->digest, encoder->output->data, encoder->output->len);
    if (body)
        pwr_pixels_write_body(encoder->writer, body, encoder->digest, encoder->output);
    else
        pwr_pixels_write(encoder->writer, &source->background, source->thorough, encoder->digest,
                         encoder->output);
    struct pwr_encoding *encoding = make_encoding(encoder, &source->glyphs, copy_output(encoder));
    encoding->hash = XXH3_128bits_digest(encoder->digest);
    return encoding;
}

static struct pwr_tile_view scratch_view(struct pwr_tile_encoder *encoder, int index)
{
    return (struct pwr_tile_view){encoder->scratch[index], .stride = PWR_TILE_MAX_EXTENT};
}

bool pwr_tile_may_have_preview(const struct pwr_lossy_regions *regions)
{
    size_t blocks = 0;
    for (int row = 0; row < PWR_LOSSY_BLOCKS; row++)
        for (int column = 0; column < PWR_LOSSY_BLOCKS; column++)
            blocks += regions->blocks[row][column].rows != 0;
    return 4 * blocks * MAX_BLOCK_SAVING >= PWR_MIN_PREVIEW_BYTES;
}

struct pwr_encoding *pwr_tile_encode_preview(struct pwr_tile_encoder *encoder,
                                             const struct pwr_tile_source *source,
                                             const struct pwr_encoding *exact)
{
    struct pwr_lossy_header header = {0};
    size_t exact_bytes = g_bytes_get_size(exact->data);
    if (!source->lossy_regions || source->body || exact_bytes < PWR_MIN_PREVIEW_BYTES)
        return NULL;
    size_t blocks = pwr_lossy_select(&source->background, source->lossy_regions, header.blocks);
    if (4 * blocks * MAX_BLOCK_SAVING < exact_bytes || blocks * MIN_BLOCK_BYTES > exact_bytes)
        return NULL;
    GByteArray *output = encoder->output;
    begin(encoder, PWR_CODING_GLYPHS, &source->glyphs);
    put_byte(encoder, PWR_CODING_LOSSY);
    guint start = output->len;
    g_byte_array_set_size(output, start + sizeof header);
    pwr_lossy_write(&source->background, source->lossy_regions, header.blocks, output);
    header.jpeg_bytes = output->len - start - sizeof header;
    memcpy(output->data + start, &header, sizeof header);

    struct pwr_tile_view rest = scratch_view(encoder, 0);
    pwr_tile_copy(&source->background, &rest);
    pwr_lossy_erase(&rest, source->lossy_regions, header.blocks);
    pwr_pixels_write(encoder->writer, &rest, source->thorough, NULL, output);
    struct pwr_encoding *preview = make_encoding_if_smaller(encoder, &source->glyphs, exact);
    if (preview)
        preview->hash = XXH3_128bits(&exact->hash, sizeof exact->hash);
    return preview;
}

static GHashTable *masks_of(const struct pwr_encoding *encoding)
{
    GHashTable *masks = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < encoding->mask_count; i++)
        g_hash_table_insert(masks, GUINT_TO_POINTER(encoding->masks[i]->id),
                            (void *)encoding->masks[i]);
    return masks;
}

static void check_own_tile(const struct pwr_error *error)
{
    if (error->code != PWR_OK)
        g_error("cannot decode a tile of our own: %s", error->message);
}

void pwr_tile_decode_own(struct pwr_tile_encoder *encoder, const struct pwr_encoding *encoding,
                         struct pwr_tile_view *tile)
{
    g_autoptr(GHashTable) masks = masks_of(encoding);
    struct pwr_error error = {0};
    size_t size;
    const uint8_t *data = g_bytes_get_data(encoding->data, &size);
    pwr_tile_decode(encoder->decoder, data, size, (struct pwr_tile_references){.masks = masks},
                    tile, &error);
    check_own_tile(&error);
}

struct pwr_encoding *pwr_tile_encode_rounded(struct pwr_tile_encoder *encoder,
                                             const struct pwr_encoding *exact)
{
    g_autoptr(GHashTable) masks = masks_of(exact);
    struct pwr_error error = {0};
    size_t size;
    const uint8_t *data = g_bytes_get_data(exact->data, &size);
    size_t start = 0;
    encoder->added.count = 0;
    if (data[0] == PWR_CODING_GLYPHS)
        start = 1 + pwr_glyphs_read(data + 1, size - 1, masks, &encoder->added, &error);
    struct pwr_tile_view background = scratch_view(encoder, 0);
    pwr_tile_decode(encoder->decoder, data + start, size - start, (struct pwr_tile_references){0},
                    &background, &error);
    check_own_tile(&error);

    pwr_tile_round(&background);
    begin(encoder, PWR_CODING_GLYPHS, &encoder->added);
    pwr_pixels_write(encoder->writer, &background, true, NULL, encoder->output);
    struct pwr_encoding *preview = make_encoding_if_smaller(encoder, &encoder->added, exact);
    if (preview)
        preview->hash = XXH3_128bits_withSeed(&exact->hash, sizeof exact->hash, PWR_ROUNDING_ERROR);
    return preview;
}

/* The slot that holds an equal placement, or else the free one where it belongs. */
static const void **find_placement(struct pwr_tile_encoder *encoder, uint32_t slots,
                                   const struct pwr_glyph_placement *glyph)
{
    uint32_t slot = ((uint32_t)glyph->x * 4099 + (uint32_t)glyph->y) * 0x9E3779B1U >> 16;
    for (;; slot++) {
        const struct pwr_glyph_placement *held = encoder->slots[slot % slots];
        if (!held || (held->mask == glyph->mask && held->x == glyph->x && held->y == glyph->y &&
                      held->color == glyph->color))
            return &encoder->slots[slot % slots];
    }
}

/* False for a glyph that was there before, in the background's pixels. */
static bool changes_most_of_its_ink(const struct pwr_glyph_placement *glyph,
                                    const struct pwr_tile_view *base,
                                    const struct pwr_tile_view *target)
{
    struct pwr_irect whole = pwr_glyph_bounds(glyph);
    struct pwr_irect area =
        pwr_irect_intersect(whole, (struct pwr_irect){0, 0, base->width, base->height});
    int balance = 0;
    for (int32_t y = area.top; y < area.bottom; y++) {
        const uint8_t *coverage = glyph->mask->coverage + (y - whole.top) * glyph->mask->width;
        for (int32_t x = area.left; x < area.right; x++) {
            int ink = coverage[x - whole.left];
            balance += pwr_tile_row(base, y)[x] == pwr_tile_row(target, y)[x] ? -ink : ink;
        }
    }
    return balance > 0;
}

/* `base` is the last tile that was restored. */
static void find_added_glyphs(struct pwr_tile_encoder *encoder, const pwr_glyph_placements *glyphs,
                              const struct pwr_tile_view *base, const struct pwr_tile_view *target)
{
    const pwr_glyph_placements *before = pwr_tile_decoder_glyphs(encoder->decoder);
    uint32_t slots = clear_slots(encoder, before->count);
    for (uint32_t i = 0; i < before->count; i++)
        *find_placement(encoder, slots, &before->items[i]) = &before->items[i];
    encoder->added.count = 0;
    for (uint32_t i = 0; i < glyphs->count; i++) {
        const struct pwr_glyph_placement *glyph = &glyphs->items[i];
        if (!*find_placement(encoder, slots, glyph) && changes_most_of_its_ink(glyph, base, target))
            *pwr_array_push(&encoder->added) = *glyph;
    }
}

/* Leaves the XOR of the two in `changes`, and returns its bounds. Counts the pixels that differ. */
static struct pwr_irect find_changes(const struct pwr_tile_view *changes,
                                     const struct pwr_tile_view *target, int32_t *count)
{
    struct pwr_irect bounds = {target->width, target->height, 0, 0};
    for (int32_t y = 0; y < target->height; y++) {
        uint32_t *row = pwr_tile_row(changes, y);
        const uint32_t *wanted = pwr_tile_row(target, y);
        int32_t left = 0;
        int32_t right = target->width;
        if (memcmp(row, wanted, right * sizeof *row) == 0) {
            memset(row, 0, right * sizeof *row);
            continue;
        }
        int32_t differing = 0;
        for (int32_t x = 0; x < right; x++)
            differing += (row[x] ^= wanted[x]) != 0;
        *count += differing;
        while (row[left] == 0)
            left++;
        while (row[right - 1] == 0)
            right--;
        bounds = (struct pwr_irect){MIN(bounds.left, left), MIN(bounds.top, y),
                                    MAX(bounds.right, right), y + 1};
    }
    return bounds;
}

struct pwr_encoding *pwr_tile_encode_delta(struct pwr_tile_encoder *encoder,
                                           const struct pwr_tile_source *source,
                                           const struct pwr_encoding *exact,
                                           const struct pwr_encoding *base)
{
    struct pwr_tile_view changes = scratch_view(encoder, 0);
    struct pwr_tile_view target = source->background;
    pwr_tile_decode_own(encoder, base, &changes);
    if (changes.width != target.width || changes.height != target.height)
        return NULL;
    if (source->glyphs.count > 0) {
        target = scratch_view(encoder, 1);
        pwr_tile_copy(&source->background, &target);
        pwr_glyphs_blend(&source->glyphs, &target);
    }
    find_added_glyphs(encoder, &source->glyphs, &changes, &target);
    pwr_glyphs_blend(&encoder->added, &changes);
    int32_t count = 0;
    struct pwr_irect bounds = find_changes(&changes, &target, &count);
    if (2 * count > target.width * target.height)
        return NULL;

    begin(encoder, PWR_CODING_DELTA, &encoder->added);
    put_byte(encoder, count > 0);
    if (count > 0) {
        put_byte(encoder, (uint8_t)bounds.left);
        put_byte(encoder, (uint8_t)bounds.top);
        pwr_pixels_write(encoder->writer,
                         &(struct pwr_tile_view){pwr_tile_row(&changes, bounds.top) + bounds.left,
                                                 bounds.right - bounds.left,
                                                 bounds.bottom - bounds.top, changes.stride},
                         source->thorough, NULL, encoder->output);
    }
    return make_encoding_if_smaller(encoder, &encoder->added, exact);
}
