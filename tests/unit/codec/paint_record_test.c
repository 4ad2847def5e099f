/* How ops resolve into draws, and the bounds of those. */
#include "codec/paint/model/equal.h"
#include "codec/paint/notes/find.h"
#include "tests/support/codec/op_samples.h"
#include "tests/support/test.h"

#define BUILD(...) ((const struct pwr_record *)kept(make_record(OPS(__VA_ARGS__))))
#define LIST(...) (&BUILD(__VA_ARGS__)->list)
#define assert_rect(rect, ...) assert_rect_near(rect, (struct pwr_rect){__VA_ARGS__})

static void assert_rect_near(struct pwr_rect rect, struct pwr_rect expected)
{
    assert_float_equal(rect.left, expected.left, 1e-3);
    assert_float_equal(rect.top, expected.top, 1e-3);
    assert_float_equal(rect.right, expected.right, 1e-3);
    assert_float_equal(rect.bottom, expected.bottom, 1e-3);
}

static struct pwr_op stroked(struct pwr_op op, float width)
{
    op.paint.style = PWR_STYLE_STROKE;
    op.paint.stroke.width = width;
    return op;
}

static const struct pwr_image_filter *blur(float sigma)
{
    return kept(pwr_image_filter_blur((struct pwr_point){sigma, sigma}, NULL));
}

static void restore_brings_back_the_matrix_and_the_clip(G_GNUC_UNUSED void **state)
{
    const struct pwr_draw_list *list =
        LIST(OP(TRANSLATE, .vector = {10, 0}), SAVE, OP(SCALE, .vector = {2, 3}), CLIP(0, 0, 4, 4),
             BOX(1, 1, 9, 9), OP(SET_MATRIX, .matrix = {1, 0, 0, 1, 0, 0}), BOX(0, 0, 11, 11),
             RESTORE, OP(ROTATE, .degrees = 90), BOX(9, 2, 1, 0));
    assert_rect(list->draws[0].bounds, 12, 3, 18, 12);
    assert_rect(list->draws[1].bounds, 10, 0, 11, 11);
    assert_ptr_equal(list->draws[0].clip, list->draws[1].clip);
    assert_rect(list->draws[2].bounds, 8, 1, 10, 9);
    assert_true(list->draws[2].matrix->a == 0);
    assert_null(list->draws[2].clip);
}

static void a_transparent_draw_vanishes_unless_it_can_change_pixels(G_GNUC_UNUSED void **state)
{
    struct pwr_op box = BOX(0, 0, 5, 5);
    box.paint.color.alpha = 0;
    assert_int_equal(LIST(box)->count, 0);
    box.filter = blur(1);
    assert_int_equal(LIST(box)->count, 1);
    box.filter = NULL;
    box.paint.blend_mode = PWR_BLEND_SOURCE;
    assert_int_equal(LIST(box)->count, 1);
}

static void what_cannot_be_seen_vanishes(G_GNUC_UNUSED void **state)
{
    struct pwr_op box = BOX(0, 0, 5, 5);
    assert_int_equal(LIST(OP(SCALE, .vector = {0, 1}), box)->count, 0);
    assert_int_equal(LIST(CLIP(1, 1, 1, 9), box)->count, 0);
    assert_int_equal(LIST(CLIP(6, 6, 9, 9), box)->count, 0);
    assert_int_equal(LIST(OP(CLIP_PATH, .clip.path = NULL), box)->count, 0);
    assert_int_equal(LIST(LAYER(.filter = blur(1)), RESTORE)->count, 0);
    assert_int_equal(LIST(DRAW(PATH, .path = NULL), DRAW(TEXT_BLOB, .text.blob = NULL))->count, 0);
    assert_int_equal(LIST(OP(CLIP_PATH, .clip.difference = true), box)->count, 1);
}

static void a_hairline_beside_the_clip_is_kept(G_GNUC_UNUSED void **state)
{
    const struct pwr_draw_list *list =
        LIST(CLIP(0, 10, 9, 20), DRAW(LINE, .line = {{0, 9.8F}, {5, 9.8F}}));
    assert_rect(list->bounds, 0, 10, 5, 10);
}

