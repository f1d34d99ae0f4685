/* Copies do not shape the themes, but where a corpus is little else, as with stock answers, they are them. */
#pragma once

#include "content.h"

/* One row for each repeated document, if there are `k` of them (for 0, from 2 to `max_k`) and only a few
 * strays besides. Otherwise none. An ordinary corpus is known after about that many rows. */
Status repeats_find(const Run *run, Arena *arena, const Content *content, size_t k, size_t max_k,
                    RowList *repeats);
