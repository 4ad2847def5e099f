#include "client/plot/points.h"

#include "client/canvas/arrays.h"

enum {
    ORIGIN_SAMPLES = 15
};

static uint32_t count_points(const void *chunk)
{
    return ((const struct pwr_points *)chunk)->header.count;
}

static void copy_points(struct pwr_points *to, uint32_t start, const struct pwr_points *from)
{
    double shift_x = from->header.origin_x - to->header.origin_x;
    double shift_y = from->header.origin_y - to->header.origin_y;
    uint32_t count = from->header.count;
    for (uint32_t i = 0; i < count; i++) {
        to->columns.x[start + i] = (float)(from->columns.x[i] + shift_x);
        to->columns.y[start + i] = (float)(from->columns.y[i] + shift_y);
    }
    if (from->columns.values)
        memcpy(to->columns.values + start, from->columns.values, count * sizeof(float));
    if (from->columns.categories)
        memcpy(to->columns.categories + start, from->columns.categories, count);
}

static void *merge_points(const void *first, const void *second)
{
    const struct pwr_points_header *header = &((const struct pwr_points *)first)->header;
    struct pwr_points *merged =
        pwr_points_create(header->count + count_points(second), header->flags);
    merged->header.origin_x = header->origin_x;
    merged->header.origin_y = header->origin_y;
    copy_points(merged, 0, first);
    copy_points(merged, header->count, second);
    return merged;
}

paintwire_points *paintwire_points_create(void)
{
    paintwire_points *points = g_new(paintwire_points, 1);
    *points = (paintwire_points){pwr_chunk_list_create(), .low = INFINITY, .high = -INFINITY};
    return points;
}

void paintwire_points_destroy(paintwire_points *points)
{
    if (points)
        g_ptr_array_unref(points->chunks);
    g_free(points);
}

/* The median of a few elements, so that no outlier costs the others their precision. */
static double choose_origin(const paintwire_array *array, size_t first, size_t count)
{
    double sorted[ORIGIN_SAMPLES] = {0};
    size_t length = 0;
    for (size_t i = 0; i < ORIGIN_SAMPLES; i++) {
        double value;
        pwr_array_read_numbers(array, first + i * count / ORIGIN_SAMPLES, 1, &value);
        if (!pwr_fits_float(value))
            continue;
        size_t place = length++;
        for (; place > 0 && sorted[place - 1] > value; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = value;
    }
    return sorted[length / 2];
}

static void read_floats(const paintwire_array *array, size_t first, size_t count, double origin,
                        float *floats)
{
    for (size_t done = 0; done < count; done += PWR_ARRAY_BLOCK) {
        double block[PWR_ARRAY_BLOCK];
        size_t size = MIN(count - done, PWR_ARRAY_BLOCK);
        pwr_array_read_numbers(array, first + done, size, block);
        for (size_t i = 0; i < size; i++)
            floats[done + i] = (float)(block[i] - origin);
    }
}

/* A point without a category gets an x of NaN, which leaves it out. */
static bool read_categories(const paintwire_array *array, size_t first, struct pwr_points *chunk,
                            struct pwr_error *error)
{
    for (size_t done = 0; done < chunk->header.count; done += PWR_ARRAY_BLOCK) {
        double block[PWR_ARRAY_BLOCK];
        size_t size = MIN(chunk->header.count - done, PWR_ARRAY_BLOCK);
        pwr_array_read_numbers(array, first + done, size, block);
        for (size_t i = 0; i < size; i++) {
            if (block[i] >= UINT8_MAX + 1)
                return pwr_fail(error, PWR_ERROR_ARGUMENT,
                                "element %zu of categories is %g, but the most is %d",
                                first + done + i, block[i], UINT8_MAX);
            if (block[i] >= 0)
                chunk->columns.categories[done + i] = (uint8_t)block[i];
            else
                chunk->columns.x[done + i] = NAN;
        }
    }
    return true;
}

static uint32_t flags_of(const paintwire_point_arrays *given)
{
    return (pwr_array_is_given(&given->values) ? PWR_POINTS_HAVE_VALUES : 0) |
           (pwr_array_is_given(&given->categories) ? PWR_POINTS_HAVE_CATEGORIES : 0);
}

static bool check_points(const paintwire_points *points, const paintwire_point_arrays *given,
                         struct pwr_error *error)
{
    size_t count = given->x.count;
    uint32_t flags = flags_of(given);
    const struct pwr_points *earlier = points->chunks->len ? points->chunks->pdata[0] : NULL;
    if (flags == (PWR_POINTS_HAVE_VALUES | PWR_POINTS_HAVE_CATEGORIES))
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "give values or categories, not both");
    if (earlier && count > 0 && earlier->header.flags != flags)
        return pwr_fail(error, PWR_ERROR_ARGUMENT,
                        "either all points have values or categories, or none has");
    return pwr_chunk_list_check(&given->x, &given->y, error) &&
           pwr_array_check_optional(&given->values, "values", PWR_ARRAY_NUMBERS, count, error) &&
           pwr_array_check_optional(&given->categories, "categories", PWR_ARRAY_NUMBERS, count,
                                    error);
}

static bool read_points(const paintwire_point_arrays *given, GPtrArray *chunks,
                        struct pwr_error *error)
{
    for (size_t first = 0; first < given->x.count; first += PWR_MAX_CHUNK_ITEMS) {
        size_t count = MIN(given->x.count - first, PWR_MAX_CHUNK_ITEMS);
        struct pwr_points *chunk = pwr_points_create(count, flags_of(given));
        g_ptr_array_add(chunks, chunk);
        chunk->header.origin_x = choose_origin(&given->x, first, count);
        chunk->header.origin_y = choose_origin(&given->y, first, count);
        read_floats(&given->x, first, count, chunk->header.origin_x, chunk->columns.x);
        read_floats(&given->y, first, count, chunk->header.origin_y, chunk->columns.y);
        if (chunk->columns.values)
            read_floats(&given->values, first, count, 0, chunk->columns.values);
        if (chunk->columns.categories && !read_categories(&given->categories, first, chunk, error))
            return false;
    }
    return true;
}

static void summarize(paintwire_points *points, const struct pwr_points *chunk)
{
    const struct pwr_point_columns *columns = &chunk->columns;
    if (!columns->values && !columns->categories)
        return;
    points->aggregate = columns->values ? PWR_AGGREGATE_MEAN : PWR_AGGREGATE_CATEGORIES;
    for (uint32_t i = 0; i < chunk->header.count; i++) {
        float value = columns->values ? columns->values[i] : (float)columns->categories[i];
        if (isfinite(value) && isfinite(columns->x[i]) && isfinite(columns->y[i])) {
            points->low = MIN(points->low, value);
            points->high = MAX(points->high, value);
        }
    }
}

paintwire_status paintwire_points_append(paintwire_points *points,
                                         const paintwire_point_arrays *arrays)
{
    static const struct pwr_chunk_type type = {count_points, merge_points};
    PWR_REQUIRE_HANDLE(points);
    PWR_REQUIRE(arrays, "the arrays are NULL");
    struct pwr_error error = {0};
    g_autoptr(GPtrArray) added = pwr_chunk_list_create();
    if (!check_points(points, arrays, &error) || !read_points(arrays, added, &error))
        return pwr_report_from(__func__, &error);
    for (guint i = 0; i < added->len; i++)
        summarize(points, added->pdata[i]);
    pwr_chunk_list_append(points->chunks, g_steal_pointer(&added), &type);
    return PAINTWIRE_OK;
}
