/* Filters as JSON: {"from", "to", "where": {"field": value or list}, "q"}. */
#pragma once

#include "kindred/document/filter.h"
#include "kindred/render/json.h"
#include "kindred/store/corpora.h"

/* `json` is a body's `filter` or a request's; NULL gives FILTER_ALL. Unless `corpus` is NULL, a field that it
 * does not have is refused by name. For a body, wrap the result in error_within(..., "filter"). */
Status filter_from_json(Arena *arena, const cJSON *json, const Corpus *corpus, Filter *filter);
