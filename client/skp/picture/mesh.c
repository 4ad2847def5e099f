#include "client/skp/picture/mesh.h"

enum {
    PATCH_HAS_TEXTURE = 1 << 0,
    PATCH_HAS_COLORS = 1 << 1,
    PATCH_HAS_BLEND_MODE = 1 << 3,
    PATCH_CELLS = 48, /* along each side */

    ATLAS_HAS_COLORS = 1 << 0,
    ATLAS_HAS_CULL = 1 << 1,
    ATLAS_HAS_SAMPLING = 1 << 2,
};

struct pwr_skp_mesh {
    struct pwr_object object;
    enum pwr_vertex_mode mode;
    uint32_t vertex_count, index_count;
    struct pwr_point *positions, *texture;
    uint32_t *colors, *indices;
};

static void finish_mesh(void *object)
{
    struct pwr_skp_mesh *mesh = object;
    g_free(mesh->positions);
    g_free(mesh->texture);
    g_free(mesh->colors);
    g_free(mesh->indices);
}

static struct pwr_skp_mesh *create_mesh(struct pwr_skp_importer *importer)
{
    return pwr_skp_own(importer, pwr_object_create(sizeof(struct pwr_skp_mesh), finish_mesh));
}

const struct pwr_skp_mesh *pwr_skp_read_mesh(struct pwr_skp_reader *reader)
{
    struct pwr_skp_mesh *mesh = create_mesh(reader->importer);
    mesh->mode = pwr_skp_read_word(reader) & 0xFF;
    pwr_skp_expect(reader, mesh->mode <= PWR_VERTICES_FAN, "vertices have an unknown mode");
    uint32_t count = mesh->vertex_count = pwr_skp_read_count(reader, sizeof(struct pwr_point));
    mesh->index_count = pwr_skp_read_count(reader, sizeof(uint16_t));

    struct pwr_skp_reader array = pwr_skp_take_array(reader);
    mesh->positions = pwr_skp_read_points(&array, count);
    array = pwr_skp_take_array(reader);
    mesh->texture = pwr_skp_read_points(&array, pwr_skp_left(&array) ? count : 0);
    array = pwr_skp_take_array(reader);
    mesh->colors = pwr_skp_read_colors(&array, pwr_skp_left(&array) ? count : 0);
    array = pwr_skp_take_array(reader);
    mesh->indices = g_new0(uint32_t, mesh->index_count);
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        pwr_skp_read(&array, &mesh->indices[i], sizeof(uint16_t));
        pwr_skp_expect(reader, mesh->indices[i] < count, "an index is past the vertices");
    }
    return mesh;
}

static void draw_mesh(struct pwr_skp_player *player, const struct pwr_skp_mesh *mesh,
                      enum pwr_blend_mode mode, const struct pwr_skp_paint *model)
{
    struct pwr_skp_importer *importer = player->canvas.importer;
    if (pwr_skp_failed(importer) || mesh->vertex_count < 3)
        return;
    struct pwr_skp_paint *paint = pwr_skp_copy_paint(importer, model);
    paint->paint.style = PWR_STYLE_FILL;
    paint->paint.mask_blur.sigma = 0;
    if (!paint->shader && mesh->colors && mode != PWR_BLEND_DESTINATION) {
        /* Skia blends the paint's own colour in place of a shader. */
        struct pwr_shader color = {.kind = PWR_SHADER_COLOR, .color = paint->paint.color};
        color.color.alpha = 1;
        paint->shader = pwr_skp_make_shader(importer, &color);
    }
    struct pwr_op op = {
        .type = PWR_OP_DRAW_VERTICES,
        .vertices = {.mode = mesh->mode,
                     .mesh = {mesh->vertex_count, mesh->index_count, mesh->positions, mesh->texture,
                              mesh->colors, mesh->indices, mode}}};
    pwr_skp_draw(&player->canvas, &op, paint);
}