static void bounds_allow_for_strokes_miters_and_blurs(G_GNUC_UNUSED void **state)
{
    struct pwr_op triangle = DRAW(PATH, .path = sample_triangle(PWR_FILL_NONZERO));
    assert_rect(LIST(stroked(BOX(0, 0, 10, 10), 4))->bounds, -2, -2, 12, 12);
    assert_rect(LIST(stroked(triangle, 4))->bounds, -8, -8, 18, 18);
    triangle.paint.mask_blur.sigma = 2;
    assert_rect(LIST(OP(SCALE, .vector = {2, 2}), triangle)->bounds, -12, -12, 32, 32);
    assert_true(LIST(stroked(BOX(1e7F, 0, 1e7F, 1), 0.1F))->bounds.right > 1e7F);
}

static void unbounded_effects_reach_the_clip(G_GNUC_UNUSED void **state)
{
    struct pwr_op clip = CLIP(-50, -50, 50, 50);
    struct pwr_op layers[] = {LAYER(.layer = {true, .bounds = {0, 0, 1, 1}}), LAYER(),
                              LAYER(.layer.backdrop = blur(1))};
    layers[0].paint.blend_mode = PWR_BLEND_DESTINATION_IN;
    layers[1].paint.color_filter = kept(pwr_color_filter_create(
        &(struct pwr_color_filter){.kind = PWR_COLOR_FILTER_MATRIX, .matrix[19] = 1}));
    for (int i = 0; i < 3; i++) {
        const struct pwr_draw_list *list = LIST(clip, layers[i], RESTORE);
        assert_rect(list->bounds, -50, -50, 50, 50);
        assert_false(list->draws[0].layer->bounded);
        assert_int_equal(list->erases, i == 0);
        assert_int_equal(list->has_backdrop, i == 2);
    }
    const struct pwr_path *inverse = sample_triangle(PWR_FILL_INVERSE_NONZERO);
    assert_rect(LIST(clip, DRAW(PATH, .path = inverse))->bounds, -50, -50, 50, 50);
    assert_rect(
        LIST(OP(CLIP_PATH, .clip = {.path = inverse, true}), DRAW(COLOR, .filter = NULL))->bounds,
        0, 0, 10, 10);
}

static void a_layers_bounds_cut_its_content_before_the_filter(G_GNUC_UNUSED void **state)
{
    struct pwr_op layer = LAYER(.filter = blur(1), .layer = {true, .bounds = {0, 0, 5, 5}});
    assert_rect(LIST(OP(SCALE, .vector = {2, 1}), layer, BOX(1, 1, 99, 99), RESTORE)->bounds, -4,
                -2, 16, 8);
}

static void a_filter_brings_in_content_from_outside_the_clip(G_GNUC_UNUSED void **state)
{
    const struct pwr_image_filter *move =
        kept(pwr_image_filter_offset((struct pwr_point){-20, 0}, NULL));
    struct pwr_op op = DRAW(RECT, .filter = move, .rect = {21, 1, 25, 5});
    op.paint.blend_mode = PWR_BLEND_MULTIPLY;
    const struct pwr_draw *draw = LIST(CLIP(0, 0, 9, 9), op)->draws;
    assert_rect(draw->bounds, 1, 1, 5, 5);
    assert_int_equal(draw->paint->blend_mode, PWR_BLEND_MULTIPLY);
    assert_int_equal(draw->layer->list.draws->paint->blend_mode, PWR_BLEND_SOURCE_OVER);
    assert_null(draw->layer->list.draws->clip);
}

static void composed_filters_have_the_bounds_of_their_parts(G_GNUC_UNUSED void **state)
{
    struct pwr_rect source = {0, 0, 10, 10};
    struct pwr_rect far = {100, 100, 140, 120};
    struct pwr_point two = {2, 2};
    struct pwr_color black = {0, 0, 0, 1};
    const struct pwr_image_filter *filters[] = {
        kept(pwr_image_filter_drop_shadow((struct pwr_point){20, 0}, two, black, true, NULL)),
        kept(pwr_image_filter_drop_shadow((struct pwr_point){20, 0}, two, black, false, NULL)),
        kept(pwr_image_filter_crop(far, PWR_TILE_DECAL,
                                   kept(pwr_image_filter_crop(source, PWR_TILE_REPEAT, NULL)))),
    };
    assert_rect(pwr_image_filter_bounds(filters[0], source), 14, -6, 36, 16);
    assert_rect(pwr_image_filter_bounds(filters[1], source), 0, -6, 36, 16);
    assert_rect(pwr_image_filter_bounds(filters[2], source), 100, 100, 140, 120);
}

