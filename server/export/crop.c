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

/* Two are not joined by a comma, since people write 1,5 for one and a half. */
static bool parse_scale(const char *text, double *x, double *y)
{
    g_auto(GStrv) numbers = g_strsplit(text, "x", 0);
    guint count = g_strv_length(numbers);
    return (count == 1 || count == 2) && parse_number(numbers[0], x) &&
           parse_number(numbers[count - 1], y) && *x > 0 && *y > 0;
}

bool pwr_crop_parse(struct pwr_crop *crop, const struct pwr_crop_text *text,
                    struct pwr_error *error)
{
    double x = 1;
    double y = 1;
    double ratio = 1;
    if (text->scale && !parse_scale(text->scale, &x, &y))
        return pwr_fail(error, PWR_ERROR_MALFORMED,
                        "the scale must be a positive number, or two as SXxSY, not '%s'",
                        text->scale);
    if (text->pixel_ratio &&
        !(parse_number(text->pixel_ratio, &ratio) && ratio >= PWR_VIEW_MIN_PIXEL_RATIO &&
          ratio <= PWR_VIEW_MAX_PIXEL_RATIO))
        return pwr_fail(error, PWR_ERROR_MALFORMED,
                        "the pixel ratio must be a number from %g to %g, not '%s'",
                        PWR_VIEW_MIN_PIXEL_RATIO, PWR_VIEW_MAX_PIXEL_RATIO, text->pixel_ratio);
    *crop = (struct pwr_crop){.scale = pwr_scale_of(x, y, ratio), .has_rect = text->rect != NULL};
    return !text->rect || parse_rect(text->rect, &crop->rect) ||
           pwr_fail(error, PWR_ERROR_MALFORMED,
                    "the rect must be X,Y,W,H with a positive width and height, not '%s'",
                    text->rect);
}

bool pwr_crop_view(const struct pwr_crop *crop, const struct pwr_scene *scene,
                   struct pwr_view *view, struct pwr_error *error)
{
    struct pwr_scene_rect whole = {0, 0, scene->width, scene->height};
    return pwr_view_of_rect(view, crop->has_rect ? crop->rect : whole, crop->scale, error);
}
