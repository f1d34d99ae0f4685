/* A record's `counts` and `vector`. */
#pragma once

#include "../values/json_node.h"
#include "record.h"

Status record_set_counts(Ingest *ingest, const Node *counts);

/* An array of numbers, or a string: base64 of little-endian float32, or a list such as "[0.1, 0.2]". */
Status record_set_vector(Ingest *ingest, const Node *vector);
