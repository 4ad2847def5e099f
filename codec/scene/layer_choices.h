/* The names of the layers that one view hides or shows: a counted, immutable object. Any thread. */
#pragma once

#include "codec/protocol/viewing.pb-c.h"
#include "codec/scene/scene.h"

#define PWR_MAX_LAYER_CHOICES 1024

struct pwr_layer_choices {
    struct pwr_object object;
    GPtrArray *hidden, *shown; /* of names, sorted */
};

/* Copies those of `settings`. Returns NULL, and sets `error`, if they are past a limit. */
struct pwr_layer_choices *pwr_layer_choices_of_settings(const Pwr__ViewerSettings *settings,
                                                        struct pwr_budget *budget,
                                                        struct pwr_error *error);

/* From names with commas between, as people type them. Either may be NULL. `scene` has each. */
struct pwr_layer_choices *pwr_layer_choices_parse(const char *hide, const char *show,
                                                  const struct pwr_scene *scene,
                                                  struct pwr_error *error);

/* The settings borrow the names. */
void pwr_layer_choices_describe(const struct pwr_layer_choices *choices,
                                Pwr__ViewerSettings *settings);

/* `choices` may be NULL. A name that is both hidden and shown is hidden. */
bool pwr_layer_is_shown(const struct pwr_layer *layer, const struct pwr_layer_choices *choices);