static void a_shadow_ignores_the_matrix(G_GNUC_UNUSED void **state)
{
    struct pwr_op op = DRAW(RECT, .shadow = {{1, 0, 0, 0.5F}, {30, 0}, 2}, .rect = {0, 0, 5, 5});
    op.paint.color.alpha = 0.5F;
    const struct pwr_draw *draws = LIST(OP(SCALE, .vector = {2, 2}), op)->draws;
    assert_rect(draws[0].bounds, 24, -6, 46, 16);
    assert_float_equal(draws[0].paint->mask_blur.sigma, 1, 0);
    assert_float_equal(draws[0].paint->color.alpha, 0.25, 0);
    assert_rect(draws[1].bounds, 0, 0, 10, 10);

    draws = LIST(OP(SCALE, .vector = {2, 4}), op)->draws;
    assert_int_equal(draws[0].kind, PWR_DRAW_LAYER);
    assert_rect(draws[0].bounds, 24, -6, 46, 26);
    assert_int_equal(draws[1].kind, PWR_DRAW_SHAPE);
}

static const struct pwr_draw *shadow_of_gradient(struct pwr_shader model, float last_alpha)
{
    struct pwr_gradient_stop stops[] = {{0, {1, 0, 0, 0.5F}}, {1, {0, 1, 0, last_alpha}}};
    model.matrix = PWR_MATRIX_IDENTITY;
    model.gradient.stops = stops;
    model.gradient.stop_count = 2;
    struct pwr_op op = DRAW(RECT, .shadow = {{0, 0, 1, 0.5F}, {3, 0}, 2}, .rect = {0, 0, 5, 5});
    op.paint.shader = kept(pwr_shader_create(&model));
    return LIST(op)->draws;
}

static void a_gradient_of_one_alpha_casts_a_flat_shadow(G_GNUC_UNUSED void **state)
{
    struct pwr_shader model = {.kind = PWR_SHADER_CONICAL,
                               .gradient = {.end = {1, 0}, .end_radius = 4}};
    const struct pwr_draw *shadow = shadow_of_gradient(model, 0.5F);
    assert_int_equal(shadow->kind, PWR_DRAW_SHAPE);
    assert_null(shadow->paint->shader);
    assert_float_equal(shadow->paint->color.alpha, 0.25, 0);

    assert_int_equal(shadow_of_gradient(model, 0.6F)->kind, PWR_DRAW_LAYER);
    model.gradient.end.x = 5; /* a cone, which leaves part of the rect unpainted */
    assert_int_equal(shadow_of_gradient(model, 0.5F)->kind, PWR_DRAW_LAYER);
}

static void an_images_source_is_cut_to_the_image(G_GNUC_UNUSED void **state)
{
    struct pwr_image_draw image = {
        sample_image(10, 10), {-10, 5, 10, 15}, .destination = {0, 0, 40, 20}};
    const struct pwr_image_draw *fitted = LIST(DRAW(IMAGE_RECT, .image = image))->draws->image;
    assert_rect(fitted->source, 0, 5, 10, 10);
    assert_rect(fitted->destination, 20, 0, 40, 10);
    assert_rect(LIST(DRAW(IMAGE, .image = image))->bounds, 0, 0, 10, 10);
}

static void an_arc_becomes_conics_or_an_oval(G_GNUC_UNUSED void **state)
{
    const struct pwr_draw *draws = LIST(DRAW(ARC, .arc = {{-4, -2, 4, 2}, 0, 90, true}),
                                        DRAW(ARC, .arc = {{-4, -2, 4, 2}, 10, -360, false}))
                                       ->draws;
    const struct pwr_outline *wedge = &draws[0].shape.path->outline;
    assert_memory_equal(wedge->verbs,
                        ((uint8_t[]){PWR_VERB_MOVE, PWR_VERB_LINE, PWR_VERB_CONIC, PWR_VERB_CLOSE}),
                        4);
    assert_float_equal(wedge->weights[0], G_SQRT2 / 2, 1e-6);
    assert_rect(draws[0].bounds, 0, 0, 4, 2);
    assert_int_equal(draws[1].shape.kind, PWR_SHAPE_OVAL);
}

