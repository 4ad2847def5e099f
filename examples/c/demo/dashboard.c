/* A dashboard of simulated traffic. It redraws all of each frame; the server finds what changed. */
#include <math.h>
#include <time.h>

#include "examples/c/demo/color_ramp.h"
#include "examples/c/demo/label.h"
#include "examples/c/demo/scenes.h"

enum {
    FRAMES_PER_SECOND = 20,
    PAUSE_SECONDS = 8, /* all visitors share the dashboard, so a pause ends by itself */
    HISTORY = 240,     /* samples, one a frame */
    SERIES_COUNT = 4,
    CORE_COLUMNS = 16,
    CORE_ROWS = 6,
};

struct box {
    double left, top, right, bottom;
};

/* Where the last viewer to move had its pointer, in scene units. */
struct pointer {
    struct point position;
    uint32_t viewer_id; /* whose it is */
    double paused_until;
};

static const struct point scene_size = {1280, 800};
static const struct box chart_card = {32, 252, 828, 768};
static const struct box chart = {96, 324, 800, 736};
static const uint32_t ink = 0x0F172AFF, faint = 0x64748BFF, rule = 0xE2E8F0FF;

static const struct series {
    const char *name, *unit;
    uint32_t color;
    double most;
} series[SERIES_COUNT] = {
    {"Requests", "per second", 0x6366F1FF, 4000},
    {"Cache hits", "per second", 0x14B8A6FF, 4000},
    {"Latency", "ms", 0xF59E0BFF, 80},
    {"Connections", "open", 0xEC4899FF, 900},
};

/* In seconds. */
static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void fill_box(paintwire_canvas *canvas, struct box box, double radius)
{
    paintwire_fill_round_rect(canvas, box.left, box.top, box.right - box.left, box.bottom - box.top,
                              radius);
}

/* Between 0 and 1. Waves of unrelated lengths, which never quite repeat. */
static double wave(double time, double seed)
{
    return (0.5 + 0.24 * sin(time * 0.021 + seed * 2.3) + 0.13 * sin(time * 0.067 + seed * 5.1) +
            0.06 * sin(time * 0.23 + seed) + 0.02 * sin(time * 0.71 + seed * 7));
}

static double level(int index, int64_t frame)
{
    double own = wave((double)frame, index);
    return index == 1 ? wave((double)frame, 0) * (0.35 + 0.5 * own) : own;
}

static struct point place(struct box area, int index, int64_t frame, int sample)
{
    return (struct point){area.left + (area.right - area.left) * sample / (HISTORY - 1),
                          area.bottom - (area.bottom - area.top) *
                                            level(index, frame - HISTORY + 1 + sample)};
}

static void draw_card(paintwire_canvas *canvas, struct box card, const char *title)
{
    paintwire_set_fill_color(canvas, 0x0F172A1A);
    paintwire_set_blur(canvas, 6);
    fill_box(canvas, (struct box){card.left, card.top + 3, card.right, card.bottom + 3}, 14);
    paintwire_set_blur(canvas, 0);
    paintwire_set_fill_color(canvas, 0xFFFFFFFF);
    fill_box(canvas, card, 14);
    paintwire_set_fill_color(canvas, faint);
    set_font(canvas, 16, BOLD);
    draw_label(canvas, card.left + 22, card.top + 36, PAINTWIRE_ALIGN_LEFT, "%s", title);
}

static void draw_series(paintwire_canvas *canvas, struct box area, int index, int64_t frame)
{
    struct point points[HISTORY];
    for (int i = 0; i < HISTORY; i++)
        points[i] = place(area, index, frame, i);

    paintwire_begin_path(canvas);
    paintwire_move_to(canvas, area.left, area.bottom);
    for (int i = 0; i < HISTORY; i++)
        paintwire_line_to(canvas, points[i].x, points[i].y);
    paintwire_line_to(canvas, area.right, area.bottom);
    paintwire_set_fill_color(canvas, (series[index].color & ~0xFFU) | 0x22);
    paintwire_fill(canvas);

    paintwire_begin_path(canvas);
    paintwire_move_to(canvas, points[0].x, points[0].y);
    for (int i = 1; i < HISTORY; i++)
        paintwire_line_to(canvas, points[i].x, points[i].y);
    paintwire_set_fill_color(canvas, series[index].color);
    paintwire_set_stroke_color(canvas, series[index].color);
    paintwire_set_line_width(canvas, 2);
    paintwire_set_line_join(canvas, PAINTWIRE_JOIN_ROUND);
    paintwire_stroke(canvas);
    paintwire_fill_circle(canvas, points[HISTORY - 1].x, points[HISTORY - 1].y, 4);
}

