#pragma once

#include "kindred/linalg/matrix.h"

/* A regression's inputs, side by side. */
typedef struct {
    Matrix sparse, dense;
} RidgeInputs;

/* Minimises |targets - inputs weights|^2 + penalty |weights|^2. The weights of both parts are dense. */
Status ridge_fit(const Run *run, Arena *arena, const RidgeInputs *inputs, const Matrix *targets,
                 float penalty, RidgeInputs *weights);
