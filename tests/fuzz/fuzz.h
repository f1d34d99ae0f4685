#pragma once

#include "kindred/ingest/ingest.h"

#include <stdlib.h>

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Reads the body, with options drawn from its size, and aborts if anything that ingest.h promises is broken.
 */
void fuzz_upload(IngestBody body);
