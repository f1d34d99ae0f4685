/* A word that few documents had, such as a name, is part of their text, and is shown no more once they have
 * all been deleted or rewritten. A commoner word describes a cluster, and stays. */
#pragma once

#include "cache.h"
#include "kindred/service/model.h"

/* Fewer documents than this are few. */
enum { FEW_DOCUMENTS = 5 };

/* Starts with its first four members set. */
typedef struct {
    Service *service;
    Transaction *read;
    const Corpus *corpus;
    const Result *result; /* a model, a monitor's refit or a vectorization */
    CachedPart *churn, *vocabulary, *witnesses;
    size_t lookups;
} Forgetting;

static inline Forgetting model_forgetting(Model *model) {
    return (Forgetting){model->service, model->read, &model->corpus, &model->result};
}

/* False while no document has been deleted or replaced since the result was made. */
Status forgetting_applies(Forgetting *forgetting, bool *applies);

/* It lasts until the end. */
Status forgetting_vocabulary(Forgetting *forgetting, const Vocabulary **vocabulary);

/* The first reads no documents; the second does only for a rare term. */
Status term_is_rare(Forgetting *forgetting, Str stem, bool *rare);
Status term_is_forgotten(Forgetting *forgetting, Str stem, bool *forgotten);

void forgetting_end(Forgetting *forgetting);
