/* Coverage against references that share no code with the raster. */
#include "tests/support/raster/grid.h"
#include "tests/support/scenes.h"
#include "tests/support/test.h"

/* Shapes lie in this window, around the corner that four tiles share. */
#define START 216
#define SIZE 80
#define CENTER 256.0F

typedef float reference[SIZE][SIZE];

struct contours {
    struct pwr_point points[512];
    int ends[128];
    int point_count, count;
};

static struct pwr_backend *backend;
static struct grid grid;

static int set_up(void **state)
{
    (void)state;
    backend = pwr_backend_create(&(struct pwr_backend_params){.kind = PWR_BACKEND_CPU},
                                 &(struct pwr_error){0});
    grid_init(&grid, backend, 2, 1);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    grid_finish(&grid);
    pwr_backend_destroy(backend);
    return 0;
}

static void add_point(struct contours *contours, double x, double y)
{
    contours->points[contours->point_count++] = (struct pwr_point){(float)x, (float)y};
}

static void end_contour(struct contours *contours)
{
    contours->ends[contours->count++] = contours->point_count;
}

static double near_center(GRand *random, double reach)
{
    return CENTER + g_rand_double_range(random, -reach, reach);
}

static void add_scribble(struct contours *contours, GRand *random, int count)
{
    for (int i = 0; i < count; i++) {
        double x = near_center(random, 34);
        add_point(contours, x, near_center(random, 34));
    }
    end_contour(contours);
}

/* Its points go once round the centre, so it never crosses itself. */
static void add_star(struct contours *contours, GRand *random, int count)
{
    for (int i = 0; i < count; i++) {
        double angle = (i + g_rand_double_range(random, 0, 0.9)) * 2 * M_PI / count;
        double radius = g_rand_double_range(random, 4, 38);
        add_point(contours, CENTER + radius * cos(angle), CENTER + radius * sin(angle));
    }
    end_contour(contours);
}

static void draw(struct pwr_op op)
{
    struct pwr_record *record = RECORD(op);
    grid_draw(&grid, record, 1);
    pwr_release(record);
}

static void draw_contours(const struct contours *contours, enum pwr_fill_rule rule,
                          struct pwr_paint paint)
{
    struct pwr_path_builder builder = {0};
    for (int contour = 0, i = 0; contour < contours->count; contour++)
        for (pwr_path_move(&builder, contours->points[i++]); i < contours->ends[contour]; i++)
            pwr_path_line(&builder, contours->points[i]);
    struct pwr_path *path = pwr_path_builder_finish(&builder, rule);
    draw((struct pwr_op){PWR_OP_DRAW_PATH, paint, .path = path});
    pwr_release(path);
}

struct crossing {
    double x;
    int direction;
};

static int by_x(const void *a, const void *b)
{
    double difference = ((const struct crossing *)a)->x - ((const struct crossing *)b)->x;
    return (difference > 0) - (difference < 0);
}

static int find_crossings(const struct contours *contours, double y, struct crossing *crossings)
{
    int count = 0;
    for (int contour = 0, first = 0; contour < contours->count; first = contours->ends[contour++]) {
        for (int i = first; i < contours->ends[contour]; i++) {
            struct pwr_point a = contours->points[i];
            struct pwr_point b = contours->points[i + 1 < contours->ends[contour] ? i + 1 : first];
            if ((a.y <= y) != (b.y <= y))
                crossings[count++] = (struct crossing){
                    a.x - START + (y - a.y) * (b.x - a.x) / (b.y - a.y), a.y < b.y ? 1 : -1};
        }
    }
    qsort(crossings, count, sizeof *crossings, by_x);
    return count;
}