static void draw_summary(paintwire_canvas *canvas, int index, int64_t frame)
{
    double left = 32 + 310 * index;
    int64_t calm_frame = frame - frame % (FRAMES_PER_SECOND / 2);
    draw_card(canvas, (struct box){left, 104, left + 286, 228}, series[index].name);
    paintwire_set_fill_color(canvas, ink);
    set_font(canvas, 36, BOLD);
    draw_label(canvas, left + 22, 184, PAINTWIRE_ALIGN_LEFT, "%.0f",
               series[index].most * level(index, calm_frame));
    paintwire_set_fill_color(canvas, faint);
    set_font(canvas, 13, REGULAR);
    draw_label(canvas, left + 22, 208, PAINTWIRE_ALIGN_LEFT, "%s", series[index].unit);
    draw_series(canvas, (struct box){left + 130, 146, left + 264, 208}, index, calm_frame);
}

static void draw_readout(paintwire_canvas *canvas, struct point pointer, int64_t frame)
{
    int sample = (int)round((pointer.x - chart.left) / (chart.right - chart.left) * (HISTORY - 1));
    double x = place(chart, 0, frame, sample).x;
    double left = x + (sample < HISTORY / 2 ? 14.0 : -174.0);
    paintwire_set_stroke_color(canvas, faint);
    paintwire_set_line_width(canvas, 1);
    paintwire_stroke_line(canvas, x, chart.top, x, chart.bottom);
    paintwire_set_fill_color(canvas, ink);
    fill_box(canvas, (struct box){left, chart.top, left + 160, chart.top + 62}, 8);
    for (int i = 0; i < 2; i++) {
        struct point dot = place(chart, i, frame, sample);
        paintwire_set_fill_color(canvas, series[i].color);
        paintwire_fill_circle(canvas, dot.x, dot.y, 5);
        paintwire_set_fill_color(canvas, 0xFFFFFFFF);
        set_font(canvas, 14, REGULAR);
        draw_label(canvas, left + 14, chart.top + 26 + 22 * i, PAINTWIRE_ALIGN_LEFT, "%s: %.0f",
                   series[i].name, series[i].most * level(i, frame - HISTORY + 1 + sample));
    }
}

static void draw_chart(paintwire_canvas *canvas, struct point pointer, int64_t frame)
{
    draw_card(canvas, chart_card, "Requests and cache hits");
    for (int step = 0; step <= 4; step++) {
        double y = chart.bottom - (chart.bottom - chart.top) * step / 4;
        paintwire_set_fill_color(canvas, rule);
        fill_box(canvas, (struct box){chart.left, y, chart.right, y + 1}, 0);
        paintwire_set_fill_color(canvas, faint);
        set_font(canvas, 13, REGULAR);
        draw_label(canvas, chart.left - 12, y + 5, PAINTWIRE_ALIGN_RIGHT, "%.0f",
                   series[0].most * step / 4);
    }
    draw_series(canvas, chart, 0, frame);
    draw_series(canvas, chart, 1, frame);
    if (pointer.x >= chart.left && pointer.x <= chart.right && pointer.y >= chart.top &&
        pointer.y <= chart.bottom)
        draw_readout(canvas, pointer, frame);
}

static void draw_regions(paintwire_canvas *canvas, int64_t frame)
{
    static const char *const names[] = {"Europe", "Americas", "Asia", "Africa", "Oceania"};
    draw_card(canvas, (struct box){852, 252, 1248, 516}, "Load by region");
    for (int i = 0; i < (int)COUNT(names); i++) {
        double y = 326 + 39 * i;
        double load = wave((double)frame / 4, 10 + i);
        paintwire_set_fill_color(canvas, ink);
        set_font(canvas, 14, REGULAR);
        draw_label(canvas, 874, y + 5, PAINTWIRE_ALIGN_LEFT, "%s", names[i]);
        paintwire_set_fill_color(canvas, rule);
        fill_box(canvas, (struct box){956, y - 6, 1176, y + 6}, 6);
        paintwire_set_fill_color(canvas, series[0].color);
        fill_box(canvas, (struct box){956, y - 6, 956 + 220 * load, y + 6}, 6);
        paintwire_set_fill_color(canvas, ink);
        set_font(canvas, 14, BOLD);
        draw_label(canvas, 1226, y + 5, PAINTWIRE_ALIGN_RIGHT, "%.0f%%", 100 * load);
    }
}

