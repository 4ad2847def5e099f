#include "codec/axes/wire.h"

#include <glib.h>
#include <math.h>

#include "codec/protocol/message.h"

G_STATIC_ASSERT((int)PWR_AXIS_TIME == PWR__AXIS__TYPE__TIME);
G_STATIC_ASSERT((int)PWR_ZOOM_Y == PWR__AXES__ZOOM__Y);

static bool read_text(char *text, size_t size, const char *wire, const char *axis,
                      const char *field, struct pwr_error *error)
{
    if (g_strlcpy(text, wire ? wire : "", size) >= size)
        return pwr_fail(error, PWR_ERROR_LIMIT, "axes.%s.%s is over the limit of %zu bytes", axis,
                        field, size - 1);
    return g_utf8_validate(text, -1, NULL) ||
           pwr_fail(error, PWR_ERROR_MALFORMED, "axes.%s.%s is not UTF-8", axis, field);
}

static bool read_axis(struct pwr_axis *axis, const Pwr__Axis *wire, const char *name,
                      struct pwr_error *error)
{
    if (!wire)
        return true;
    if ((unsigned)wire->type > PWR_AXIS_TIME)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "axes.%s.type is not linear, log or time",
                        name);
    *axis = (struct pwr_axis){.present = true,
                              .type = (enum pwr_axis_type)wire->type,
                              .start = wire->start,
                              .end = wire->end};
    const char *fault = pwr_axis_find_fault(axis);
    if (fault)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "axes.%s.domain is [%.15g, %.15g], but %s",
                        name, wire->start, wire->end, fault);
    if (!read_text(axis->label, sizeof axis->label, wire->label, name, "label", error) ||
        !read_text(axis->categories, sizeof axis->categories, wire->categories, name, "categories",
                   error))
        return false;
    return !*axis->categories || axis->type == PWR_AXIS_LINEAR ||
           pwr_fail(error, PWR_ERROR_MALFORMED, "axes.%s has categories, but is not linear", name);
}

static bool read_frame(struct pwr_axes_box *frame, const Pwr__Axes__Frame *wire,
                       struct pwr_error *error)
{
    if (!wire)
        return true;
    *frame = (struct pwr_axes_box){wire->x, wire->y, wire->width, wire->height};
    return (isfinite(wire->x + wire->width) && isfinite(wire->y + wire->height) &&
            wire->width > 0 && wire->height > 0) ||
           pwr_fail(error, PWR_ERROR_MALFORMED, "axes.frame must be finite, and not empty");
}

bool pwr_axes_read(struct pwr_axes *axes, const Pwr__Axes *wire, struct pwr_error *error)
{
    *axes = (struct pwr_axes){.present = wire != NULL};
    if (!wire)
        return true;
    if ((unsigned)wire->zoom > PWR_ZOOM_Y)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "axes.zoom is not xy, x or y");
    axes->zoom = (enum pwr_axes_zoom)wire->zoom;
    return read_axis(&axes->x, wire->x, "x", error) && read_axis(&axes->y, wire->y, "y", error) &&
           read_frame(&axes->frame, wire->frame, error);
}

static Pwr__Axis *describe_axis(struct pwr_axis *axis, Pwr__Axis *wire)
{
    *wire = (Pwr__Axis)PWR_MESSAGE(axis, .start = axis->start, .end = axis->end,
                                   .type = (Pwr__Axis__Type)axis->type, .label = axis->label,
                                   .categories = axis->categories);
    return axis->present ? wire : NULL;
}

Pwr__Axes__Frame *pwr_axes_describe_frame(struct pwr_axes_box frame, Pwr__Axes__Frame *wire)
{
    *wire = (Pwr__Axes__Frame)PWR_MESSAGE(axes__frame, .x = frame.x, .y = frame.y,
                                          .width = frame.width, .height = frame.height);
    return frame.width != 0 || frame.height != 0 ? wire : NULL;
}

Pwr__Axes *pwr_axes_describe(const struct pwr_axes *axes, struct pwr_axes_message *storage)
{
    if (!axes->present)
        return NULL;
    storage->copy = *axes;
    storage->axes =
        (Pwr__Axes)PWR_MESSAGE(axes, .zoom = (Pwr__Axes__Zoom)axes->zoom,
                               .x = describe_axis(&storage->copy.x, &storage->x),
                               .y = describe_axis(&storage->copy.y, &storage->y),
                               .frame = pwr_axes_describe_frame(axes->frame, &storage->frame));
    return &storage->axes;
}
