/*
 * What must not change a picture, tried on random scenes. A failure is shrunk to the ops that cause
 * it. PAINTWIRE_SEEDS=N tries more scenes than usual.
 */
#include "raster/cpu/cpu.h"
#include "tests/support/codec/op_samples.h"
#include "tests/support/raster/record_pixels.h"
#include "tests/support/test.h"

#define SIDE 160
#define ROOMY_CACHE (16 << 20)

struct difference {
    int pixels; /* that are off by more than the tolerance */
    int most;   /* of any channel */
    int x, y;   /* where that is */
};

struct trial {
    const struct pwr_op *ops;
    size_t count;
    uint32_t seed;
};

struct property {
    struct difference (*measure)(const struct trial *trial);
    unsigned without;   /* of enum random_feature */
    int allowed_pixels; /* in one scene */
};

static struct difference compare(const uint32_t *expected, int stride, const uint32_t *actual,
                                 int width, int height, int tolerance)
{
    struct difference difference = {0};
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const uint8_t *a = (const uint8_t *)&expected[y * stride + x];
            const uint8_t *b = (const uint8_t *)&actual[y * width + x];
            int most = 0;
            for (int channel = 0; channel < 4; channel++)
                most = MAX(most, abs(a[channel] - b[channel]));
            difference.pixels += most > tolerance;
            if (most > difference.most)
                difference = (struct difference){difference.pixels, most, x, y};
        }
    }
    return difference;
}

/* Both show a square of SIDE pixels. */
static struct difference compare_views(struct record_pixels_params a, struct record_pixels_params b,
                                       int tolerance)
{
    g_autofree uint32_t *expected = record_pixels(&a);
    g_autofree uint32_t *actual = record_pixels(&b);
    return compare(expected, SIDE, actual, SIDE, SIDE, tolerance);
}

/* The scene, at a scale that depends on the seed, with its top left at this pixel on both axes. */
static struct record_pixels_params view_at(const struct trial *trial, int32_t origin)
{
    double scale = (double[]){1, 0.5, 2}[trial->seed % 3];
    const struct pwr_record *scene = kept(make_record(trial->ops, trial->count));
    const struct pwr_record *moved =
        kept(make_record(OPS(OP(TRANSLATE, .vector = {origin / scale, origin / scale}),
                             OP(DRAW_RECORD, .record.record = scene))));
    return (struct record_pixels_params){moved,
                                         {scale, scale, 1 + (trial->seed % 5 > 2), scale},
                                         {origin, origin, origin + SIDE, origin + SIDE},
                                         NULL,
                                         ROOMY_CACHE};
}

static struct record_pixels_params view_over_corner(const struct trial *trial)
{
    return view_at(trial, PWR_TILE_SIZE - 64);
}

static bool fails(const struct property *property, const struct trial *trial)
{
    bool failed = property->measure(trial).pixels > property->allowed_pixels;
    release_kept(NULL);
    return failed;
}

/* Keeps the change if the scene still fails with it. */
static void try_change(const struct property *property, const struct trial *trial,
                       struct pwr_op *op, struct pwr_op simpler)
{
    struct pwr_op before = *op;
    *op = simpler;
    if (!fails(property, trial))
        *op = before;
}

static void shrink_op(const struct property *property, const struct trial *trial, struct pwr_op *op)
{
    if (op->type == PWR_OP_SAVE || op->type == PWR_OP_RESTORE)
        return;
    bool is_layer = op->type == PWR_OP_SAVE_LAYER || op->type == PWR_OP_SAVE_LAYER_ALPHA ||
                    op->type == PWR_OP_SAVE_PINNED;
    try_change(property, trial, op, (struct pwr_op){.type = is_layer ? PWR_OP_SAVE : PWR_OP_NOOP});
    for (int effect = 0; effect < 7 && op_has_paint(op->type); effect++) {
        struct pwr_op simpler = *op;
        struct pwr_paint *paint = &simpler.paint;
        simpler.filter = effect == 0 ? NULL : simpler.filter;
        simpler.shadow.color.alpha = effect == 1 ? 0 : simpler.shadow.color.alpha;
        paint->shader = effect == 2 ? NULL : paint->shader;
        paint->color_filter = effect == 3 ? NULL : paint->color_filter;
        paint->mask_blur.sigma = effect == 4 ? 0 : paint->mask_blur.sigma;
        paint->stroke.dash = effect == 5 ? NULL : paint->stroke.dash;
        paint->blend_mode = effect == 6 ? PWR_BLEND_SOURCE_OVER : paint->blend_mode;
        try_change(property, trial, op, simpler);
    }
}

