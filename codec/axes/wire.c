#include "codec/axes/wire.h"

#include <glib.h>

#include "codec/protocol/message.h"

G_STATIC_ASSERT((int)PWR_AXIS_TIME == PWR__AXIS__TYPE__TIME);
G_STATIC_ASSERT((int)PWR_ZOOM_Y == PWR__AXES__ZOOM__Y);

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
    if (g_strlcpy(axis->label, wire->label, sizeof axis->label) >= sizeof axis->label)
        return pwr_fail(error, PWR_ERROR_LIMIT, "axes.%s.label is over the limit of %d bytes", name,
                        PWR_AXIS_LABEL_SIZE - 1);
    return g_utf8_validate(axis->label, -1, NULL) ||
           pwr_fail(error, PWR_ERROR_MALFORMED, "axes.%s.label is not UTF-8", name);
}

bool pwr_axes_read(struct pwr_axes *axes, const Pwr__Axes *wire, struct pwr_error *error)
{
    *axes = (struct pwr_axes){.present = wire != NULL};
    if (!wire)
        return true;
    if ((unsigned)wire->zoom > PWR_ZOOM_Y)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "axes.zoom is not xy, x or y");
    axes->zoom = (enum pwr_axes_zoom)wire->zoom;
    return read_axis(&axes->x, wire->x, "x", error) && read_axis(&axes->y, wire->y, "y", error);
}

static Pwr__Axis *describe_axis(struct pwr_axis *axis, Pwr__Axis *wire)
{
    *wire = (Pwr__Axis)PWR_MESSAGE(axis, .start = axis->start, .end = axis->end,
                                   .type = (Pwr__Axis__Type)axis->type, .label = axis->label);
    return axis->present ? wire : NULL;
}

Pwr__Axes *pwr_axes_describe(const struct pwr_axes *axes, struct pwr_axes_message *storage)
{
    if (!axes->present)
        return NULL;
    storage->copy = *axes;
    storage->axes = (Pwr__Axes)PWR_MESSAGE(axes, .zoom = (Pwr__Axes__Zoom)axes->zoom,
                                           .x = describe_axis(&storage->copy.x, &storage->x),
                                           .y = describe_axis(&storage->copy.y, &storage->y));
    return &storage->axes;
}
