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

static void draw_chart(struct pen *pen, struct pwr_rect area, uint32_t color, double series,
                       uint32_t version)
{
    float width = area.right - area.left;
    float height = area.bottom - area.top;
    for (int line = 0; line < GRID_LINES; line++) {
        float y = roundf(area.top + height * (float)line / (GRID_LINES - 1));
        pen_box(pen, (struct pwr_rect){area.left, y, area.right, y + 1}, 0, fill_of(rule));
    }
    struct pwr_path_builder line = {0};
    struct pwr_path_builder below = {0};
    pwr_path_move(&below, (struct pwr_point){area.left, area.bottom});
    for (int sample = 0; sample < SAMPLES; sample++) {
        struct pwr_point point = {area.left + width * (float)sample / (SAMPLES - 1),
                                  area.bottom - height * level(series, (double)version + sample)};
        (sample == 0 ? pwr_path_move : pwr_path_line)(&line, point);
        pwr_path_line(&below, point);
    }
    pwr_path_line(&below, (struct pwr_point){area.right, area.bottom});
    pen_path(pen, &below, fill_of((color & ~0xFFU) | 0x22));
    pen_path(pen, &line, stroke_of(color, 2));
}

static void draw_panel(struct pen *pen, uint32_t seed, int part, uint32_t version)
{
    int column = part % COLUMNS;
    int row = part / COLUMNS;
    struct pwr_rect card = {GAP + column * PANEL_WIDTH, GAP + row * PANEL_HEIGHT,
                            (column + 1) * PANEL_WIDTH, (row + 1) * PANEL_HEIGHT};
    double series = (double)seed * PANELS + part;
    pen_box(pen, card, 12, fill_of(0xFFFFFFFF));
    pen_text(pen, (struct pwr_point){card.left + 20, card.top + 32},
             (struct text_style){15, faint, true, 0}, "%s, %s", measures[column], regions[row]);
    pen_text(pen, (struct pwr_point){card.left + 20, card.top + 72},
             (struct text_style){32, ink, true, 0}, "%.0f",
             4000 * level(series, (double)version + SAMPLES - 1));
    draw_chart(pen,
               (struct pwr_rect){card.left + 20, card.top + 92, card.right - 20, card.bottom - 20},
               colors[column], series, version);
}

const struct drawing dashboard_drawing = {{1280, 800}, 0xF1F5F9FF, PANELS, draw_panel};