/* 256 scanlines through each pixel, each measured exactly. */
static void scan_convert(const struct contours *contours, enum pwr_fill_rule rule, reference cover)
{
    const int lines = 256;
    memset(cover, 0, sizeof(reference));
    for (int line = 0; line < SIZE * lines; line++) {
        struct crossing crossings[G_N_ELEMENTS(contours->points)];
        int count = find_crossings(contours, START + (line + 0.5) / lines, crossings);
        for (int i = 0, winding = 0; i + 1 < count; i++) {
            winding += crossings[i].direction;
            if (rule == PWR_FILL_EVEN_ODD ? winding % 2 == 0 : winding == 0)
                continue;
            for (int x = (int)crossings[i].x; x < crossings[i + 1].x; x++)
                cover[line / lines][x] +=
                    (MIN(x + 1, crossings[i + 1].x) - MAX(x, crossings[i].x)) / lines;
        }
    }
}

/* A grid of samples in each pixel that `distance`, which is negative inside, puts near an edge. */
static void sample(double (*distance)(const void *, double, double), const void *shape,
                   reference cover)
{
    const int side = 16;
    for (int y = 0; y < SIZE; y++) {
        for (int x = 0; x < SIZE; x++) {
            double middle = distance(shape, START + x + 0.5, START + y + 0.5);
            int inside = middle < -1 ? side * side : 0;
            for (int row = 0; fabs(middle) <= 1 && row < side; row++)
                for (int column = 0; column < side; column++)
                    inside += distance(shape, START + x + (column + 0.5) / side,
                                       START + y + (row + 0.5) / side) < 0;
            cover[y][x] = (float)inside / (float)(side * side);
        }
    }
}

struct score {
    int edge_pixels, far_off, worst;
};

static void compare(reference cover, struct score *score)
{
    for (int y = 0; y < SIZE; y++) {
        for (int x = 0; x < SIZE; x++) {
            int expected = (int)(cover[y][x] * 255 + 0.5);
            int error = abs((int)(grid_pixel(&grid, START + x, START + y) >> 24) - expected);
            score->edge_pixels += expected > 0 && expected < 255;
            score->far_off += error > 40;
            score->worst = MAX(score->worst, error);
        }
    }
}

static void fill_and_compare(const struct contours *contours, enum pwr_fill_rule rule,
                             struct score *score)
{
    reference cover;
    scan_convert(contours, rule, cover);
    draw_contours(contours, rule, PWR_PAINT_DEFAULT);
    compare(cover, score);
}

/* A seam inside the shape counts against it too, though its pixels are not counted as edges. */
static void assert_nearly_all_edges_close(struct score score)
{
    print_message("%d of %d edge pixels are off by over 40; the worst by %d\n", score.far_off,
                  score.edge_pixels, score.worst);
    assert_true(score.edge_pixels > 1000);
    assert_true(score.far_off * 100 <= score.edge_pixels);
}

static void simple_polygons_are_within_two_levels(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct score score = {0};
    for (int i = 0; i < 40; i++) {
        struct contours star = {0};
        add_star(&star, random, 4 + i * 2);
        fill_and_compare(&star, i % 2 ? PWR_FILL_EVEN_ODD : PWR_FILL_NONZERO, &score);
    }
    assert_true(score.edge_pixels > 1000);
    assert_in_range(score.worst, 0, 2);
}

static void abutting_triangles_of_either_winding_leave_no_seam(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    struct score score = {0};
    for (int trial = 0; trial < 12; trial++) {
        struct contours star = {0};
        struct contours fan = {0};
        add_star(&star, random, 5 + trial);
        for (int i = 0; i < star.point_count; i++) {
            int turn = g_rand_boolean(random);
            struct pwr_point a = star.points[(i + turn) % star.point_count];
            struct pwr_point b = star.points[(i + !turn) % star.point_count];
            add_point(&fan, CENTER + 0.3, CENTER + 0.4);
            add_point(&fan, a.x, a.y);
            add_point(&fan, b.x, b.y);
            end_contour(&fan);
        }
        fill_and_compare(&fan, PWR_FILL_NONZERO, &score);
    }
    assert_nearly_all_edges_close(score);
}

