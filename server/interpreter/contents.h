/* Validates what a commit says about pages and the outline. */
#pragma once

#include "codec/scene/contents.h"
#include "server/interpreter/resource_table.h"

/* `before` is of the same producer's last scene, or NULL. The caller releases the result. */
const struct pwr_contents *pwr_contents_of_commit(const struct pwr_resource_table *resources,
                                                  const Pwr__Contents *wire,
                                                  const struct pwr_contents *before,
                                                  struct pwr_error *error);
