#pragma once

#include "kindred/base/spool.h"
#include "kindred/features/features.h"

/* In coordinate form. rows[features->documents] is each document's row, or UINT32_MAX to leave it empty. */
Status matrix_market_write(const Run *run, const Features *features, const uint32_t *rows, Spool *output);
