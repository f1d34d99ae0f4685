/* From documents to their themes. */
#pragma once

#include "themes.h"

/* Finds `k` themes or, if that is 0, as many up to `max_k` as suit the content, which has at least one row.
 * There are no more than there are distinct rows. Sets the fit's k, trials and space.
 * If there are `repeats`, each is a theme, and no other row shapes them. */
Status themes_discover(const Run *run, Arena *arena, const Content *content, RowList repeats, size_t k,
                       size_t max_k, Themes *themes, Fit *fit);

/* Peak bytes, for a shape whose k is the largest that may be tried. */
size_t themes_discover_memory(const Shape *shape);
