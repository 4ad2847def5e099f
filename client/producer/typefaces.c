#include "client/producer/typefaces.h"

#include "codec/paint/wire/writer.h"

struct sent {
    uint32_t id;
    uint8_t glyphs[(UINT16_MAX + 1) / CHAR_BIT]; /* one bit each */
};

void pwr_typefaces_init(struct pwr_typefaces *typefaces, struct pwr_channel *channel)
{
    *typefaces = (struct pwr_typefaces){
        .channel = channel,
        .sent = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)pwr_release, g_free),
    };
}

void pwr_typefaces_finish(struct pwr_typefaces *typefaces)
{
    g_hash_table_unref(typefaces->sent);
}

uint32_t pwr_typefaces_use(struct pwr_typefaces *typefaces, const struct pwr_glyph_run *run)
{
    const struct pwr_typeface *typeface = run->font.typeface;
    struct sent *sent = g_hash_table_lookup(typefaces->sent, typeface);
    g_autoptr(GByteArray) bytes = NULL;
    if (!sent) {
        sent = g_new0(struct sent, 1);
        sent->id = ++typefaces->last_id;
        g_hash_table_insert(typefaces->sent, pwr_retain(typeface), sent);
        bytes = g_byte_array_new(); /* even a run without glyphs names its typeface */
    }
    for (uint32_t i = 0; i < run->count; i++) {
        uint16_t id = run->glyphs[i];
        uint8_t bit = 1 << id % CHAR_BIT;
        if (sent->glyphs[id / CHAR_BIT] & bit)
            continue;
        sent->glyphs[id / CHAR_BIT] |= bit;
        if (!bytes)
            bytes = g_byte_array_new();
        pwr_write_glyph(bytes, id, pwr_typeface_glyph(typeface, id));
    }
    if (bytes) {
        Pwr__Glyphs glyphs = PWR_MESSAGE(glyphs, .typeface = sent->id,
                                         .glyphs = (ProtobufCBinaryData){bytes->len, bytes->data});
        pwr_channel_add(typefaces->channel, &PWR_COMMAND(ADD_GLYPHS, add_glyphs, &glyphs));
    }
    return sent->id;
}

static gboolean delete_if_unused(void *typeface, void *value, void *channel)
{
    const struct sent *sent = value;
    if (pwr_object_is_shared(typeface))
        return false;
    pwr_channel_add_id(channel, PWR__COMMAND__ACTION_DELETE_TYPEFACES, sent->id);
    return true;
}

void pwr_typefaces_collect(struct pwr_typefaces *typefaces)
{
    g_hash_table_foreach_remove(typefaces->sent, delete_if_unused, typefaces->channel);
}
