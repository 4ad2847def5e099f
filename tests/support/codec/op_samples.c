#include "tests/support/codec/op_samples.h"

#include "tests/support/test.h"

static GPtrArray *kept_objects;

void *kept(void *object)
{
    assert_non_null(object);
    if (!kept_objects)
        kept_objects = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release);
    g_ptr_array_add(kept_objects, object);
    return object;
}

int release_kept(G_GNUC_UNUSED void **state)
{
    g_clear_pointer(&kept_objects, g_ptr_array_unref);
    return 0;
}

const struct pwr_path *sample_polygon(const struct pwr_point *points, size_t count,
                                      enum pwr_fill_rule rule)
{
    struct pwr_path_builder builder = {0};
    pwr_path_move(&builder, points[0]);
    for (size_t i = 1; i < count; i++)
        pwr_path_line(&builder, points[i]);
    return kept(pwr_path_builder_finish(&builder, rule));
}

const struct pwr_path *sample_triangle(enum pwr_fill_rule rule)
{
    return sample_polygon((struct pwr_point[]){{0, 0}, {10, 0}, {0, 10}}, 3, rule);
}

const struct pwr_image *sample_image(int32_t width, int32_t height)
{
    size_t size = (size_t)width * height;
    g_autoptr(GBytes) data = g_bytes_new_take(g_malloc0(size), size);
    struct pwr_image_params params = {PWR_IMAGE_ALPHA, width, height, data, size};
    return kept(pwr_image_create(&params, NULL, &(struct pwr_error){0}));
}

struct pwr_typeface *sample_typeface(void)
{
    struct pwr_typeface *typeface = kept(pwr_typeface_create());
    struct pwr_glyph glyph = {.path = sample_triangle(PWR_FILL_NONZERO)};
    assert_true(pwr_typeface_add_glyph(typeface, 1, &glyph, NULL, &(struct pwr_error){0}));
    return typeface;
}
