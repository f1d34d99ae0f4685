/* What a model is made from: documents and their features, fresh or from a stored vectorization. */
#pragma once

#include "../../../src/model/member_locations.h"
#include "kindred/model/feature_spec.h"
#include "kindred/service/service.h"
#include "kindred/store/results.h"

typedef struct {
    Str *ids;   /* [features.documents] */
    Str *texts; /* likewise, or NULL */
    Features features;
    Bundle vectorizer; /* its state */
    Column *groups;    /* with codes by row, or NULL */
    int64_t churn;     /* corpus_removal_count() when the documents were read */
    int64_t sequence;  /* the corpus's, when it last held nothing that had been erased */
    double load_seconds, features_seconds;
} TrainingSet;

/* Changes whenever a document is deleted, replaced or edited, and not when one is added. */
static inline int64_t corpus_removal_count(const Corpus *corpus) {
    return corpus->sequence - (int64_t)corpus->documents;
}

/* The dataset has the parts that feature_spec_parts() names. The training borrows its ids and texts. */
Status training_set_make(const Run *run, Arena *arena, const FeatureSpec *spec, const Dataset *dataset,
                         const char *group_field, TrainingSet *training);

/* The same from the corpus. It ends the transaction once the documents are read. */
Status training_set_read(const Run *run, Arena *arena, Transaction **read, const Corpus *corpus,
                         const FeatureSpec *spec, const char *group_field, TrainingSet *training);

/* As a vectorization. Texts and groups are not stored: they are read again from the corpus. */
Status training_set_save(const TrainingSet *training, Bundle *bundle);
Status training_set_unpack(const Bundle *bundle, TrainingSet *training);
Status training_set_load(Service *service, const Run *run, Arena *arena, Transaction *read,
                         const Corpus *corpus, const Result *vectorization, const char *group_field,
                         TrainingSet *training);

/* `rows`, `columns` and `nonzeros`. */
void training_set_add_shape(cJSON *object, const TrainingSet *training);
