/* Files built into the binary, by their path in the source tree. */
#pragma once

#include "kindred/base/str.h"

typedef struct {
    const char *path;
    const char *data; /* ends in a NUL, which `length` does not count */
    size_t length;
} EmbeddedFile;

/* Sorted by path; ends with {0}. */
extern const EmbeddedFile embedded_files[];

/* Absent when there is no such file. */
Str embedded_find(const char *path);
