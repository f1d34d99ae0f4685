#pragma once

#include "kindred/linalg/matrix.h"

/* Fills points[graph->rows][2] from a graph of nearest neighbours. `labels` are below k or negative. */
Status layout_graph(const Run *run, const Matrix *graph, const int32_t *labels, size_t k, Matrix *points);
