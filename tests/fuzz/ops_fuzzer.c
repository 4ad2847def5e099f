/* A buffer of paint ops, read into a record and then drawn and searched. Its first word picks the
 * scale, and whether scratch memory runs out on the way. */
#include "codec/base/scratch.h"
#include "codec/scene/view.h"
#include "server/text/excerpt.h"
#include "server/text/search.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutate.h"
#include "tests/support/codec/op_wire.h"
#include "tests/support/codec/random_ops.h"
#include "tests/support/codec/random_plots.h"
#include "tests/support/raster/record_pixels.h"

#define EXTENT 48
#define ENTRIES_PER_KIND 4

void fuzz_make_seeds(void)
{
    for (uint32_t seed = 0; seed < 400; seed++) {
        g_autoptr(random_ops) scene = random_ops_create(
            &(struct random_ops_params){seed, 1 + seed % 4 + seed / 300 * 12, EXTENT, 0});
        g_autoptr(op_wire) wire = op_wire_create();
        g_byte_array_append(wire->bytes, (const uint8_t[4]){0, seed % 5 ? 0 : seed / 5}, 4);
        op_wire_write(wire, scene->ops, scene->count);
        fuzz_add_seed(wire->bytes->data, wire->bytes->len);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    return mutate_words(data, size, max_size, random);
}

static const void *make_entry(struct random_source *source, enum pwr_entry_kind kind)
{
    struct pwr_record_link record = random_record(source);
    switch (kind) {
    case PWR_ENTRY_PATH:
        return random_path(source, random_rect(source), PWR_FILL_NONZERO);
    case PWR_ENTRY_BLOB:
        return random_blob(source);
    case PWR_ENTRY_IMAGE:
        return random_image(source);
    case PWR_ENTRY_SHADER:
        return random_shader(source);
    case PWR_ENTRY_ANIMATION:
        return random_keep(source, pwr_animation_create((struct pwr_point){9, 9}, &record, 1));
    case PWR_ENTRY_MEMORY:
        return random_memory(source, 4096);
    case PWR_ENTRY_POINTS:
        return random_points(source, 700);
    case PWR_ENTRY_SAMPLES: /* it has one x, so that it can follow itself, or many */
        return random_samples(source, 700, 20, random_one_in(source, 2) ? 20 : 200);
    case PWR_ENTRY_TYPEFACE:
        return random_blob(source)->runs->font.typeface;
    default:
        return record.record;
    }
}

/* Every id names something, so that a changed id still reaches the raster. */
static const void *find(G_GNUC_UNUSED void *user, enum pwr_entry_kind kind, uint32_t id,
                        G_GNUC_UNUSED struct pwr_error *error)
{
    static random_ops *owner;
    static const void *entries[PWR_ENTRY_RECORD + 1][ENTRIES_PER_KIND];
    if (!owner) {
        owner = random_ops_create(&(struct random_ops_params){.extent = EXTENT});
        for (int each = 0; each <= PWR_ENTRY_RECORD; each++)
            for (int i = 0; i < ENTRIES_PER_KIND; i++)
                entries[each][i] = make_entry(&owner->source, each);
    }
    return entries[kind][id % ENTRIES_PER_KIND];
}

static struct pwr_record *read_record(const uint8_t *data, size_t size, struct pwr_budget *budget)
{
    static const struct pwr_reader_callbacks callbacks = {.find = find};
    struct pwr_limits limits = pwr_default_limits;
    limits.record_work = 1 << 12;

    struct pwr_error error = {0};
    struct pwr_record_builder *builder = pwr_record_builder_create(&limits, budget);
    struct pwr_reader *reader =
        pwr_reader_create(&(struct pwr_reader_params){&callbacks, NULL, &limits, budget, 1});
    pwr_reader_read(reader, data, size, builder, &error);
    pwr_reader_destroy(reader);
    return pwr_record_builder_finish(builder, &error);
}

/* Whatever text the index has must be UTF-8 of the length that it states. */
static void query_text(const struct pwr_text_index *index, const struct pwr_scene *scene)
{
    struct pwr_text_work work = {.max_steps = UINT64_MAX};
    struct pwr_text_query *queries[PWR_QUERY_KIND_COUNT];
    for (int kind = 0; kind < PWR_QUERY_KIND_COUNT; kind++) {
        queries[kind] = pwr_text_query_create(kind, 0, (struct pwr_text_access){0});
        queries[kind]->area = PWR_BOX_EVERYTHING;
        queries[kind]->count = queries[kind]->end = 1000;
    }
    pwr_text_query_set_words(queries[PWR_QUERY_SEARCH], index->length % 2 ? "i" : "7 x");
    pwr_text_search(queries[PWR_QUERY_SEARCH], index, scene, &work);
    pwr_text_in_area(queries[PWR_QUERY_TEXT], index, scene, &work);
    pwr_text_between(queries[PWR_QUERY_COPY], index, scene, &work);
    const char *text = queries[PWR_QUERY_COPY]->copy.text;
    g_assert(g_utf8_validate(text, -1, NULL) &&
             g_utf8_strlen(text, -1) == MIN(index->length, 1000));
    for (int kind = 0; kind < PWR_QUERY_KIND_COUNT; kind++)
        pwr_release(queries[kind]);
}

static void index_text(const struct pwr_record *record, struct pwr_budget *budget)
{
    const float side = 1000;
    struct pwr_scene *scene = pwr_scene_create(1);
    scene->width = scene->height = side;
    scene->layers[0] = (struct pwr_layer){.scale = 1,
                                          .clip = {0, 0, side, side},
                                          .opacity = 1,
                                          .record_count = 1,
                                          .records = g_new(const struct pwr_record *, 1)};
    scene->layers[0].records[0] = pwr_retain(record);
    struct pwr_text_work work = {.budget = budget, .max_steps = 1 << 22};
    struct pwr_text_index *index = pwr_text_index_create(scene, NULL, &work);
    if (index)
        query_text(index, scene);
    pwr_release(index);
    pwr_release(scene);
}

static bool refuse(G_GNUC_UNUSED struct pwr_scratch_meter *meter, G_GNUC_UNUSED size_t needed)
{
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const double scales[] = {1, 0.37, 7, 1e-3, 1e3, PWR_VIEW_MIN_SCALE, PWR_VIEW_MAX_SCALE};
    if (size < 4)
        return 0;
    struct pwr_budget *budget = pwr_budget_create("fuzzer's", 64 << 20, NULL);
    struct pwr_record *record = read_record(data + 4, size - 4, budget);
    struct pwr_scratch_meter meter = {pwr_budget_create("scratch", SIZE_MAX, NULL),
                                      (size_t)data[1] * data[1] * 8, refuse};
    pwr_scratch_use_meter(data[1] % 4 == 1 ? &meter : NULL);
    if (record)
        g_free(record_pixels(&(struct record_pixels_params){
            record,
            pwr_scale_uniform(scales[data[0] % G_N_ELEMENTS(scales)]),
            {0, 0, EXTENT, EXTENT},
            NULL,
            1 << 20}));
    pwr_scratch_use_meter(NULL);
    if (record && record->list.has_text)
        index_text(record, budget);
    pwr_release(meter.held);
    pwr_release(record);
    g_assert(budget->used == 0);
    pwr_release(budget);
    return 0;
}
