#pragma once

#include "parts.h"

/* A document that is gone has an absent id. */
typedef Status (*DocumentFinder)(void *context, Str id, Arena *arena, Document *found);

/* A cluster as clients see it: its summary, with `label` and the first few examples that remain. */
Status cluster_render(const SummaryPart *summary, size_t cluster, Str label, DocumentFinder find,
                      void *context, cJSON **reply);