static void radii_shrink_by_one_factor_until_they_fit(G_GNUC_UNUSED void **state)
{
    struct pwr_point radii[] = {{30, 4}, {10, 8}, {5, 0}, {-1, 3}};
    struct pwr_rrect rrect = pwr_rrect_make((struct pwr_rect){20, 100, 0, 0}, radii);
    struct pwr_rrect expected = {{0, 0, 20, 100}, {{15, 2}, {5, 4}, {0, 0}, {0, 0}}};
    assert_memory_equal(&rrect, &expected, sizeof rrect);
}

static void strips_and_fans_become_lists(G_GNUC_UNUSED void **state)
{
    struct pwr_point points[4] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}};
    struct pwr_vertices reversed = {4, 4, points, .indices = (uint32_t[]){3, 2, 1, 0}};
    const struct pwr_draw *draws =
        LIST(DRAW(VERTICES, .vertices = {PWR_VERTICES_STRIP, .mesh = {4, .positions = points}}),
             DRAW(VERTICES, .vertices = {PWR_VERTICES_FAN, .mesh = reversed}))
            ->draws;
    assert_memory_equal(draws[0].vertices->indices, ((uint32_t[]){0, 1, 2, 1, 2, 3}), 24);
    assert_memory_equal(draws[1].vertices->indices, ((uint32_t[]){3, 2, 1, 3, 1, 0}), 24);
}

static void text_is_bounded_by_its_glyphs(G_GNUC_UNUSED void **state)
{
    struct pwr_glyph_run run = {{sample_typeface(), 2, 0.5F, .skew_x = -0.25F},
                                2,
                                (uint16_t[]){1, 1},
                                .positions = (struct pwr_point[]){{0, 0}, {30, 0}}};
    const struct pwr_text_blob *blob =
        kept(pwr_text_blob_create(&run, 1, NULL, &(struct pwr_error){0}));
    assert_rect(blob->runs->glyph_bounds, -5, 0, 10, 20);
    assert_rect(LIST(DRAW(TEXT_BLOB, .text = {blob, {100, 0}}))->bounds, 95, 0, 140, 20);
}

static void skottie_draws_frame_t_fitted_to_its_rect(G_GNUC_UNUSED void **state)
{
    struct pwr_record_link frames[] = {{1, BUILD(BOX(0, 0, 1, 1))}, {2, BUILD(BOX(0, 0, 99, 99))}};
    struct pwr_op op = OP(DRAW_SKOTTIE, .skottie.destination = {0, 0, 40, 20});
    op.skottie.animation = kept(pwr_animation_create((struct pwr_point){10, 10}, frames, 2));
    op.skottie.t = 0.49F;
    assert_ptr_equal(LIST(op)->draws->record, frames[0].record);
    op.skottie.t = 1;
    const struct pwr_draw *draws = LIST(op, BOX(0, 0, 1, 1))->draws;
    assert_ptr_equal(draws[0].record, frames[1].record);
    assert_rect(draws[0].bounds, 10, 0, 30, 20);
    assert_rect(draws[1].bounds, 0, 0, 1, 1);
}

static void notes_are_found_through_records_and_clips(G_GNUC_UNUSED void **state)
{
    struct pwr_op ops[200];
    for (int i = 0; i < 200; i++)
        ops[i] = OP(CUSTOM_DATA, .note = {.rect = {10.0F * i, 0, 10.0F * i + 8, 8}, .id = i});
    const struct pwr_record *record =
        BUILD(OP(ANNOTATE, .note = {PWR_NOTE_LINK, {0, 0, 999, 9}, .text = "https://example.org"}),
              CLIP(0, 0, 999, 4), LAYER(), OP(SCALE, .vector = {2, 1}),
              OP(DRAW_RECORD, .record.record = kept(make_record(ops, 200))), RESTORE);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct pwr_found_note));
    pwr_record_find_notes(record, &(struct pwr_note_search){{145, 2, 145, 2}, found, 100, 1});
    assert_int_equal(found->len, 2);
    const struct pwr_found_note *notes = (void *)found->data;
    assert_string_equal(notes[1].note.text, "https://example.org");
    assert_int_equal(notes[0].note.id, 7);
    assert_rect(notes[0].bounds, 140, 0, 156, 4);
}

