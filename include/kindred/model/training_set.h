/* What a model is made from: documents and their features, fresh or from a stored vectorization. */
#pragma once

#include "kindred/corpus/loader.h"
#include "kindred/model/feature_spec.h"
#include "kindred/view/view.h"

typedef struct {
    Str *ids;   /* [features.documents] */
    Str *texts; /* likewise, or NULL */
    Features features;
    Bundle vectorizer;     /* its state */
    uint32_t *places;      /* [features.documents]: where each is in `among`, if that was given */
    Column *groups;        /* with codes by row, or NULL */
    int64_t removal_count; /* corpus_removal_count() when the documents were read */
    int64_t sequence;      /* the corpus's, when it last held nothing that had been erased */
    double load_seconds, features_seconds;
} TrainingSet;

/* The dataset has the parts that feature_spec_parts() names. The training set borrows its ids and texts. An
 * `encoder` of "auto" in the spec becomes what was chosen. */
Status training_set_make(const Run *run, Arena *arena, FeatureSpec *spec, const Dataset *dataset,
                         const char *group_field, TrainingSet *training);

/* The same from the corpus, or only `among` its documents if that is not NULL. It ends the snapshot's
 * transaction once they are read. */
Status training_set_read(const Run *run, Arena *arena, Snapshot *at, const SequenceList *among,
                         FeatureSpec *spec, const char *group_field, TrainingSet *training);

/* codes[features.documents] become the groups' codes by row. */
Status training_set_group(Arena *arena, const Column *column, const int32_t *codes, TrainingSet *training);

/* As a vectorization. Texts and groups are not stored. */
Status training_set_save(const TrainingSet *training, Bundle *bundle);
Status training_set_unpack(const Bundle *bundle, TrainingSet *training);

/* Numbers strings, which are distinct, in order. */
Status index_strings(const Str *strings, size_t count, Interner *index);

/* `rows`, `columns`, `nonzeros` and, with an encoder, `encoded` and `encoder_fingerprint`. */
void training_set_add_shape(cJSON *object, const TrainingSet *training);

/* Adds to the `warnings` of a stored model, refit or vectorization if its encoder cannot be had. */
void resource_check_encoder(cJSON *resource);
