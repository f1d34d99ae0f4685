/* Each term gets a witness: a remaining document that has it. Finding them takes a pass over the result's
 * documents, so they are kept through later deletions until one that is asked for has gone. */
#include "forgetting.h"

#include "kindred/base/numbers.h"
#include "kindred/store/bundles.h"
#include "material.h"

enum { BATCH_DOCUMENTS = 16384, BATCH_BYTES = 16 << 20, MOST_LOOKUPS = 1000 };

typedef struct {
    int64_t churn;      /* of the corpus when they were found */
    int64_t *sequences; /* by term: its newest holder, which `retain` takes last; 0 for none */
} Witnesses;

static bool is_vectorization(const Result *result) {
    return strcmp(result->kind, "vectorization") == 0;
}

static const char *state_prefix(const Result *result) {
    return is_vectorization(result) ? "vectorizer." : "predictor.vectorizer.";
}

static Status unpack_churn(const Result *result, Bundle *bundle, void *churn) {
    const int64_t *numbers;
    size_t count = is_vectorization(result) ? 1 : 4;
    TRY(BUNDLE_GET(bundle, is_vectorization(result) ? "churn" : "members.shape", numbers, count));
    *(int64_t *)churn = numbers[count - 1];
    return STATUS_OK;
}

static Status unpack_vocabulary(const Result *result, Bundle *bundle, void *vocabulary) {
    Bundle state = {.arena = bundle->arena};
    TRY(bundle_part(bundle, state_prefix(result), &state));
    return vocabulary_load(bundle->arena, &state, vocabulary);
}

/* Each a model's, then a vectorization's. */
static const PartKind churn_parts[] = {{"members.shape", sizeof(int64_t), unpack_churn},
                                       {"churn", sizeof(int64_t), unpack_churn}};
static const PartKind vocabulary_parts[] = {
    {"predictor.vectorizer.vocabulary.", sizeof(Vocabulary), unpack_vocabulary},
    {"vectorizer.vocabulary.", sizeof(Vocabulary), unpack_vocabulary}};

static Status hold(const Forgetting *forgetting, const PartKind kinds[2], CachedPart **part) {
    return *part ? STATUS_OK
                 : cache_acquire(forgetting->service->models, forgetting->read, forgetting->result,
                                 &kinds[is_vectorization(forgetting->result)], part);
}

Status forgetting_applies(Forgetting *forgetting, bool *applies) {
    *applies = corpus_churn(forgetting->corpus) != 0;
    if (!*applies)
        return STATUS_OK;
    TRY(hold(forgetting, churn_parts, &forgetting->churn));
    *applies = corpus_churn(forgetting->corpus) != *(const int64_t *)cached_value(forgetting->churn);
    return STATUS_OK;
}

Status forgetting_vocabulary(Forgetting *forgetting, const Vocabulary **vocabulary) {
    TRY(hold(forgetting, vocabulary_parts, &forgetting->vocabulary));
    *vocabulary = cached_value(forgetting->vocabulary);
    return STATUS_OK;
}

static Status hear_batch(const Forgetting *forgetting, const Run *run, const Vectorizer *vectorizer,
                         const Str *ids, size_t count, int64_t *witnesses) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(dataset_builder_free) DatasetBuilder *builder = NULL;
    DatasetParts parts = vectorizer_parts(vectorizer);
    StoredDocument *found;
    Dataset dataset;
    Features features;
    TRY(ALLOC(&scratch, found, count));
    TRY(documents_fetch(forgetting->read, forgetting->corpus, ids, count, &scratch, found));
    TRY(dataset_builder_create(&parts, count, &builder));
    for (size_t i = 0; i < count; i++)
        TRY(dataset_builder_add(builder, &found[i].document));
    TRY(dataset_builder_finish(builder, &scratch, &dataset));
    Status status = vectorizer_transform(run, &scratch, vectorizer, &dataset, &features);
    /* Documents that the vectorizer no longer takes, such as vectors of another length, vouch for nothing. */
    if (status != STATUS_OK)
        return status == STATUS_INVALID ? STATUS_OK : status;
    const Matrix *counts = &features.term_counts;
    for (size_t row = 0; row < features.rows; row++) {
        int64_t sequence = found[features.row_documents[row]].sequence;
        for (size_t at = counts->starts[row]; at < counts->starts[row + 1]; at++)
            if (witnesses[counts->indices[at]] < sequence)
                witnesses[counts->indices[at]] = sequence;
    }
    return STATUS_OK;
}

static Status load_ids(const Forgetting *forgetting, Arena *arena, Str **ids, size_t *count) {
    const char *name = is_vectorization(forgetting->result) ? "ids" : "members.ids";
    Bundle stored = {.arena = arena};
    TRY(bundles_load(forgetting->read, forgetting->result->bundle, name, &stored));
    return ids_unpack(&stored, name, arena, ids, count);
}

