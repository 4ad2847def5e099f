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

static void draw_chart(struct pwr_graphics *graphics, struct pwr_rect area, uint32_t color,
                       double series, uint32_t version)
{
    float width = area.right - area.left;
    float height = area.bottom - area.top;
    for (int line = 0; line < GRID_LINES; line++) {
        float y = roundf(area.top + height * (float)line / (GRID_LINES - 1));
        pwr_graphics_set_color(graphics, rule);
        pwr_graphics_fill_round_rect(graphics, (struct pwr_rect){area.left, y, area.right, y + 1},
                                     0);
    }
    struct pwr_point points[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        points[i] = (struct pwr_point){area.left + width * (float)i / (SAMPLES - 1),
                                       area.bottom - height * level(series, (double)version + i)};

    pwr_graphics_move_to(graphics, area.left, area.bottom);
    for (int i = 0; i < SAMPLES; i++)
        pwr_graphics_line_to(graphics, points[i].x, points[i].y);
    pwr_graphics_line_to(graphics, area.right, area.bottom);
    pwr_graphics_set_color(graphics, (color & ~0xFFU) | 0x22);
    pwr_graphics_fill(graphics);

    pwr_graphics_move_to(graphics, points[0].x, points[0].y);
    for (int i = 1; i < SAMPLES; i++)
        pwr_graphics_line_to(graphics, points[i].x, points[i].y);
    pwr_graphics_set_color(graphics, color);
    pwr_graphics_set_line_width(graphics, 2);
    pwr_graphics_set_line_join(graphics, PWR_JOIN_ROUND);
    pwr_graphics_stroke(graphics);
}

static void draw_panel(struct pwr_graphics *graphics, uint32_t seed, int part, uint32_t version)
{
    int column = part % COLUMNS;
    int row = part / COLUMNS;
    struct pwr_rect card = {GAP + column * PANEL_WIDTH, GAP + row * PANEL_HEIGHT,
                            (column + 1) * PANEL_WIDTH, (row + 1) * PANEL_HEIGHT};
    double series = (double)seed * PANELS + part;
    pwr_graphics_set_color(graphics, 0xFFFFFFFF);
    pwr_graphics_fill_round_rect(graphics, card, 12);
    pwr_graphics_set_color(graphics, faint);
    pwr_graphics_set_font(graphics, 15, PWR_WEIGHT_BOLD);
    pwr_graphics_fill_text(graphics, card.left + 20, card.top + 32, PWR_ALIGN_LEFT, "%s, %s",
                           measures[column], regions[row]);
    pwr_graphics_set_color(graphics, ink);
    pwr_graphics_set_font(graphics, 32, PWR_WEIGHT_BOLD);
    pwr_graphics_fill_text(graphics, card.left + 20, card.top + 72, PWR_ALIGN_LEFT, "%.0f",
                           4000 * level(series, (double)version + SAMPLES - 1));
    draw_chart(graphics,
               (struct pwr_rect){card.left + 20, card.top + 92, card.right - 20, card.bottom - 20},
               colors[column], series, version);
}

const struct drawing dashboard_drawing = {{1280, 800}, 0xF1F5F9FF, PANELS, draw_panel};
