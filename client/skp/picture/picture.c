#include "client/skp/picture/picture.h"

#include <string.h>

#include "client/skp/font/font.h"
#include "client/skp/picture/effect.h"
#include "client/skp/picture/mesh.h"
#include "client/skp/picture/path.h"
#include "client/skp/picture/playback.h"
#include "client/skp/picture/text.h"

#define TAG(a, b, c, d) ((uint32_t)(a) << 24 | (b) << 16 | (c) << 8 | (d))
#define MAGIC "skiapict"
#define MAGIC_SIZE (sizeof MAGIC - 1)

static const struct pwr_skp_picture *read_picture(struct pwr_skp_reader *reader, bool embedded);

static const void *read_entry(struct pwr_skp_reader *reader, enum pwr_skp_table table,
                              bool embedded)
{
    switch (table) {
    case PWR_SKP_PAINTS:
        return pwr_skp_read_paint(reader);
    case PWR_SKP_PATHS:
        return pwr_skp_read_path(reader);
    case PWR_SKP_BLOBS:
        return pwr_skp_read_blob(reader);
    case PWR_SKP_MESHES:
        return pwr_skp_read_mesh(reader);
    case PWR_SKP_IMAGES:
        return pwr_skp_read_image(reader);
    default:
        return read_picture(reader, embedded);
    }
}

static void read_table(struct pwr_skp_reader *reader, struct pwr_skp_contents *contents,
                       enum pwr_skp_table table, bool embedded)
{
    uint32_t count = pwr_skp_read_word(reader);
    if (table == PWR_SKP_PATHS)
        count = pwr_skp_read_word(reader);
    for (uint32_t i = 0; i < count && !pwr_skp_failed(reader->importer); i++)
        g_ptr_array_add(contents->tables[table], (void *)read_entry(reader, table, embedded));
}

/* A chunk of an embedded picture, or one inside a file's `aray` chunk. */
static void read_inner_chunk(struct pwr_skp_reader *reader, uint32_t tag,
                             struct pwr_skp_contents *contents)
{
    static const uint32_t table_tags[PWR_SKP_TABLE_COUNT] = {
        [PWR_SKP_PAINTS] = TAG('p', 'n', 't', ' '), [PWR_SKP_PATHS] = TAG('p', 't', 'h', ' '),
        [PWR_SKP_BLOBS] = TAG('b', 'l', 'o', 'b'),  [PWR_SKP_MESHES] = TAG('v', 'e', 'r', 't'),
        [PWR_SKP_IMAGES] = TAG('i', 'm', 'a', 'g'), [PWR_SKP_PICTURES] = TAG('p', 'c', 't', 'r')};
    for (int table = 0; table < PWR_SKP_TABLE_COUNT; table++) {
        if (tag == table_tags[table]) {
            read_table(reader, contents, table, true);
            return;
        }
    }

    uint32_t count = pwr_skp_read_word(reader);
    if (tag == TAG('r', 'e', 'a', 'd'))
        contents->ops = pwr_skp_take_array(reader);
    else if (tag != TAG('s', 'l', 'u', 'g') && tag != TAG('d', 'r', 'a', 'w'))
        pwr_skp_expect(reader, false, "a table is of an unknown kind");
    else if (count > 0)
        pwr_skp_refuse(reader->importer, "a slug or a drawable");
}