static Status find_witnesses(void *context, Arena *arena, void *part) {
    Forgetting *forgetting = context;
    Witnesses *witnesses = part;
    const Result *result = forgetting->result;
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(json_free) cJSON *summary = NULL;
    SCOPED(vectorizer_free) Vectorizer *vectorizer = NULL;
    Bundle stored = {.arena = &scratch}, state = {.arena = &scratch};
    FeatureSpec spec;
    const Vocabulary *vocabulary;
    Str *ids;
    size_t count;
    TRY(json_parse(str_from(result->summary), &summary));
    TRY(feature_spec_read(&scratch, json_get(summary, "spec"), NULL, (FeatureUse){0}, &spec));
    TRY(bundles_load(forgetting->read, result->bundle, state_prefix(result), &stored));
    TRY(bundle_part(&stored, state_prefix(result), &state));
    TRY(vectorizer_load(&spec.options, &state, &vectorizer));
    TRY(load_ids(forgetting, &scratch, &ids, &count));
    TRY(forgetting_vocabulary(forgetting, &vocabulary));
    TRY(ALLOC(arena, witnesses->sequences, vocabulary->count));
    witnesses->churn = corpus_churn(forgetting->corpus);

    Run run = service_run(forgetting->service);
    size_t batch = min_size(BATCH_DOCUMENTS, corpus_documents_within(forgetting->corpus, BATCH_BYTES));
    for (size_t done = 0; done < count; done += batch)
        TRY(hear_batch(forgetting, &run, vectorizer, ids + done, min_size(batch, count - done),
                       witnesses->sequences));
    return STATUS_OK;
}

static Status hold_witnesses(Forgetting *forgetting, bool of_any_age) {
    Recipe recipe = {forgetting->result->bundle,
                     STR("witnesses"),
                     corpus_churn(forgetting->corpus),
                     of_any_age,
                     sizeof(Witnesses),
                     find_witnesses,
                     .context = forgetting};
    cache_give_back(&forgetting->witnesses);
    return cache_obtain(forgetting->service->models, &recipe, &forgetting->witnesses);
}

static Status is_present(const Forgetting *forgetting, int64_t sequence, bool *present) {
    SCOPED(arena_free) Arena scratch = {0};
    StoredDocument found;
    TRY(documents_fetch_numbered(forgetting->read, forgetting->corpus, &sequence, 1, &scratch, &found));
    *present = found.sequence != 0;
    return STATUS_OK;
}

/* `*term` is SIZE_MAX unless it is rare and might have been forgotten. */
static Status find_rare(Forgetting *forgetting, Str stem, size_t *term) {
    const Vocabulary *vocabulary;
    bool applies;
    *term = SIZE_MAX;
    TRY(forgetting_applies(forgetting, &applies));
    if (!applies)
        return STATUS_OK;
    TRY(forgetting_vocabulary(forgetting, &vocabulary));
    const Str *found = str_find_sorted(vocabulary->stems, vocabulary->count, stem);
    if (found && vocabulary->documents[found - vocabulary->stems] < FEW_DOCUMENTS)
        *term = (size_t)(found - vocabulary->stems);
    return STATUS_OK;
}

Status term_is_rare(Forgetting *forgetting, Str stem, bool *rare) {
    size_t term;
    TRY(find_rare(forgetting, stem, &term));
    *rare = term != SIZE_MAX;
    return STATUS_OK;
}

Status term_is_forgotten(Forgetting *forgetting, Str stem, bool *forgotten) {
    size_t term;
    *forgotten = false;
    TRY(find_rare(forgetting, stem, &term));
    if (term == SIZE_MAX)
        return STATUS_OK;
    if (!forgetting->witnesses)
        TRY(hold_witnesses(forgetting, true));
    const Witnesses *witnesses = cached_value(forgetting->witnesses);
    bool trusted = witnesses->churn == corpus_churn(forgetting->corpus) || !witnesses->sequences[term];
    if (!trusted && forgetting->lookups++ < MOST_LOOKUPS)
        TRY(is_present(forgetting, witnesses->sequences[term], &trusted));
    if (!trusted) {
        TRY(hold_witnesses(forgetting, false));
        witnesses = cached_value(forgetting->witnesses);
    }
    *forgotten = !witnesses->sequences[term];
    return STATUS_OK;
}

void forgetting_end(Forgetting *forgetting) {
    cache_give_back(&forgetting->churn);
    cache_give_back(&forgetting->vocabulary);
    cache_give_back(&forgetting->witnesses);
}
