#include "tools/bench/programs/loads.h"

#include "codec/paint/model/image_filter.h"
#include "tests/support/scenes.h"
#include "tools/bench/programs/harness.h"

struct pwr_op load_op(enum pwr_op_type type)
{
    struct pwr_op op = {.type = type, .paint = PWR_PAINT_DEFAULT};
    op.paint.color.alpha = 0.5F;
    return op;
}

struct pwr_point load_scatter(uint32_t index, float extent)
{
    uint32_t hash = index * 2654435761U;
    return (struct pwr_point){extent * (float)(hash >> 16) / 65536,
                              extent * (float)(hash & 65535) / 65536};
}

struct pwr_op load_oval(void)
{
    struct pwr_op op = load_op(PWR_OP_DRAW_OVAL);
    op.rect = (struct pwr_rect){0, 0, LOAD_SIDE, LOAD_SIDE};
    return op;
}

/* Short lines that go down the square, one column after another. */
static void write_scribble(struct pwr_producer *producer, uint32_t record, uint32_t verbs,
                           enum pwr_style style)
{
    struct pwr_path_builder builder = {0};
    for (uint32_t i = 1; i < verbs; i++) {
        struct pwr_point jitter = load_scatter(i, 4);
        pwr_path_line(&builder, (struct pwr_point){jitter.x + (float)i / (float)verbs * LOAD_SIDE,
                                                   jitter.y + (float)(i >> 4 & (LOAD_SIDE - 1))});
    }
    struct pwr_op op = load_op(PWR_OP_DRAW_PATH);
    op.path = pwr_path_builder_finish(&builder, PWR_FILL_EVEN_ODD);
    op.paint.style = style;
    op.paint.stroke.width = 2;
    pwr_producer_write(producer, record, &op);
    pwr_release(op.path);
}

void load_filled_verbs(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    write_scribble(producer, record, size, PWR_STYLE_FILL);
}

void load_stroked_verbs(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    write_scribble(producer, record, size, PWR_STYLE_STROKE);
}

void load_dashed_curves(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    struct pwr_path_builder builder = {0};
    for (uint32_t i = 0; i < size; i++)
        pwr_path_quad(&builder, load_scatter(2 * i, LOAD_SIDE), load_scatter(2 * i + 1, LOAD_SIDE));
    struct pwr_op op = load_op(PWR_OP_DRAW_PATH);
    op.path = pwr_path_builder_finish(&builder, PWR_FILL_NONZERO);
    op.paint.style = PWR_STYLE_STROKE;
    op.paint.stroke = (struct pwr_stroke){40, 4, PWR_CAP_ROUND, PWR_JOIN_ROUND,
                                          .dash = pwr_dash_create((float[]){0.1F, 0.2F}, 2, 0)};
    pwr_producer_write(producer, record, &op);
    pwr_release(op.paint.stroke.dash);
    pwr_release(op.path);
}

void load_png_pixels(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    int32_t width = 1 << (g_bit_storage(size) / 2);
    int32_t height = (int32_t)(size / width);
    uint32_t *row = g_new(uint32_t, width);
    for (int32_t x = 0; x < width; x++)
        row[x] = 0x80000000 | (x & 127);
    g_autoptr(GBytes) data = test_png_file(width, height, row);
    struct pwr_error error = {0};
    struct pwr_op op = load_op(PWR_OP_DRAW_IMAGE);
    op.image.image = pwr_image_create(
        &(struct pwr_image_params){PWR_IMAGE_ENCODED, .data = data, size}, NULL, &error);
    bench_check(&error);
    pwr_producer_write(producer, record, &op);
    pwr_release(op.image.image);
    g_free(row);
}

/* Each level draws the one below twice, so that the whole is `op` about `count` times. */
static void write_multiplied(struct pwr_producer *producer, uint32_t record, struct pwr_op op,
                             uint32_t count)
{
    for (; count > 0; count /= 2) {
        if (count % 2)
            pwr_producer_write(producer, record, &op);
        if (count == 1)
            break;
        uint32_t level = pwr_producer_begin_record(producer);
        pwr_producer_write(producer, level, &op);
        pwr_producer_write(producer, level, &op);
        pwr_producer_end_record(producer, level);
        op = (struct pwr_op){PWR_OP_DRAW_RECORD, .record.id = level};
    }
}

/* Each oval brings a nested record with it. */
void load_work(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    write_multiplied(producer, record, load_oval(), size / 2);
}

void load_notes(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    struct pwr_op op = {PWR_OP_CUSTOM_DATA, .note = {.rect = load_oval().rect, .id = 1}};
    write_multiplied(producer, record, op, size / 2);
}

/* Opens `size` levels with `opening`, draws in each, and closes them if need be. */
static void write_nested(struct pwr_producer *producer, uint32_t record, uint32_t size,
                         struct pwr_op opening)
{
    struct pwr_op oval = load_oval();
    for (uint32_t i = 0; i < size; i++) {
        pwr_producer_write(producer, record, &opening);
        pwr_producer_write(producer, record, &oval);
    }
    for (uint32_t i = 0; opening.type != PWR_OP_CLIP_PATH && i < size; i++)
        pwr_producer_write(producer, record, &(struct pwr_op){.type = PWR_OP_RESTORE});
}