static void read_effect_names(struct pwr_skp_reader *reader, GPtrArray *names)
{
    struct pwr_skp_reader chunk = pwr_skp_take(reader, pwr_skp_read_word(reader));
    for (uint32_t count = pwr_skp_read_count(&chunk, 1); count > 0; count--) {
        struct pwr_skp_reader name = pwr_skp_take(&chunk, pwr_skp_read_packed(&chunk));
        g_ptr_array_add(names, g_strcanon(pwr_skp_read_text(&name),
                                          G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_", '?'));
    }
}

static void read_outer_chunk(struct pwr_skp_reader *reader, uint32_t tag,
                             struct pwr_skp_contents *contents)
{
    switch (tag) {
    case TAG('r', 'e', 'a', 'd'):
        contents->ops = pwr_skp_take(reader, pwr_skp_read_word(reader));
        break;
    case TAG('f', 'a', 'c', 't'):
        read_effect_names(reader, reader->names->effects);
        break;
    case TAG('t', 'p', 'f', 'c'):
        for (uint32_t count = pwr_skp_read_count(reader, 1); count > 0; count--)
            g_ptr_array_add(reader->names->fonts, pwr_skp_read_font(reader));
        break;
    case TAG('a', 'r', 'a', 'y'): {
        struct pwr_skp_reader tables = pwr_skp_take(reader, pwr_skp_read_word(reader));
        while (pwr_skp_left(&tables) > 0)
            read_inner_chunk(&tables, pwr_skp_read_word(&tables), contents);
        break;
    }
    case TAG('p', 'c', 't', 'r'):
        read_table(reader, contents, PWR_SKP_PICTURES, false);
        break;
    default:
        pwr_skp_expect(reader, false, "a chunk is of an unknown kind");
    }
}

static void read_chunks(struct pwr_skp_reader *reader, bool embedded,
                        struct pwr_skp_contents *contents)
{
    for (;;) {
        uint32_t tag = pwr_skp_read_word(reader);
        if (tag == TAG('e', 'o', 'f', ' ') || pwr_skp_failed(reader->importer))
            return;
        if (embedded)
            read_inner_chunk(reader, tag, contents);
        else
            read_outer_chunk(reader, tag, contents);
    }
}

/* Returns false if no chunks follow. */
static bool read_header(struct pwr_skp_reader *reader, bool embedded, struct pwr_rect *cull)
{
    if (embedded)
        pwr_skp_read_word(reader); /* the size of the magic */
    char magic[MAGIC_SIZE];
    pwr_skp_read(reader, magic, sizeof magic);
    pwr_skp_expect(reader, memcmp(magic, MAGIC, MAGIC_SIZE) == 0, "a nested picture has no header");
    uint32_t version = pwr_skp_read_word(reader);
    if (version < PWR_SKP_OLDEST_VERSION || version > PWR_SKP_NEWEST_VERSION)
        pwr_fail(reader->importer->error, PWR_ERROR_UNSUPPORTED,
                 "the picture has version %u, and only versions %d to %d are supported", version,
                 PWR_SKP_OLDEST_VERSION, PWR_SKP_NEWEST_VERSION);
    *cull = pwr_skp_read_rect(reader);

    uint32_t form = 0;
    pwr_skp_read(reader, &form, embedded ? 4 : 1);
    if (form > 1)
        pwr_skp_refuse(reader->importer, "a picture in an application's own encoding");
    return form == 1;
}

static uint32_t read_and_play(struct pwr_skp_reader *reader, bool embedded, struct pwr_rect *cull)
{
    struct pwr_skp_contents contents = {.ops = pwr_skp_take(reader, 0)};
    for (int table = 0; table < PWR_SKP_TABLE_COUNT; table++)
        contents.tables[table] = g_ptr_array_new();
    if (read_header(reader, embedded, cull))
        read_chunks(reader, embedded, &contents);
    uint32_t record = pwr_skp_failed(reader->importer) ? 0 : pwr_skp_play(&contents);
    for (int table = 0; table < PWR_SKP_TABLE_COUNT; table++)
        g_ptr_array_unref(contents.tables[table]);
    return record;
}

static const struct pwr_skp_picture *read_picture(struct pwr_skp_reader *reader, bool embedded)
{
    if (!pwr_skp_enter(reader))
        return NULL;
    struct pwr_skp_picture *picture =
        pwr_skp_own(reader->importer, pwr_object_create(sizeof *picture, NULL));
    if (embedded) {
        picture->record = read_and_play(reader, true, &picture->cull);
    } else {
        struct pwr_skp_names names = {.scope = pwr_skp_new_scope(reader->importer),
                                      .effects = g_ptr_array_new_with_free_func(g_free),
                                      .fonts = g_ptr_array_new()};
        struct pwr_skp_reader inside = *reader;
        inside.names = &names;
        picture->record = read_and_play(&inside, false, &picture->cull);
        reader->at = inside.at;
        g_ptr_array_unref(names.effects);
        g_ptr_array_unref(names.fonts);
    }
    pwr_skp_leave(reader);
    return pwr_skp_failed(reader->importer) ? NULL : picture;
}

const struct pwr_skp_picture *pwr_skp_read_embedded_picture(struct pwr_skp_reader *reader)
{
    return read_picture(reader, true);
}

const struct pwr_skp_picture *pwr_skp_read_file(struct pwr_skp_importer *importer, GBytes *file)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    if (size < MAGIC_SIZE || memcmp(bytes, MAGIC, MAGIC_SIZE) != 0)
        return pwr_fail_null(importer->error, PWR_ERROR_MALFORMED, "%s",
                             size == 0 ? "the file is empty" : "not a Skia picture");
    struct pwr_skp_reader reader = {
        .at = bytes, .end = bytes + size, .importer = importer, .file = file};
    return read_picture(&reader, false);
}
