/* A model's bundle, part by part: how each is packed and unpacked. docs/internals/arrays.md lists the
 * arrays. */
#pragma once

#include "kindred/model/open_result.h"
#include "kindred/model/training_set.h"

/* What is needed to vectorize and assign new documents as the fit did. */
typedef struct {
    const Algorithm *algorithm;
    void *params;
    FeatureOptions options;
    Vectorizer *vectorizer;
    Bundle vectorizer_state, state;
    size_t fitted_k;
    const int32_t *folds; /* [fitted_k]: where each cluster went when they were folded into k; or NULL */
} Predictor;

extern const PartKind fit_part_kinds[]; /* by FitPart */
extern const PartKind predictor_kind;
extern const PartKind vectorization_ids_kind; /* as FIT_MEMBER_IDS */

/* The strings of that name, however many they are. */
Status strings_unpack(const Bundle *bundle, const char *name, Arena *arena, Str **strings, size_t *count);

Status members_save(const TrainingSet *training, const Clustering *clustering, Bundle *bundle);
Status trees_save(const Run *run, const Features *features, const Clustering *clustering, Bundle *bundle);

/* `folds` [fitted_k] may be NULL. */
Status predictor_save(const Bundle *vectorizer, const Bundle *state, const int32_t *folds, size_t fitted_k,
                      Bundle *bundle);

/* Puts each label through folds[from], adding up the weights of those that share one of `to` clusters. */
Status assignments_fold(Arena *arena, const int32_t *folds, size_t from, size_t to, size_t rows,
                        Assignments *assignments);
