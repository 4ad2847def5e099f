/* A dashboard of simulated traffic. It redraws all of each frame; the server finds what changed. */
#include "examples/c/scenes.h"

enum {
    FRAMES_PER_SECOND = 20,
    HISTORY = 240, /* samples, one a frame */
    SERIES_COUNT = 4,
    CORE_COLUMNS = 16,
    CORE_ROWS = 6,
};

static const struct pwr_point scene_size = {1280, 800};
static const struct pwr_rect chart_card = {32, 252, 828, 768};
static const struct pwr_rect chart = {96, 324, 800, 736};
static const uint32_t ink = 0x0F172AFF, faint = 0x64748BFF, rule = 0xE2E8F0FF;

static const struct series {
    const char *name, *unit;
    uint32_t color;
    float most;
} series[SERIES_COUNT] = {
    {"Requests", "per second", 0x6366F1FF, 4000},
    {"Cache hits", "per second", 0x14B8A6FF, 4000},
    {"Latency", "ms", 0xF59E0BFF, 80},
    {"Connections", "open", 0xEC4899FF, 900},
};

/* Between 0 and 1. Waves of unrelated lengths, which never quite repeat. */
static float wave(double time, double seed)
{
    return (float)(0.5 + 0.24 * sin(time * 0.021 + seed * 2.3) +
                   0.13 * sin(time * 0.067 + seed * 5.1) + 0.06 * sin(time * 0.23 + seed) +
                   0.02 * sin(time * 0.71 + seed * 7));
}

static float level(int index, int64_t frame)
{
    float own = wave((double)frame, index);
    return index == 1 ? wave((double)frame, 0) * (0.35F + 0.5F * own) : own;
}

static struct pwr_point place(struct pwr_rect area, int index, int64_t frame, int sample)
{
    return (struct pwr_point){area.left + (area.right - area.left) * (float)sample / (HISTORY - 1),
                              area.bottom - (area.bottom - area.top) *
                                                level(index, frame - HISTORY + 1 + sample)};
}

static void draw_card(struct pen *pen, struct pwr_rect card, const char *title)
{
    struct pwr_paint shadow = fill_of(0x0F172A1A);
    shadow.mask_blur.sigma = 6;
    pen_box(pen, (struct pwr_rect){card.left, card.top + 3, card.right, card.bottom + 3}, 14,
            shadow);
    pen_box(pen, card, 14, fill_of(0xFFFFFFFF));
    pen_text(pen, (struct pwr_point){card.left + 22, card.top + 36},
             (struct text_style){16, faint, true, 0}, "%s", title);
}

static void draw_series(struct pen *pen, struct pwr_rect area, int index, int64_t frame)
{
    struct pwr_path_builder line = {0};
    struct pwr_path_builder below = {0};
    pwr_path_move(&line, place(area, index, frame, 0));
    pwr_path_move(&below, (struct pwr_point){area.left, area.bottom});
    for (int sample = 0; sample < HISTORY; sample++) {
        pwr_path_line(&line, place(area, index, frame, sample));
        pwr_path_line(&below, place(area, index, frame, sample));
    }
    pwr_path_line(&below, (struct pwr_point){area.right, area.bottom});
    uint32_t color = series[index].color;
    pen_path(pen, &below, fill_of((color & ~0xFFU) | 0x22));
    pen_path(pen, &line, stroke_of(color, 2));
    pen_circle(pen, place(area, index, frame, HISTORY - 1), 4, fill_of(color));
}

static void draw_summary(struct pen *pen, int index, int64_t frame)
{
    float left = 32 + 310 * (float)index;
    int64_t calm_frame = frame - frame % (FRAMES_PER_SECOND / 2);
    draw_card(pen, (struct pwr_rect){left, 104, left + 286, 228}, series[index].name);
    pen_text(pen, (struct pwr_point){left + 22, 184}, (struct text_style){36, ink, true, 0}, "%.0f",
             series[index].most * level(index, calm_frame));
    pen_text(pen, (struct pwr_point){left + 22, 208}, (struct text_style){13, faint, false, 0},
             "%s", series[index].unit);
    draw_series(pen, (struct pwr_rect){left + 130, 146, left + 264, 208}, index, calm_frame);
}

static void draw_readout(struct pen *pen, struct pwr_point pointer, int64_t frame)
{
    int sample = (int)roundf((pointer.x - chart.left) / (chart.right - chart.left) * (HISTORY - 1));
    float x = place(chart, 0, frame, sample).x;
    float left = x + (sample < HISTORY / 2 ? 14.0F : -174.0F);
    pen_line(pen, (struct pwr_point){x, chart.top}, (struct pwr_point){x, chart.bottom},
             stroke_of(faint, 1));
    pen_box(pen, (struct pwr_rect){left, chart.top, left + 160, chart.top + 62}, 8, fill_of(ink));
    for (int i = 0; i < 2; i++) {
        pen_circle(pen, place(chart, i, frame, sample), 5, fill_of(series[i].color));
        pen_text(pen, (struct pwr_point){left + 14, chart.top + 26 + 22 * (float)i},
                 (struct text_style){14, 0xFFFFFFFF, false, 0}, "%s: %.0f", series[i].name,
                 series[i].most * level(i, frame - HISTORY + 1 + sample));
    }
}