void pwr_skp_play_vertices(struct pwr_skp_player *player)
{
    const struct pwr_skp_paint *paint = pwr_skp_next_paint(player);
    const struct pwr_skp_mesh *mesh = pwr_skp_next_entry(player, PWR_SKP_MESHES);
    if (pwr_skp_read_word(&player->op) != 0)
        pwr_skp_refuse(player->canvas.importer, "a mesh with bones");
    draw_mesh(player, mesh, pwr_skp_read_blend_mode(&player->op), paint);
}

/* Two triangles over the corners of a quadrilateral, given in order around it. */
static void add_quad(struct pwr_skp_mesh *mesh, const uint32_t corners[4])
{
    static const int order[6] = {0, 1, 2, 0, 2, 3};
    for (int i = 0; i < 6; i++)
        mesh->indices[mesh->index_count++] = corners[order[i]];
}

static struct pwr_point add_scaled(struct pwr_point sum, struct pwr_point point, float weight)
{
    return (struct pwr_point){sum.x + point.x * weight, sum.y + point.y * weight};
}

/* Points and corners go clockwise from the top left. Each side is a cubic. */
struct patch {
    struct pwr_point points[12];
    struct pwr_color colors[4];
    struct pwr_point texture[4];
};

static struct pwr_point point_on_side(const struct patch *patch, int side, float t)
{
    const float weights[4] = {(1 - t) * (1 - t) * (1 - t), 3 * t * (1 - t) * (1 - t),
                              3 * t * t * (1 - t), t * t * t};
    struct pwr_point sum = {0};
    for (int i = 0; i < 4; i++)
        sum = add_scaled(sum, patch->points[(3 * side + i) % 12], weights[i]);
    return sum;
}

static uint32_t mix_colors(const struct pwr_color colors[4], const float weights[4])
{
    float sums[4] = {0};
    for (int i = 0; i < 4; i++) {
        float alpha = colors[i].alpha * weights[i];
        sums[0] += colors[i].red * alpha;
        sums[1] += colors[i].green * alpha;
        sums[2] += colors[i].blue * alpha;
        sums[3] += alpha;
    }
    uint32_t word = (uint32_t)lroundf(255 * sums[3]) << 24;
    for (int i = 0; i < 3 && sums[3] > 0; i++)
        word |= (uint32_t)lroundf(255 * sums[i] / sums[3]) << 8 * i;
    return word;
}