static void a_doubled_contour_does_not_darken_its_edge(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    struct score score = {0};
    for (int trial = 0; trial < 12; trial++) {
        struct contours once = {0};
        struct contours repeated = {0};
        if (trial % 3) {
            add_star(&once, random, 4 + trial);
        } else {
            double low = near_center(random, 4) - 25;
            for (int corner = 0; corner < 4; corner++)
                add_point(&once, low + (corner == 1 || corner == 2) * 50,
                          low + (corner > 1) * 40.3);
        }
        for (int copy = 0; copy < 2 + trial % 2; copy++) {
            for (int i = 0; i < once.point_count; i++)
                add_point(&repeated, once.points[i].x, once.points[i].y);
            end_contour(&repeated);
        }
        fill_and_compare(&repeated, PWR_FILL_NONZERO, &score);
    }
    assert_nearly_all_edges_close(score);
}

static void self_crossing_contours_are_close_under_both_rules(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (enum pwr_fill_rule rule = PWR_FILL_NONZERO; rule <= PWR_FILL_EVEN_ODD; rule++) {
        struct score score = {0};
        for (int trial = 0; trial < 8; trial++) {
            struct contours scribble = {0};
            add_scribble(&scribble, random, 5 + trial * 8);
            fill_and_compare(&scribble, rule, &score);
        }
        assert_nearly_all_edges_close(score);
    }
}

struct round_stroke {
    struct contours line;
    double radius;
};

static double distance_to_stroke(const void *shape, double x, double y)
{
    const struct round_stroke *stroke = shape;
    double least = INFINITY;
    for (const struct pwr_point *a = stroke->line.points;
         a + 1 < stroke->line.points + stroke->line.point_count; a++) {
        double run = a[1].x - a->x;
        double rise = a[1].y - a->y;
        double along = ((x - a->x) * run + (y - a->y) * rise) / (run * run + rise * rise);
        along = CLAMP(along, 0, 1);
        double dx = x - a->x - along * run;
        double dy = y - a->y - along * rise;
        least = MIN(least, dx * dx + dy * dy);
    }
    return sqrt(least) - stroke->radius;
}

static void dense_strokes_are_close(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    struct score score = {0};
    for (int trial = 0; trial < 4; trial++) {
        struct round_stroke stroke = {.radius = 0.6 + 0.5 * trial};
        /* A noisy plot line, with more points than pixels; or a scribble. */
        for (int i = 0; trial % 2 == 0 && i < 80; i++)
            add_point(&stroke.line, CENTER - 30 + i * 0.7, near_center(random, 12));
        add_scribble(&stroke.line, random, trial % 2 ? 30 : 0);
        struct pwr_paint paint = PWR_PAINT_DEFAULT;
        paint.style = PWR_STYLE_STROKE;
        paint.stroke =
            (struct pwr_stroke){2 * stroke.radius, 4, PWR_CAP_ROUND, PWR_JOIN_ROUND, .dash = NULL};
        draw_contours(&stroke.line, PWR_FILL_NONZERO, paint);
        reference cover;
        sample(distance_to_stroke, &stroke, cover);
        compare(cover, &score);
    }
    assert_nearly_all_edges_close(score);
}

/* A quarter circle of radius 15 or 10, stroked 30 wide: it sweeps two sectors about its centre. */
static double distance_to_sectors(const void *shape, double x, double y)
{
    double radius = *(const float *)shape;
    x -= CENTER;
    y -= CENTER;
    return MIN(MAX(hypot(x, y) - (radius + 15), -MIN(x, y)),
               MAX(hypot(x, y) - (15 - radius), MAX(x, y)));
}

static void butt_caps_stay_square_on_an_arc_tighter_than_its_stroke(void **state)
{
    (void)state;
    struct score score = {0};
    const float radii[] = {15, 10};
    for (size_t i = 0; i < G_N_ELEMENTS(radii); i++) {
        struct pwr_rect oval = {CENTER - radii[i], CENTER - radii[i], CENTER + radii[i],
                                CENTER + radii[i]};
        struct pwr_op arc = {PWR_OP_DRAW_ARC, PWR_PAINT_DEFAULT, .arc = {oval, 0, 90, false}};
        arc.paint.style = PWR_STYLE_STROKE;
        arc.paint.stroke.width = 30;
        draw(arc);
        reference cover;
        sample(distance_to_sectors, &radii[i], cover);
        compare(cover, &score);
    }
    /* A stroke's edge may stray by 0.15 px, and crosses at most a pixel's diagonal. */
    assert_in_range(score.worst, 0, 0.15 * M_SQRT2 * 255);
}

