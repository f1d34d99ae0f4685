/* A record as it was written, for a request that has a `cell_sink`. Call these before filling it in. */
#pragma once

#include "../values/json_node.h"
#include "state.h"

/* `place` counts a table's columns from 1. */
Status written_cell(const Ingest *ingest, size_t place, Str name, Str value);

/* Nested objects' members get dotted names, and a list is its JSON. */
Status written_json(const Ingest *ingest, const Node *record);
