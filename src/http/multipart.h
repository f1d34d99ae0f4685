#pragma once

#include "kindred/ingest/body.h"

/* If the body is a multipart form, narrows it to the file in the form, with that file's name and type. */
Status multipart_unwrap(Arena *arena, IngestBody *body);