void load_saves(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    write_nested(producer, record, size, (struct pwr_op){.type = PWR_OP_SAVE});
}

void load_nested_layers(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    write_nested(producer, record, size,
                 (struct pwr_op){PWR_OP_SAVE_LAYER_ALPHA, .layer.alpha = 0.99F});
}

void load_clips(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    struct pwr_path_builder builder = {0};
    for (uint32_t i = 0; i < 8; i++)
        pwr_path_line(&builder, load_scatter(i * i, LOAD_SIDE));
    struct pwr_op op = {
        PWR_OP_CLIP_PATH,
        .clip = {.path = pwr_path_builder_finish(&builder, PWR_FILL_NONZERO), .antialias = true}};
    write_nested(producer, record, size, op);
    pwr_release(op.clip.path);
}

/* Each level is a large cell, of some ovals and then the pattern of the one below. */
void load_nested_patterns(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    const struct pwr_rect cell = {0, 0, 2 * LOAD_SIDE, 2 * LOAD_SIDE};
    const struct pwr_op oval = load_oval();
    struct pwr_op fill = load_op(PWR_OP_DRAW_COLOR);
    for (uint32_t i = 0; i < size; i++) {
        uint32_t level = pwr_producer_begin_record(producer);
        for (int j = 0; j < 20; j++)
            pwr_producer_write(producer, level, &oval);
        pwr_producer_write(producer, level, &fill);
        pwr_producer_end_record(producer, level);
        pwr_release(fill.paint.shader);
        fill.paint.shader =
            pwr_shader_create(&(struct pwr_shader){.kind = PWR_SHADER_RECORD,
                                                   .matrix = {1, 0, 0, 1, 9, 9},
                                                   .record = {{.id = level}, cell}});
    }
    pwr_producer_write(producer, record, &fill);
    pwr_release(fill.paint.shader);
}

void load_blurs(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    struct pwr_op op = load_oval();
    for (uint64_t step = 2; step < size; step++) {
        const struct pwr_image_filter *input = op.filter;
        op.filter = pwr_image_filter_blur((struct pwr_point){3, 3}, input);
        pwr_release(input);
    }
    pwr_producer_write(producer, record, &op);
    pwr_release(op.filter);
}

void load_paths(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        struct pwr_point at = load_scatter(i, LOAD_SIDE);
        struct pwr_path_builder builder = {0};
        pwr_path_move(&builder, at);
        pwr_path_quad(&builder, (struct pwr_point){at.x + 9, at.y},
                      (struct pwr_point){at.x, at.y + 9});
        struct pwr_op op = load_op(PWR_OP_DRAW_PATH);
        op.path = pwr_path_builder_finish(&builder, PWR_FILL_NONZERO);
        pwr_producer_write(producer, record, &op);
        pwr_release(op.path);
    }
}

void load_open_records(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    uint32_t last = record;
    for (uint32_t i = 0; i < size; i++) {
        last = pwr_producer_begin_record(producer);
        load_paths(producer, last, 1);
    }
    for (uint32_t id = last - size + 1; id <= last; id++) {
        pwr_producer_end_record(producer, id);
        pwr_producer_write(producer, record, &(struct pwr_op){PWR_OP_DRAW_RECORD, .record.id = id});
    }
}

void load_images(struct pwr_producer *producer, uint32_t record, uint32_t size)
{
    g_autoptr(GBytes) pixels = g_bytes_new_take(g_strnfill(4 * 4 * 4, 'x'), 4 * 4 * 4);
    for (uint32_t i = 0; i < size; i++) {
        struct pwr_op op = load_op(PWR_OP_DRAW_IMAGE);
        struct pwr_point at = load_scatter(i, LOAD_SIDE);
        op.image.destination = (struct pwr_rect){at.x, at.y, at.x + 4, at.y + 4};
        op.image.image = pwr_image_create(
            &(struct pwr_image_params){PWR_IMAGE_RGBA_STRAIGHT, 4, 4, pixels, INT32_MAX}, NULL,
            &(struct pwr_error){0});
        pwr_producer_write(producer, record, &op);
        pwr_release(op.image.image);
    }
}

void load_commit(struct pwr_producer *producer, uint32_t record, uint32_t layers, uint32_t times)
{
    g_autofree uint32_t *records = g_new(uint32_t, times);
    for (uint32_t i = 0; i < times; i++)
        records[i] = record;
    g_autofree struct pwr_commit_layer *list = g_new(struct pwr_commit_layer, layers);
    for (uint32_t i = 0; i < layers; i++) {
        list[i] = PWR_COMMIT_LAYER_DEFAULT;
        list[i].id = i;
        list[i].width = list[i].height = LOAD_SIDE;
        list[i].records = records;
        list[i].record_count = times;
    }
    struct pwr_error error = {0};
    pwr_producer_commit(producer, &(struct pwr_commit){layers, list, .background = {1, 1, 1, 1}},
                        &error);
    bench_check(&error);
}
