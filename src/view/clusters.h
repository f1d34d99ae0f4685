#pragma once

#include "kindred/model/parts.h"
#include "kindred/view/examples.h"

/* A cluster as clients see it, with no `examples` yet; the stored ones are handed over beside it. One that
 * the fit lacks has `summary->k` for `fitted`. Both results must be freed, even after a failure. */
Status cluster_render(const SummaryPart *summary, size_t fitted, size_t id, Str label, cJSON **object,
                      cJSON **examples);

/* The same with its examples. `passing` may be NULL. */
Status model_describe_cluster(Model *model, size_t id, Str label, const Passing *passing, cJSON **reply);

Status cluster_parse_id(Str text, size_t count, size_t *cluster);

/* A body's `label`, which is absent if it is missing or null. */
Status cluster_read_label(Arena *arena, const cJSON *body, Str *label);
