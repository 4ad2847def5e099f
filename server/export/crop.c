#include "server/export/crop.h"

#include <glib.h>

static bool parse_number(const char *text, double *number)
{
    char *end;
    *number = g_ascii_strtod(text, &end);
    return end != text && end[strspn(end, " ")] == '\0' && isfinite(*number);
}

static bool parse_rect(const char *text, struct pwr_scene_rect *rect)
{
    g_auto(GStrv) numbers = g_strsplit(text, ",", 0);
    return g_strv_length(numbers) == 4 && parse_number(numbers[0], &rect->x) &&
           parse_number(numbers[1], &rect->y) && parse_number(numbers[2], &rect->width) &&
           parse_number(numbers[3], &rect->height) && rect->width > 0 && rect->height > 0;
}

bool pwr_crop_parse(struct pwr_crop *crop, const char *scale, const char *rect,
                    struct pwr_error *error)
{
    *crop = (struct pwr_crop){.scale = 1, .has_rect = rect != NULL};
    if (scale && !(parse_number(scale, &crop->scale) && crop->scale > 0))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "the scale must be a positive number, not '%s'",
                        scale);
    return !rect || parse_rect(rect, &crop->rect) ||
           pwr_fail(error, PWR_ERROR_MALFORMED,
                    "the rect must be X,Y,W,H with a positive width and height, not '%s'", rect);
}

bool pwr_crop_view(const struct pwr_crop *crop, const struct pwr_scene *scene,
                   struct pwr_view *view, struct pwr_error *error)
{
    struct pwr_scene_rect whole = {0, 0, scene->width, scene->height};
    return pwr_view_of_rect(view, crop->has_rect ? crop->rect : whole, crop->scale, error);
}