static double distance_to_rrect(const void *shape, double x, double y)
{
    const struct pwr_rrect *rrect = shape;
    double radius = rrect->radii[0].x;
    x = MAX(rrect->rect.left - x, x - rrect->rect.right) + radius;
    y = MAX(rrect->rect.top - y, y - rrect->rect.bottom) + radius;
    return hypot(MAX(x, 0), MAX(y, 0)) + MIN(MAX(x, y), 0) - radius;
}

static struct pwr_op random_rrect(GRand *random, float reach)
{
    float x = (float)near_center(random, 2);
    float y = (float)near_center(random, 2);
    float width = (float)g_rand_double_range(random, 2, reach);
    float height = (float)g_rand_double_range(random, 2, reach);
    float radius = (float)g_rand_double_range(random, 1, MIN(width, height));
    struct pwr_point corner = {radius, radius};
    struct pwr_rrect rrect = {{x - width, y - height, x + width, y + height},
                              {corner, corner, corner, corner}};
    return (struct pwr_op){PWR_OP_DRAW_RRECT, PWR_PAINT_DEFAULT, .rrect = rrect};
}

static void rounded_rects_follow_their_outline(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    struct score score = {0};
    for (int trial = 0; trial < 20; trial++) {
        struct pwr_op op = random_rrect(random, 36);
        draw(op);
        reference cover;
        sample(distance_to_rrect, &op.rrect, cover);
        compare(cover, &score);
    }
    assert_in_range(score.worst, 0, 20);
}

static void blur_and_transpose(reference from, reference to, double sigma)
{
    for (int y = 0; y < SIZE; y++) {
        for (int x = 0; x < SIZE; x++) {
            to[x][y] = 0;
            for (int i = MAX(x - (int)(4 * sigma), 0); i < MIN(x + 4 * sigma, SIZE); i++)
                to[x][y] += from[y][i] * exp(-(i - x) * (i - x) / (2 * sigma * sigma)) /
                            (sigma * sqrt(2 * M_PI));
        }
    }
}

/* By formula as a mask blur, and by passes, some on coarser pixels, as an image filter. */
static void blurs_follow_the_gaussian(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    struct score by_formula = {0};
    struct score by_passes = {0};
    for (int trial = 0; trial < 16; trial++) {
        struct pwr_op op = random_rrect(random, 36);
        float sigma = powf(1.22F, (float)trial);
        reference cover;
        reference halfway;
        sample(distance_to_rrect, &op.rrect, cover);
        blur_and_transpose(cover, halfway, sigma);
        blur_and_transpose(halfway, cover, sigma);

        op.paint.mask_blur.sigma = sigma;
        draw(op);
        compare(cover, &by_formula);
        op.paint.mask_blur.sigma = 0;
        op.filter = pwr_image_filter_blur((struct pwr_point){sigma, sigma}, NULL);
        draw(op);
        compare(cover, &by_passes);
        pwr_release(op.filter);
    }
    assert_in_range(by_formula.worst, 0, 6);
    assert_in_range(by_passes.worst, 0, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simple_polygons_are_within_two_levels),
        cmocka_unit_test(abutting_triangles_of_either_winding_leave_no_seam),
        cmocka_unit_test(a_doubled_contour_does_not_darken_its_edge),
        cmocka_unit_test(self_crossing_contours_are_close_under_both_rules),
        cmocka_unit_test(dense_strokes_are_close),
        cmocka_unit_test(butt_caps_stay_square_on_an_arc_tighter_than_its_stroke),
        cmocka_unit_test(rounded_rects_follow_their_outline),
        cmocka_unit_test(blurs_follow_the_gaussian),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
