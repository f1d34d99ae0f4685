#pragma once

#include "kindred/analysis/census.h"
#include "kindred/service/model.h"

/* The times of the documents in `span` that pass the rest of the filter, and perhaps of others outside it.
 * It is a monitor's own census where that will do, and the monitor is then still held. `own` is for a
 * monitor's other ones. */
Status model_census(Model *model, const Filter *filter, TimeSpan span, Census *own, const Census **census);