static void a_record_lists_each_image_once_with_where_it_shows(G_GNUC_UNUSED void **state)
{
    struct pwr_op image = DRAW(IMAGE, .image.image = sample_image(4, 4));
    struct pwr_op shaded = BOX(50, 50, 60, 60);
    shaded.paint.shader = kept(pwr_shader_create(
        &(struct pwr_shader){.kind = PWR_SHADER_IMAGE, .image = sample_image(1, 1)}));
    const struct pwr_record *record =
        BUILD(image, LAYER(.filter = blur(1)), shaded, RESTORE, OP(TRANSLATE, .vector = {10, 0}),
              OP(DRAW_RECORD, .record.record = BUILD(image, BOX(0, 0, 99, 99))));
    assert_int_equal(record->image_count, 2);
    assert_rect(record->images[0].bounds, 0, 0, 14, 4);
    assert_ptr_equal(record->images[1].image, shaded.paint.shader->image);
    assert_rect(record->images[1].bounds, 47, 47, 63, 63);
}

static void draws_compare_by_content(G_GNUC_UNUSED void **state)
{
    struct pwr_op first = DRAW(PATH, .path = sample_triangle(PWR_FILL_NONZERO));
    struct pwr_op same = DRAW(PATH, .path = sample_triangle(PWR_FILL_NONZERO));
    struct pwr_op other = DRAW(PATH, .path = sample_triangle(PWR_FILL_EVEN_ODD));
    const struct pwr_draw *draw = LIST(first)->draws;
    assert_true(pwr_draw_equal(draw, LIST(same)->draws));
    assert_false(pwr_draw_equal(draw, LIST(other)->draws));
    assert_false(pwr_draw_equal(draw, LIST(CLIP(-9, -9, 99, 99), same)->draws));
    same.paint.dither = true;
    assert_false(pwr_draw_equal(draw, LIST(same)->draws));

    const struct pwr_draw *layers = LIST(LAYER(), first, RESTORE, LAYER(), other, RESTORE)->draws;
    assert_false(pwr_draw_equal(&layers[0], &layers[1]));
    assert_true(pwr_draw_equal_outside(&layers[0], &layers[1]));
}

static void an_instance_takes_under_25_bytes(G_GNUC_UNUSED void **state)
{
    const uint32_t count = 100000;
    struct pwr_point *zeros = g_new0(struct pwr_point, count);
    struct pwr_instances set = {{PWR_SHAPE_OVAL, .rect = {0, 0, 1, 1}},
                                count,
                                zeros,
                                (void *)zeros,
                                .colors = (void *)zeros};
    struct pwr_budget *budget = kept(pwr_budget_create("test", SIZE_MAX, NULL));
    kept(try_record(OPS(DRAW(INSTANCES, .instances.set = set)), NULL, budget,
                    &(struct pwr_error){0}));
    g_free(zeros);
    assert_in_range(budget->used, 16 * count, 25 * count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING_TEST(restore_brings_back_the_matrix_and_the_clip),
        KEEPING_TEST(what_cannot_be_seen_vanishes),
        KEEPING_TEST(a_transparent_draw_vanishes_unless_it_can_change_pixels),
        KEEPING_TEST(a_hairline_beside_the_clip_is_kept),
        KEEPING_TEST(bounds_allow_for_strokes_miters_and_blurs),
        KEEPING_TEST(unbounded_effects_reach_the_clip),
        KEEPING_TEST(a_layers_bounds_cut_its_content_before_the_filter),
        KEEPING_TEST(a_filter_brings_in_content_from_outside_the_clip),
        KEEPING_TEST(composed_filters_have_the_bounds_of_their_parts),
        KEEPING_TEST(a_shadow_ignores_the_matrix),
        KEEPING_TEST(a_gradient_of_one_alpha_casts_a_flat_shadow),
        KEEPING_TEST(an_images_source_is_cut_to_the_image),
        KEEPING_TEST(an_arc_becomes_conics_or_an_oval),
        KEEPING_TEST(radii_shrink_by_one_factor_until_they_fit),
        KEEPING_TEST(strips_and_fans_become_lists),
        KEEPING_TEST(text_is_bounded_by_its_glyphs),
        KEEPING_TEST(skottie_draws_frame_t_fitted_to_its_rect),
        KEEPING_TEST(notes_are_found_through_records_and_clips),
        KEEPING_TEST(a_record_lists_each_image_once_with_where_it_shows),
        KEEPING_TEST(draws_compare_by_content),
        KEEPING_TEST(an_instance_takes_under_25_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