static void print_op(const struct pwr_op *op, size_t place)
{
    const struct pwr_paint *paint = &op->paint;
    if (op->type == PWR_OP_NOOP || op->type == PWR_OP_SAVE)
        return;
    print_message("  %zu %s", place, pwr_op_name(op->type));
    if (op_has_paint(op->type))
        print_message(": antialias %d, style %d, width %g, dash %d, blend %d, blur %g, shader %d, "
                      "colour filter %d, filter %d, shadow %d",
                      paint->antialias, paint->style, paint->stroke.width,
                      paint->stroke.dash != NULL, paint->blend_mode, paint->mask_blur.sigma,
                      paint->shader ? (int)paint->shader->kind : -1,
                      paint->color_filter ? (int)paint->color_filter->kind : -1,
                      op->filter ? (int)op->filter->kind : -1, op->shadow.color.alpha > 0);
    print_message("\n");
}

static void report(const struct property *property, const struct trial *trial, struct pwr_op *ops)
{
    for (size_t i = trial->count; i-- > 0;)
        shrink_op(property, trial, &ops[i]);
    struct difference difference = property->measure(trial);
    print_message("seed %u: %d pixels are off, by up to %d at %d, %d, with these ops:\n",
                  trial->seed, difference.pixels, difference.most, difference.x, difference.y);
    for (size_t i = 0; i < trial->count; i++)
        print_op(&ops[i], i);
}

