/* PEER SCENE.json PIXELS: prints the least CPU milliseconds for a frame, and writes its RGBA. */
#include <glib.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "tools/bench/peers/peer.h"

bool segment_read(const char **text, struct segment *segment)
{
    if (!**text)
        return false;
    segment->verb = *(*text)++;
    for (size_t i = 0; **text && !g_ascii_isalpha(**text) && i < G_N_ELEMENTS(segment->numbers);
         i++)
        segment->numbers[i] = g_ascii_strtod(*text, (char **)text);
    return true;
}

static double number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static const char *string(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Returns false if there is no such array. */
static bool read_numbers(const json_t *array, double *numbers, size_t most)
{
    for (size_t i = 0; i < MIN(json_array_size(array), most); i++)
        numbers[i] = json_number_value(json_array_get(array, i));
    return array;
}

static struct color read_color(const json_t *array)
{
    double bytes[4] = {0};
    read_numbers(array, bytes, 4);
    return (struct color){bytes[0], bytes[1], bytes[2], bytes[3]};
}

static struct gradient read_gradient(const json_t *object)
{
    struct gradient gradient = {.kind = string(object, "kind"),
                                .x = number(object, "x"),
                                .y = number(object, "y"),
                                .radius = number(object, "radius")};
    for (size_t i = 0; i < GRADIENT_STOPS; i++)
        gradient.colors[i] = read_color(json_array_get(json_object_get(object, "colors"), i));
    return gradient;
}

static void read_shape(const json_t *object, struct mark *mark)
{
    double place[4] = {0};
    if (read_numbers(json_object_get(object, "rect"), place, 4))
        mark->shape = mark->radius > 0 ? SHAPE_ROUNDED_RECT : SHAPE_RECT;
    else if (read_numbers(json_object_get(object, "circle"), place, 3))
        mark->shape = SHAPE_CIRCLE;
    else if (read_numbers(json_object_get(object, "at"), place, 2))
        mark->shape = SHAPE_TEXT;
    else if (read_numbers(json_object_get(object, "image"), place, 4))
        mark->shape = SHAPE_IMAGE;
    else
        mark->shape = SHAPE_PATH;
    mark->x = place[0];
    mark->y = place[1];
    *(mark->shape == SHAPE_CIRCLE ? &mark->radius : &mark->width) = place[2];
    mark->height = place[3];
}

static struct mark read_mark(const json_t *object)
{
    struct mark mark = {
        .radius = number(object, "radius"),
        .font_size = number(object, "size"),
        .path = string(object, "path"),
        .text = string(object, "text"),
        .clip = string(object, "clip"),
        .blend = string(object, "blend"),
        .color = read_color(json_object_get(object, "color")),
        .gradient = read_gradient(json_object_get(object, "gradient")),
        .pattern = json_is_true(json_object_get(object, "pattern")),
        .round = json_is_true(json_object_get(object, "round")),
        .stroke_width = number(object, "width"),
    };
    read_shape(object, &mark);
    read_numbers(json_object_get(object, "dash"), mark.dash, 2);
    mark.transformed = read_numbers(json_object_get(object, "matrix"), mark.matrix, 6);
    return mark;
}

static struct scene read_scene(const json_t *object)
{
    const json_t *marks = json_object_get(object, "marks");
    struct scene scene = {.width = (int)number(object, "width"),
                          .height = (int)number(object, "height"),
                          .is_opaque = json_is_true(json_object_get(object, "isOpaque")),
                          .only_avx2 = g_strcmp0(string(object, "instructionSet"), "avx2") == 0,
                          .font_file = string(object, "font"),
                          .texture_file = string(object, "texture"),
                          .marks = g_new(struct mark, json_array_size(marks)),
                          .mark_count = json_array_size(marks)};
    for (size_t i = 0; i < scene.mark_count; i++)
        scene.marks[i] = read_mark(json_array_get(marks, i));
    return scene;
}

static double time_frame(const struct scene *scene)
{
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    peer_draw(scene);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return (double)(end.tv_sec - start.tv_sec) * 1e3 + (double)(end.tv_nsec - start.tv_nsec) / 1e6;
}

static uint32_t to_straight_rgba(uint32_t argb)
{
    uint32_t alpha = argb >> 24, rgba = alpha << 24;
    for (int channel = 0; channel < 3 && alpha; channel++)
        rgba |= MIN((argb >> (16 - 8 * channel) & 255) * 255 / alpha, 255) << 8 * channel;
    return GUINT32_TO_LE(rgba);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        puts(peer_version());
        return 0;
    }
    json_error_t error;
    const json_t *object = json_load_file(argv[1], 0, &error);
    if (!object)
        g_error("%s: %s", argv[1], error.text);
    struct scene scene = read_scene(object);
    size_t pixel_count = (size_t)scene.width * scene.height;
    uint32_t *pixels = g_aligned_alloc0(pixel_count, sizeof *pixels, 64);
    peer_prepare(&scene, pixels);

    double least = INFINITY;
    time_frame(&scene);
    for (int run = 0; run < (int)number(object, "runs"); run++)
        least = fmin(least, time_frame(&scene));
    printf("%f\n", least);

    for (size_t i = 0; i < pixel_count; i++)
        pixels[i] = to_straight_rgba(pixels[i]);
    return !g_file_set_contents_full(argv[2], (char *)pixels,
                                     (gssize)(pixel_count * sizeof *pixels),
                                     G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}