static void draw_chart(struct pen *pen, struct pwr_point pointer, int64_t frame)
{
    draw_card(pen, chart_card, "Requests and cache hits");
    for (int step = 0; step <= 4; step++) {
        float y = chart.bottom - (chart.bottom - chart.top) * (float)step / 4;
        pen_box(pen, (struct pwr_rect){chart.left, y, chart.right, y + 1}, 0, fill_of(rule));
        pen_text(pen, (struct pwr_point){chart.left - 12, y + 5},
                 (struct text_style){13, faint, false, 1}, "%.0f",
                 series[0].most * (float)step / 4);
    }
    draw_series(pen, chart, 0, frame);
    draw_series(pen, chart, 1, frame);
    if (pwr_rect_contains(chart, (struct pwr_rect){pointer.x, pointer.y, pointer.x, pointer.y}))
        draw_readout(pen, pointer, frame);
}

static void draw_regions(struct pen *pen, int64_t frame)
{
    static const char *const names[] = {"Europe", "Americas", "Asia", "Africa", "Oceania"};
    draw_card(pen, (struct pwr_rect){852, 252, 1248, 516}, "Load by region");
    for (int i = 0; i < (int)G_N_ELEMENTS(names); i++) {
        float y = 326 + 39 * (float)i;
        float load = wave((double)frame / 4, 10 + i);
        pen_text(pen, (struct pwr_point){874, y + 5}, (struct text_style){14, ink, false, 0}, "%s",
                 names[i]);
        pen_box(pen, (struct pwr_rect){956, y - 6, 1176, y + 6}, 6, fill_of(rule));
        pen_box(pen, (struct pwr_rect){956, y - 6, 956 + 220 * load, y + 6}, 6,
                fill_of(series[0].color));
        pen_text(pen, (struct pwr_point){1226, y + 5}, (struct text_style){14, ink, true, 1},
                 "%.0f%%", 100 * load);
    }
}

static void draw_cores(struct pen *pen, int64_t frame)
{
    static const uint32_t ramp[] = {0xECFDF5FF, 0x5EEAD4FF, 0x6366F1FF, 0xEC4899FF};
    draw_card(pen, (struct pwr_rect){852, 540, 1248, 768}, "Load by core");
    for (int row = 0; row < CORE_ROWS; row++) {
        for (int column = 0; column < CORE_COLUMNS; column++) {
            float x = 876 + 22 * (float)column;
            float y = 604 + 24 * (float)row;
            int64_t second = (frame + row + column) / FRAMES_PER_SECOND;
            float load = wave(9.0 * (double)second + 5 * column, 0.37 * row);
            pen_box(pen, (struct pwr_rect){x, y, x + 18, y + 20}, 4,
                    fill_of(color_ramp(ramp, G_N_ELEMENTS(ramp), load)));
        }
    }
}

static uint32_t draw_frame(struct pen *pen, struct pointer pointer, int64_t frame)
{
    pen_begin(pen);
    pen_text(pen, (struct pwr_point){32, 54}, (struct text_style){28, ink, true, 0},
             "Live dashboard");
    pen_text(pen, (struct pwr_point){32, 80}, (struct text_style){15, faint, false, 0},
             "Simulated traffic at %d frames a second. Point at the chart to read it, and click to "
             "%s.",
             FRAMES_PER_SECOND, pointer.paused ? "go on" : "pause");
    for (int i = 0; i < SERIES_COUNT; i++)
        draw_summary(pen, i, frame);
    draw_chart(pen, pointer.position, frame);
    draw_regions(pen, frame);
    draw_cores(pen, frame);
    return pen_end(pen);
}

void follow_pointer(void *pointer, const Paintwire__InputEvent *event)
{
    struct pointer *self = pointer;
    if (event->kind == PAINTWIRE__INPUT_EVENT__KIND__POINTER_MOVE)
        self->position = (struct pwr_point){(float)event->x, (float)event->y};
    else if (event->kind == PAINTWIRE__INPUT_EVENT__KIND__POINTER_LEAVE)
        self->position = (struct pwr_point){0};
    else if (event->kind == PAINTWIRE__INPUT_EVENT__KIND__CLICK)
        self->paused = !self->paused;
}

void run_dashboard(struct pen *pen, const struct pointer *pointer)
{
    for (int64_t frame = 0;; frame += !pointer->paused) {
        int64_t due = g_get_monotonic_time() + G_TIME_SPAN_SECOND / FRAMES_PER_SECOND;
        uint32_t record = draw_frame(pen, *pointer, frame);
        if (!pen_commit(pen, &record, 1, scene_size, 0xF1F5F9FF))
            return;
        pwr_producer_delete_record(pen->producer, record);
        int64_t rest = due - g_get_monotonic_time();
        g_usleep(MAX(rest, 0));
    }
}
