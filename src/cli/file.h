#pragma once

#include "kindred/base/buffer.h"

#include <stdio.h>

/* For SCOPED(file_close). */
void file_close(FILE **file);

/* "-" is standard input. */
Status file_open(const char *path, FILE **file);

/* Stops once it has more than `limit` bytes. */
Status file_read(FILE *file, const char *path, size_t limit, Buffer *bytes);
