/* What is said of a fit, as JSON. It is worked out once, when the model is made. */
#pragma once

#include "kindred/model/training_set.h"

typedef struct {
    const TrainingSet *training;
    const Clustering *clustering;
    const Description *description;
    bool standardized;
} FitResults;

/* Puts "summary.k", "summary.labels", "summary.clusters", "summary.metrics" and "summary.selection". Each
 * cluster's `examples` have an `id` and a `score` but no text, which only the corpus keeps. */
Status summary_save(const Run *run, const FitResults *results, Bundle *bundle);

/* `documents` and `unassigned`. */
void summary_add_counts(cJSON *object, const TrainingSet *training, const Clustering *clustering);
