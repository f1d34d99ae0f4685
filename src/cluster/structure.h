/* Whether rows have groups at all, which no criterion that compares one k with another can say. */
#pragma once

#include "kindred/linalg/matrix.h"

/* True if the dense rows, in an order that is as good as random, are enough to judge by and could well be one
 * Gaussian or uniform cloud of any proportions. Linear in the rows, and otherwise bounded. */
Status is_one_cloud(const Run *run, const Matrix *matrix, bool *one_cloud);
