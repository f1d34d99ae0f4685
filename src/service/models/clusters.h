#pragma once

#include "parts.h"

/* A document that is gone has an absent id. */
typedef Status (*DocumentFinder)(void *context, Str id, Arena *arena, Document *found);

/* A cluster as clients see it: its summary, with `label` and the first few examples that remain. */
Status cluster_render(const SummaryPart *summary, size_t cluster, Str label, DocumentFinder find,
                      void *context, cJSON **reply);

/* The same for one of a model's, in the fit's numbering. */
Status model_describe_cluster(Model *model, size_t fitted, Str label, cJSON **reply);

Status cluster_parse_id(Str text, size_t count, size_t *cluster);

/* A body's `label`, which is absent if it is missing or null. */
Status cluster_read_label(Arena *arena, const cJSON *body, Str *label);