static void add_patch_vertex(struct pwr_skp_mesh *mesh, const struct patch *patch, float u, float v)
{
    const float corner_weights[4] = {(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v};
    const float side_weights[4] = {1 - v, u, v, 1 - u};
    const float along_side[4] = {u, v, 1 - u, 1 - v};
    struct pwr_point position = {0};
    struct pwr_point texture = {0};
    for (int i = 0; i < 4; i++) {
        position = add_scaled(position, point_on_side(patch, i, along_side[i]), side_weights[i]);
        position = add_scaled(position, patch->points[3 * i], -corner_weights[i]);
        texture = add_scaled(texture, patch->texture[i], corner_weights[i]);
    }
    if (mesh->colors)
        mesh->colors[mesh->vertex_count] = mix_colors(patch->colors, corner_weights);
    if (mesh->texture)
        mesh->texture[mesh->vertex_count] = texture;
    mesh->positions[mesh->vertex_count++] = position;
}

static struct pwr_skp_mesh *tessellate(struct pwr_skp_importer *importer, const struct patch *patch,
                                       uint32_t flags)
{
    const uint32_t side = PATCH_CELLS + 1;
    struct pwr_skp_mesh *mesh = create_mesh(importer);
    mesh->positions = g_new(struct pwr_point, side * side);
    mesh->texture = flags & PATCH_HAS_TEXTURE ? g_new(struct pwr_point, side * side) : NULL;
    mesh->colors = flags & PATCH_HAS_COLORS ? g_new(uint32_t, side * side) : NULL;
    mesh->indices = g_new(uint32_t, 6 * PATCH_CELLS * PATCH_CELLS);
    for (uint32_t x = 0; x < side; x++) {
        for (uint32_t y = 0; y < side; y++) {
            uint32_t at = mesh->vertex_count;
            add_patch_vertex(mesh, patch, (float)x / PATCH_CELLS, (float)y / PATCH_CELLS);
            if (x < PATCH_CELLS && y < PATCH_CELLS)
                add_quad(mesh, (uint32_t[]){at, at + 1, at + side + 1, at + side});
        }
    }
    return mesh;
}

void pwr_skp_play_patch(struct pwr_skp_player *player)
{
    struct pwr_skp_reader *op = &player->op;
    const struct pwr_skp_paint *paint = pwr_skp_next_paint(player);
    struct patch patch = {0};
    for (int i = 0; i < 12; i++)
        patch.points[i] = pwr_skp_read_point(op);
    uint32_t flags = pwr_skp_read_word(op);
    for (int i = 0; flags & PATCH_HAS_COLORS && i < 4; i++)
        patch.colors[i] = pwr_skp_unpack_color(pwr_skp_read_word(op));
    for (int i = 0; flags & PATCH_HAS_TEXTURE && i < 4; i++)
        patch.texture[i] = pwr_skp_read_point(op);
    enum pwr_blend_mode mode =
        flags & PATCH_HAS_BLEND_MODE ? pwr_skp_read_blend_mode(op) : PWR_BLEND_MODULATE;
    draw_mesh(player, tessellate(op->importer, &patch, flags), mode, paint);
}

static void add_sprite(struct pwr_skp_mesh *mesh, struct pwr_skp_reader *placement,
                       struct pwr_rect source)
{
    struct pwr_point across = pwr_skp_read_point(placement); /* scaled cosine and sine */
    struct pwr_point down = {-across.y, across.x};
    struct pwr_point origin = pwr_skp_read_point(placement);
    const struct pwr_point corners[4] = {{source.left, source.top},
                                         {source.right, source.top},
                                         {source.right, source.bottom},
                                         {source.left, source.bottom}};
    uint32_t at = mesh->vertex_count;
    for (int i = 0; i < 4; i++) {
        mesh->texture[at + i] = corners[i];
        mesh->positions[at + i] = add_scaled(add_scaled(origin, across, corners[i].x - source.left),
                                             down, corners[i].y - source.top);
    }
    mesh->vertex_count += 4;
    add_quad(mesh, (uint32_t[]){at, at + 1, at + 2, at + 3});
}

void pwr_skp_play_atlas(struct pwr_skp_player *player)
{
    struct pwr_skp_reader *op = &player->op;
    struct pwr_skp_paint *paint = pwr_skp_copy_paint(op->importer, pwr_skp_next_paint(player));
    struct pwr_shader shader = {.kind = PWR_SHADER_IMAGE,
                                .image = pwr_skp_next_entry(player, PWR_SKP_IMAGES)};
    uint32_t flags = pwr_skp_read_word(op);
    size_t count = pwr_skp_read_count(op, 8 * sizeof(float));

    struct pwr_skp_mesh *mesh = create_mesh(op->importer);
    mesh->positions = g_new(struct pwr_point, 4 * count);
    mesh->texture = g_new(struct pwr_point, 4 * count);
    mesh->indices = g_new(uint32_t, 6 * count);
    struct pwr_skp_reader placements = pwr_skp_take(op, count * 4 * sizeof(float));
    for (size_t i = 0; i < count; i++)
        add_sprite(mesh, &placements, pwr_skp_read_rect(op));

    enum pwr_blend_mode mode = PWR_BLEND_MODULATE;
    if (flags & ATLAS_HAS_COLORS) {
        g_autofree uint32_t *colors = pwr_skp_read_colors(op, count);
        mesh->colors = g_new(uint32_t, 4 * count);
        for (size_t i = 0; colors && i < 4 * count; i++)
            mesh->colors[i] = colors[i / 4];
        mode = pwr_skp_read_blend_mode(op);
    }
    if (flags & ATLAS_HAS_CULL)
        pwr_skp_read_rect(op);
    if (flags & ATLAS_HAS_SAMPLING)
        shader.sampling = pwr_skp_read_sampling(op);
    paint->shader = pwr_skp_make_shader(op->importer, &shader);
    draw_mesh(player, mesh, mode, paint);
}
