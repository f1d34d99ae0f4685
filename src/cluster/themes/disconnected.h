#pragma once

#include "content.h"

/* Warns when many of the sample have no chain of shared terms, within their cluster, to its main part. Every
 * text must go somewhere, so unrelated ones would otherwise pass for a theme. */
Status strangers_warn(const Run *run, const Matrix *counts, RowList sample, const int32_t *labels, size_t k);
