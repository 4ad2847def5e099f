/* Twelve panels that fill the viewport. A new version of one scrolls its whole chart. */
#include "tools/load/scenes/drawing.h"

enum {
    COLUMNS = 4,
    ROWS = 3,
    PANELS = COLUMNS * ROWS,
    PANEL_WIDTH = 316,
    PANEL_HEIGHT = 261,
    GAP = 16,
    SAMPLES = 40,
    GRID_LINES = 4,
};

static const uint32_t ink = 0x0F172AFF, faint = 0x64748BFF, rule = 0xE2E8F0FF;
static const uint32_t colors[] = {0x6366F1FF, 0x14B8A6FF, 0xF59E0BFF, 0xEC4899FF};
static const char *const measures[COLUMNS] = {"Requests", "Cache hits", "Queue", "Connections"};
static const char *const regions[ROWS] = {"Europe", "Americas", "Asia"};

/* Between 0 and 1. Waves of unrelated lengths, so that no tile ever comes back. */
static float level(double series, double sample)
{
    return (float)(0.5 + 0.27 * sin(sample * 0.11 + series * 2.3) +
                   0.13 * sin(sample * 0.37 + series * 5.1) + 0.06 * sin(sample * 1.3 + series));
}

static void draw_chart(paintwire_canvas *canvas, struct pwr_rect area, uint32_t color,
                       double series, uint32_t version)
{
    float width = area.right - area.left;
    float height = area.bottom - area.top;
    for (int line = 0; line < GRID_LINES; line++) {
        float y = roundf(area.top + height * (float)line / (GRID_LINES - 1));
        paintwire_set_fill_color(canvas, rule);
        paintwire_fill_round_rect(canvas, area.left, y, width, 1, 0);
    }
    struct pwr_point points[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        points[i] = (struct pwr_point){area.left + width * (float)i / (SAMPLES - 1),
                                       area.bottom - height * level(series, (double)version + i)};

    paintwire_begin_path(canvas);
    paintwire_move_to(canvas, area.left, area.bottom);
    for (int i = 0; i < SAMPLES; i++)
        paintwire_line_to(canvas, points[i].x, points[i].y);
    paintwire_line_to(canvas, area.right, area.bottom);
    paintwire_set_fill_color(canvas, (color & ~0xFFU) | 0x22);
    paintwire_fill(canvas);

    paintwire_begin_path(canvas);
    paintwire_move_to(canvas, points[0].x, points[0].y);
    for (int i = 1; i < SAMPLES; i++)
        paintwire_line_to(canvas, points[i].x, points[i].y);
    paintwire_set_stroke_color(canvas, color);
    paintwire_set_line_width(canvas, 2);
    paintwire_set_line_join(canvas, PAINTWIRE_JOIN_ROUND);
    paintwire_stroke(canvas);
}

static void draw_panel(paintwire_canvas *canvas, uint32_t seed, int part, uint32_t version)
{
    int column = part % COLUMNS;
    int row = part / COLUMNS;
    struct pwr_rect card = {GAP + column * PANEL_WIDTH, GAP + row * PANEL_HEIGHT,
                            (column + 1) * PANEL_WIDTH, (row + 1) * PANEL_HEIGHT};
    double series = (double)seed * PANELS + part;
    paintwire_set_fill_color(canvas, 0xFFFFFFFF);
    paintwire_fill_round_rect(canvas, card.left, card.top, PANEL_WIDTH - GAP, PANEL_HEIGHT - GAP,
                              12);
    paintwire_set_fill_color(canvas, faint);
    paintwire_set_font(canvas, drawing_font(true), 15);
    g_autofree char *title = g_strdup_printf("%s, %s", measures[column], regions[row]);
    paintwire_fill_text(canvas, title, card.left + 20, card.top + 32);
    paintwire_set_fill_color(canvas, ink);
    paintwire_set_font(canvas, drawing_font(true), 32);
    g_autofree char *value =
        g_strdup_printf("%.0f", 4000 * level(series, (double)version + SAMPLES - 1));
    paintwire_fill_text(canvas, value, card.left + 20, card.top + 72);
    draw_chart(canvas,
               (struct pwr_rect){card.left + 20, card.top + 92, card.right - 20, card.bottom - 20},
               colors[column], series, version);
}

const struct drawing dashboard_drawing = {{1280, 800}, 0xF1F5F9FF, PANELS, draw_panel};