static void draw_cores(paintwire_canvas *canvas, int64_t frame)
{
    static const uint32_t ramp[] = {0xECFDF5FF, 0x5EEAD4FF, 0x6366F1FF, 0xEC4899FF};
    draw_card(canvas, (struct box){852, 540, 1248, 768}, "Load by core");
    for (int row = 0; row < CORE_ROWS; row++) {
        for (int column = 0; column < CORE_COLUMNS; column++) {
            double x = 876 + 22 * column;
            double y = 604 + 24 * row;
            int64_t second = (frame + row + column) / FRAMES_PER_SECOND;
            double load = wave(9.0 * (double)second + 5 * column, 0.37 * row);
            paintwire_set_fill_color(canvas, color_ramp(ramp, COUNT(ramp), load));
            fill_box(canvas, (struct box){x, y, x + 18, y + 20}, 4);
        }
    }
}

static void draw_pause(paintwire_canvas *canvas, double time_left)
{
    if (time_left <= 0)
        return;
    paintwire_set_fill_color(canvas, 0xFBBF24FF);
    fill_box(canvas, (struct box){918, 22, 1248, 66}, 22);
    paintwire_set_fill_color(canvas, ink);
    set_font(canvas, 20, BOLD);
    draw_label(canvas, 1083, 51, PAINTWIRE_ALIGN_CENTER, "Paused by a visitor for %.0f s",
               ceil(time_left));
}

static void draw_frame(paintwire_canvas *canvas, struct pointer pointer, int64_t frame)
{
    paintwire_clear(canvas);
    paintwire_set_fill_color(canvas, ink);
    set_font(canvas, 28, BOLD);
    draw_label(canvas, 32, 54, PAINTWIRE_ALIGN_LEFT, "Live dashboard");
    paintwire_set_fill_color(canvas, faint);
    set_font(canvas, 15, REGULAR);
    draw_label(
        canvas, 32, 80, PAINTWIRE_ALIGN_LEFT,
        "Simulated traffic at %d frames a second. Point at the chart to read it, and click or "
        "tap to pause it for everybody.",
        FRAMES_PER_SECOND);
    draw_pause(canvas, pointer.paused_until - now());
    for (int i = 0; i < SERIES_COUNT; i++)
        draw_summary(canvas, i, frame);
    draw_chart(canvas, pointer.position, frame);
    draw_regions(canvas, frame);
    draw_cores(canvas, frame);
}

static void follow_pointer(struct pointer *pointer, const paintwire_event *event)
{
    bool clicks = event->type == PAINTWIRE_EVENT_CLICK;
    if (clicks)
        pointer->paused_until = now() + PAUSE_SECONDS;

    /* A finger makes no moves, and leaves before its click. */
    if (clicks || event->type == PAINTWIRE_EVENT_POINTER_MOVE) {
        pointer->position = (struct point){event->x, event->y};
        pointer->viewer_id = event->viewer_id;
    } else if (event->type == PAINTWIRE_EVENT_POINTER_LEAVE &&
               event->viewer_id == pointer->viewer_id) {
        pointer->position = (struct point){0};
    }
}

paintwire_status run_dashboard(paintwire_session *session)
{
    paintwire_set_background(session, 0xF1F5F9FF);
    paintwire_canvas *canvas = paintwire_canvas_create(session, scene_size.x, scene_size.y);
    struct pointer pointer = {0};
    for (int64_t frame = 0;; frame += now() >= pointer.paused_until) {
        double due = now() + 1.0 / FRAMES_PER_SECOND;
        draw_frame(canvas, pointer, frame);
        paintwire_status status = paintwire_commit(session);
        if (status != PAINTWIRE_OK)
            return status;
        const paintwire_event *event;
        while (paintwire_next_event(session, fmax(due - now(), 0), &event) == PAINTWIRE_OK)
            follow_pointer(&pointer, event);
    }
}
