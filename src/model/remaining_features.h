/* The features of the documents that remain of a stored result. */
#pragma once

#include "kindred/model/parts.h"

/* A model's remaining members, as they are now, through its vectorizer. The dataset also has their texts, if
 * any, and last among its columns `extra`, unless that is NULL. The `places` are their numbers as members. */
Status model_load_features(const Run *run, Arena *arena, OpenResult *model, const Predictor *predictor,
                           const ColumnRequest *extra, Loaded *loaded);

/* A training set from a vectorization, less what has been deleted since. Texts and groups are not stored, so
 * they are read from the corpus. */
Status training_set_load(const Run *run, Arena *arena, OpenResult *vectorization, const char *group_field,
                         TrainingSet *training);
