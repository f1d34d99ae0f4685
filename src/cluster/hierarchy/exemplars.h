/* Prediction for clusters that have no useful centre: a new row joins the nearest row of the fit.
 *
 * The state is a PointIndex and, by its points, exemplars.labels (i32) and exemplars.scores (f32), with
 * exemplars.k and exemplars.radii (f32 [k]). A fit too large to keep whole is kept as a sample of each
 * cluster. */
#pragma once

#include "kindred/cluster/algorithm.h"
#include "kindred/linalg/point_index.h"

/* Stores the rows of `space` with the fit's labels and scores. `index`, which may be NULL, holds all of them
 * and lasts as long as the fit. A new row's score is its exemplar's, halved at its cluster's radius. */
Status exemplars_learn(const Run *run, Arena *arena, const Matrix *space, const PointIndex *index,
                       const float *radii, Fit *fit);

/* If `bounded`, a row beyond the radius is noise. So is one whose exemplar is. */
Status exemplars_assign(const Run *run, Arena *arena, const Bundle *state, const Matrix *space, bool bounded,
                        Assignments *assignments);