static void check(struct property property)
{
    uint32_t seeds = seed_count(24);
    int failures = 0;
    for (uint32_t seed = 0; seed < seeds; seed++) {
        unsigned without =
            property.without | (seed % 4 ? RANDOM_RECORDS : 0); /* they do not shrink */
        g_autoptr(random_ops) scene =
            random_ops_create(&(struct random_ops_params){seed, 24, SIDE, without});
        struct trial trial = {scene->ops, scene->count, seed};
        if (fails(&property, &trial)) {
            report(&property, &trial, scene->ops);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

static struct difference measure_area(const struct trial *trial)
{
    struct record_pixels_params view = view_over_corner(trial);
    g_autofree uint32_t *whole = record_pixels(&view);
    g_autoptr(GRand) random = g_rand_new_with_seed(trial->seed);
    int x = g_rand_int_range(random, 0, SIDE / 2);
    int y = g_rand_int_range(random, 0, SIDE / 2);
    int width = g_rand_int_range(random, 1, SIDE / 2);
    int height = g_rand_int_range(random, 1, SIDE / 2);
    int32_t left = view.rect.left + x;
    int32_t top = view.rect.top + y;
    view.rect = (struct pwr_irect){left, top, left + width, top + height};
    g_autofree uint32_t *part = record_pixels(&view);
    return compare(whole + y * SIDE + x, SIDE, part, width, height, 0);
}

static void pixels_do_not_depend_on_the_area_asked_for(G_GNUC_UNUSED void **state)
{
    check((struct property){.measure = measure_area});
}

static struct difference measure_budgets(const struct trial *trial)
{
    struct record_pixels_params roomy = view_over_corner(trial);
    struct record_pixels_params tight = roomy;
    tight.cache_bytes = trial->seed % 2 ? 0 : 4096;
    return compare_views(roomy, tight, 0);
}

static void pixels_do_not_depend_on_the_cache_budgets(G_GNUC_UNUSED void **state)
{
    check((struct property){.measure = measure_budgets});
}

static struct difference measure_instruction_sets(const struct trial *trial)
{
    struct record_pixels_params best = view_over_corner(trial);
    struct record_pixels_params other = best;
    struct difference difference = {0};
    for (const char *const *set = pwr_backend_instruction_sets() + 1; *set && !difference.pixels;
         set++) {
        other.instruction_set = *set;
        difference = compare_views(best, other, 2);
    }
    return difference;
}

static void instruction_sets_agree_within_two_levels(G_GNUC_UNUSED void **state)
{
    if (!pwr_backend_instruction_sets()[1])
        skip();
    check((struct property){.measure = measure_instruction_sets});
}

static struct difference measure_any_move(const struct trial *trial)
{
    int32_t origin = PWR_TILE_SIZE - 20 - (int32_t)(trial->seed * 37 % (SIDE - 40));
    return compare_views(view_at(trial, 0), view_at(trial, origin), 2);
}

/*
 * Dither and the downsampling of blurs are anchored to the layer. A tile's border moves the edges
 * that it cuts by a hair, which can change a stray pixel where contours cross.
 */
static void a_scene_shows_no_seam_when_moved_over_a_tile_corner(G_GNUC_UNUSED void **state)
{
    check((struct property){measure_any_move,
                            .without = RANDOM_DITHER | RANDOM_BLURS | RANDOM_HARD_EDGES,
                            .allowed_pixels = 2});
}

static struct difference measure_aligned_move(const struct trial *trial)
{
    return compare_views(view_at(trial, 0), view_over_corner(trial), 2);
}

static void blurs_show_no_seam_when_moved_by_a_multiple_of_64(G_GNUC_UNUSED void **state)
{
    check((struct property){measure_aligned_move, .without = RANDOM_HARD_EDGES});
}

/* Rounding may put a hard edge on the other side of a pixel's centre; a seam is a whole line. */
static void hard_edges_show_no_seam_either(G_GNUC_UNUSED void **state)
{
    check((struct property){measure_aligned_move, .allowed_pixels = SIDE * SIDE / 2000});
}

/* Lets every draw reach everywhere, except in the shared records that the scene draws. */
static void forget_bounds(const struct pwr_draw_list *immutable_size, int records_to_enter)
{
    struct pwr_draw_list *list = (struct pwr_draw_list *)immutable_size;
    list->bounds = PWR_RECT_EVERYTHING;
    list->index = NULL;
    for (uint32_t i = 0; i < list->count; i++) {
        struct pwr_draw *draw = (struct pwr_draw *)&list->draws[i];
        draw->bounds = PWR_RECT_EVERYTHING;
        if (draw->kind == PWR_DRAW_LAYER || draw->kind == PWR_DRAW_PINNED)
            forget_bounds(pwr_draw_inner_list(draw), records_to_enter);
        else if (draw->kind == PWR_DRAW_INSTANCES)
            ((struct pwr_instances *)draw->instances)->index = NULL;
        else if (draw->kind == PWR_DRAW_RECORD && records_to_enter > 0)
            forget_bounds(&draw->record->list, records_to_enter - 1);
    }
}

static struct difference measure_bounds(const struct trial *trial)
{
    struct record_pixels_params unbounded = view_over_corner(trial);
    forget_bounds(&unbounded.record->list, 1);
    return compare_views(unbounded, view_over_corner(trial), 2);
}

static void bounds_cut_nothing_off(G_GNUC_UNUSED void **state)
{
    check((struct property){measure_bounds, .without = RANDOM_HARD_EDGES});
}

/* Both the rect and the clip end a quarter of the way into a pixel, which is 3/4 covered. */
static void a_rect_that_ends_on_its_records_clip_is_antialiased_once(G_GNUC_UNUSED void **state)
{
    struct pwr_rect frame = {4.25F, 0, 16, 16};
    const struct pwr_record *nested =
        kept(make_record(OPS(OP(DRAW_RECT, .paint = PWR_PAINT_DEFAULT, .rect = frame))));
    const struct pwr_record *scene =
        kept(make_record(OPS(OP(CLIP_RECT, .clip = {.rect = frame, .antialias = true}),
                             OP(DRAW_RECORD, .record.record = nested))));
    g_autofree uint32_t *pixels = record_pixels(&(struct record_pixels_params){
        scene, pwr_scale_uniform(1), {4, 8, 5, 9}, NULL, ROOMY_CACHE});
    assert_in_range(pixels[0] >> 24, 190, 193);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING_TEST(pixels_do_not_depend_on_the_area_asked_for),
        KEEPING_TEST(pixels_do_not_depend_on_the_cache_budgets),
        KEEPING_TEST(instruction_sets_agree_within_two_levels),
        KEEPING_TEST(a_scene_shows_no_seam_when_moved_over_a_tile_corner),
        KEEPING_TEST(blurs_show_no_seam_when_moved_by_a_multiple_of_64),
        KEEPING_TEST(hard_edges_show_no_seam_either),
        KEEPING_TEST(bounds_cut_nothing_off),
        KEEPING_TEST(a_rect_that_ends_on_its_records_clip_is_antialiased_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
