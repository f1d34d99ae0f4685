/* A record as it was written, for a request that has a `cell_sink`. Call these before filling it in. */
#pragma once

#include "../values/json_node.h"
#include "state.h"

/* For each of a row's cells in turn. */
Status written_cell(const Ingest *ingest, size_t column, Str name, Str value);

/* Nested objects' members get dotted names, and a list is its JSON. */
Status written_json(const Ingest *ingest, const Node *record);
