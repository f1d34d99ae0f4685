#pragma once

#include "kindred/model/open_result.h"
#include "kindred/model/training_set.h"

/* A training set from a vectorization, less what has been deleted since. Texts and groups are not stored, so
 * they are read from the corpus. */
Status training_set_load(const Run *run, Arena *arena, OpenResult *vectorization, const char *group_field,
                         TrainingSet *training);
