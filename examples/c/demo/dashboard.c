/* A dashboard of simulated traffic. It redraws all of each frame; the server finds what changed. */
#include "examples/c/demo/color_ramp.h"
#include "examples/c/demo/scenes.h"

enum {
    FRAMES_PER_SECOND = 20,
    PAUSE_SECONDS = 8, /* all visitors share the dashboard, so a pause ends by itself */
    HISTORY = 240,     /* samples, one a frame */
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

static void draw_card(struct pwr_graphics *graphics, struct pwr_rect card, const char *title)
{
    pwr_graphics_set_color(graphics, 0x0F172A1A);
    pwr_graphics_set_blur(graphics, 6);
    pwr_graphics_fill_round_rect(
        graphics, (struct pwr_rect){card.left, card.top + 3, card.right, card.bottom + 3}, 14);
    pwr_graphics_set_blur(graphics, 0);
    pwr_graphics_set_color(graphics, 0xFFFFFFFF);
    pwr_graphics_fill_round_rect(graphics, card, 14);
    pwr_graphics_set_color(graphics, faint);
    pwr_graphics_set_font(graphics, 16, PWR_WEIGHT_BOLD);
    pwr_graphics_fill_text(graphics, card.left + 22, card.top + 36, PWR_ALIGN_LEFT, "%s", title);
}

static void draw_series(struct pwr_graphics *graphics, struct pwr_rect area, int index,
                        int64_t frame)
{
    struct pwr_point points[HISTORY];
    for (int i = 0; i < HISTORY; i++)
        points[i] = place(area, index, frame, i);

    pwr_graphics_move_to(graphics, area.left, area.bottom);
    for (int i = 0; i < HISTORY; i++)
        pwr_graphics_line_to(graphics, points[i].x, points[i].y);
    pwr_graphics_line_to(graphics, area.right, area.bottom);
    pwr_graphics_set_color(graphics, (series[index].color & ~0xFFU) | 0x22);
    pwr_graphics_fill(graphics);

    pwr_graphics_move_to(graphics, points[0].x, points[0].y);
    for (int i = 1; i < HISTORY; i++)
        pwr_graphics_line_to(graphics, points[i].x, points[i].y);
    pwr_graphics_set_color(graphics, series[index].color);
    pwr_graphics_set_line_width(graphics, 2);
    pwr_graphics_set_line_join(graphics, PWR_JOIN_ROUND);
    pwr_graphics_stroke(graphics);
    pwr_graphics_fill_circle(graphics, points[HISTORY - 1].x, points[HISTORY - 1].y, 4);
}

static void draw_summary(struct pwr_graphics *graphics, int index, int64_t frame)
{
    float left = 32 + 310 * (float)index;
    int64_t calm_frame = frame - frame % (FRAMES_PER_SECOND / 2);
    draw_card(graphics, (struct pwr_rect){left, 104, left + 286, 228}, series[index].name);
    pwr_graphics_set_color(graphics, ink);
    pwr_graphics_set_font(graphics, 36, PWR_WEIGHT_BOLD);
    pwr_graphics_fill_text(graphics, left + 22, 184, PWR_ALIGN_LEFT, "%.0f",
                           series[index].most * level(index, calm_frame));
    pwr_graphics_set_color(graphics, faint);
    pwr_graphics_set_font(graphics, 13, PWR_WEIGHT_REGULAR);
    pwr_graphics_fill_text(graphics, left + 22, 208, PWR_ALIGN_LEFT, "%s", series[index].unit);
    draw_series(graphics, (struct pwr_rect){left + 130, 146, left + 264, 208}, index, calm_frame);
}

static void draw_readout(struct pwr_graphics *graphics, struct pwr_point pointer, int64_t frame)
{
    int sample = (int)roundf((pointer.x - chart.left) / (chart.right - chart.left) * (HISTORY - 1));
    float x = place(chart, 0, frame, sample).x;
    float left = x + (sample < HISTORY / 2 ? 14.0F : -174.0F);
    pwr_graphics_set_color(graphics, faint);
    pwr_graphics_set_line_width(graphics, 1);
    pwr_graphics_stroke_line(graphics, x, chart.top, x, chart.bottom);
    pwr_graphics_set_color(graphics, ink);
    pwr_graphics_fill_round_rect(graphics,
                                 (struct pwr_rect){left, chart.top, left + 160, chart.top + 62}, 8);
    for (int i = 0; i < 2; i++) {
        struct pwr_point dot = place(chart, i, frame, sample);
        pwr_graphics_set_color(graphics, series[i].color);
        pwr_graphics_fill_circle(graphics, dot.x, dot.y, 5);
        pwr_graphics_set_color(graphics, 0xFFFFFFFF);
        pwr_graphics_set_font(graphics, 14, PWR_WEIGHT_REGULAR);
        pwr_graphics_fill_text(graphics, left + 14, chart.top + 26 + 22 * (float)i, PWR_ALIGN_LEFT,
                               "%s: %.0f", series[i].name,
                               series[i].most * level(i, frame - HISTORY + 1 + sample));
    }
}

static void draw_chart(struct pwr_graphics *graphics, struct pwr_point pointer, int64_t frame)
{
    draw_card(graphics, chart_card, "Requests and cache hits");
    for (int step = 0; step <= 4; step++) {
        float y = chart.bottom - (chart.bottom - chart.top) * (float)step / 4;
        pwr_graphics_set_color(graphics, rule);
        pwr_graphics_fill_round_rect(graphics, (struct pwr_rect){chart.left, y, chart.right, y + 1},
                                     0);
        pwr_graphics_set_color(graphics, faint);
        pwr_graphics_set_font(graphics, 13, PWR_WEIGHT_REGULAR);
        pwr_graphics_fill_text(graphics, chart.left - 12, y + 5, PWR_ALIGN_RIGHT, "%.0f",
                               series[0].most * (float)step / 4);
    }
    draw_series(graphics, chart, 0, frame);
    draw_series(graphics, chart, 1, frame);
    if (pwr_rect_contains(chart, (struct pwr_rect){pointer.x, pointer.y, pointer.x, pointer.y}))
        draw_readout(graphics, pointer, frame);
}

static void draw_regions(struct pwr_graphics *graphics, int64_t frame)
{
    static const char *const names[] = {"Europe", "Americas", "Asia", "Africa", "Oceania"};
    draw_card(graphics, (struct pwr_rect){852, 252, 1248, 516}, "Load by region");
    for (int i = 0; i < (int)G_N_ELEMENTS(names); i++) {
        float y = 326 + 39 * (float)i;
        float load = wave((double)frame / 4, 10 + i);
        pwr_graphics_set_color(graphics, ink);
        pwr_graphics_set_font(graphics, 14, PWR_WEIGHT_REGULAR);
        pwr_graphics_fill_text(graphics, 874, y + 5, PWR_ALIGN_LEFT, "%s", names[i]);
        pwr_graphics_set_color(graphics, rule);
        pwr_graphics_fill_round_rect(graphics, (struct pwr_rect){956, y - 6, 1176, y + 6}, 6);
        pwr_graphics_set_color(graphics, series[0].color);
        pwr_graphics_fill_round_rect(graphics,
                                     (struct pwr_rect){956, y - 6, 956 + 220 * load, y + 6}, 6);
        pwr_graphics_set_color(graphics, ink);
        pwr_graphics_set_font(graphics, 14, PWR_WEIGHT_BOLD);
        pwr_graphics_fill_text(graphics, 1226, y + 5, PWR_ALIGN_RIGHT, "%.0f%%", 100 * load);
    }
}

static void draw_cores(struct pwr_graphics *graphics, int64_t frame)
{
    static const uint32_t ramp[] = {0xECFDF5FF, 0x5EEAD4FF, 0x6366F1FF, 0xEC4899FF};
    draw_card(graphics, (struct pwr_rect){852, 540, 1248, 768}, "Load by core");
    for (int row = 0; row < CORE_ROWS; row++) {
        for (int column = 0; column < CORE_COLUMNS; column++) {
            float x = 876 + 22 * (float)column;
            float y = 604 + 24 * (float)row;
            int64_t second = (frame + row + column) / FRAMES_PER_SECOND;
            float load = wave(9.0 * (double)second + 5 * column, 0.37 * row);
            pwr_graphics_set_color(graphics, color_ramp(ramp, G_N_ELEMENTS(ramp), load));
            pwr_graphics_fill_round_rect(graphics, (struct pwr_rect){x, y, x + 18, y + 20}, 4);
        }
    }
}

static void draw_pause(struct pwr_graphics *graphics, int64_t time_left)
{
    if (time_left <= 0)
        return;
    pwr_graphics_set_color(graphics, 0xFBBF24FF);
    pwr_graphics_fill_round_rect(graphics, (struct pwr_rect){918, 22, 1248, 66}, 22);
    pwr_graphics_set_color(graphics, ink);
    pwr_graphics_set_font(graphics, 20, PWR_WEIGHT_BOLD);
    pwr_graphics_fill_text(graphics, 1083, 51, PWR_ALIGN_CENTER, "Paused by a visitor for %.0f s",
                           ceil((double)time_left / G_TIME_SPAN_SECOND));
}

static uint32_t draw_frame(struct pwr_graphics *graphics, struct pointer pointer, int64_t frame)
{
    pwr_graphics_begin_record(graphics);
    pwr_graphics_set_color(graphics, ink);
    pwr_graphics_set_font(graphics, 28, PWR_WEIGHT_BOLD);
    pwr_graphics_fill_text(graphics, 32, 54, PWR_ALIGN_LEFT, "Live dashboard");
    pwr_graphics_set_color(graphics, faint);
    pwr_graphics_set_font(graphics, 15, PWR_WEIGHT_REGULAR);
    pwr_graphics_fill_text(
        graphics, 32, 80, PWR_ALIGN_LEFT,
        "Simulated traffic at %d frames a second. Point at the chart to read it, and click or "
        "tap to pause it for everybody.",
        FRAMES_PER_SECOND);
    draw_pause(graphics, pointer.paused_until - g_get_monotonic_time());
    for (int i = 0; i < SERIES_COUNT; i++)
        draw_summary(graphics, i, frame);
    draw_chart(graphics, pointer.position, frame);
    draw_regions(graphics, frame);
    draw_cores(graphics, frame);
    return pwr_graphics_end_record(graphics);
}

void follow_pointer(void *pointer, const Pwr__InputEvent *event)
{
    struct pointer *self = pointer;
    bool clicks = event->kind == PWR__INPUT_EVENT__KIND__CLICK;
    if (clicks)
        self->paused_until = g_get_monotonic_time() + PAUSE_SECONDS * G_TIME_SPAN_SECOND;

    /* A finger makes no moves, and leaves before its click. */
    if (clicks || event->kind == PWR__INPUT_EVENT__KIND__POINTER_MOVE) {
        self->position = (struct pwr_point){(float)event->x, (float)event->y};
        self->viewer_id = event->viewer_id;
    } else if (event->kind == PWR__INPUT_EVENT__KIND__POINTER_LEAVE &&
               event->viewer_id == self->viewer_id) {
        self->position = (struct pwr_point){0};
    }
}

void run_dashboard(struct pwr_graphics *graphics, const struct pointer *pointer)
{
    for (int64_t frame = 0;; frame += g_get_monotonic_time() >= pointer->paused_until) {
        int64_t due = g_get_monotonic_time() + G_TIME_SPAN_SECOND / FRAMES_PER_SECOND;
        uint32_t record = draw_frame(graphics, *pointer, frame);
        struct pwr_graphics_frame scene = {&record, 1, scene_size.x, scene_size.y,
                                           .background = 0xF1F5F9FF};
        if (!pwr_graphics_commit(graphics, &scene) || !pwr_graphics_wait(graphics))
            return;
        pwr_producer_delete_record(graphics->producer, record);
        int64_t rest = due - g_get_monotonic_time();
        g_usleep(MAX(rest, 0));
    }
}
