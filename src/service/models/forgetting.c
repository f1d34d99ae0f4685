/* Each term gets a witness: a remaining document that has it. Finding them takes a pass over the result's
 * documents, so they are kept through later changes until one that is asked for may be wrong. */
#include "forgetting.h"

#include "kindred/base/numbers.h"
#include "kindred/store/bundles.h"
#include "material.h"

enum { BATCH_DOCUMENTS = 16384, BATCH_BYTES = 16 << 20 };

typedef struct {
    int64_t found_at;   /* the corpus's `sequence` */
    int64_t *sequences; /* by term: its newest holder, which `retain` takes last; 0 for none */
} Witnesses;

static const char *state_prefix(const Result *result) {
    return result_is_vectorization(result) ? "vectorizer." : "predictor.vectorizer.";
}

static Status unpack_vocabulary(const Result *result, Bundle *bundle, void *vocabulary) {
    Bundle state = {.arena = bundle->arena};
    TRY(bundle_part(bundle, state_prefix(result), &state));
    return vocabulary_load(bundle->arena, &state, vocabulary);
}

static const PartKind of_model = {"predictor.vectorizer.vocabulary.", sizeof(Vocabulary), unpack_vocabulary};
static const PartKind of_vectorization = {"vectorizer.vocabulary.", sizeof(Vocabulary), unpack_vocabulary};

Status forgetting_vocabulary(Forgetting *forgetting, const Vocabulary **vocabulary) {
    const Survivors *survivors = forgetting->survivors;
    const PartKind *kind = result_is_vectorization(survivors->result) ? &of_vectorization : &of_model;
    if (!forgetting->vocabulary)
        TRY(cache_acquire(survivors->service->models, *survivors->read, survivors->result, kind,
                          &forgetting->vocabulary));
    *vocabulary = cached_value(forgetting->vocabulary);
    return STATUS_OK;
}

static Status hear_batch(const Survivors *survivors, const Run *run, const Vectorizer *vectorizer,
                         const int64_t *sequences, size_t count, int64_t *witnesses) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(dataset_builder_free) DatasetBuilder *builder = NULL;
    DatasetParts parts = vectorizer_parts(vectorizer);
    StoredDocument *found;
    Dataset dataset;
    Features features;
    TRY(ALLOC(&scratch, found, count));
    TRY(documents_fetch_numbered(*survivors->read, survivors->corpus, sequences, count, &scratch, found));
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
        int64_t sequence = sequences[features.row_documents[row]];
        for (size_t at = counts->starts[row]; at < counts->starts[row + 1]; at++)
            if (witnesses[counts->indices[at]] < sequence)
                witnesses[counts->indices[at]] = sequence;
    }
    return STATUS_OK;
}

static Status find_witnesses(void *context, Arena *arena, void *part) {
    Forgetting *forgetting = context;
    Witnesses *witnesses = part;
    Survivors *survivors = forgetting->survivors;
    const Result *result = survivors->result;
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(json_free) cJSON *summary = NULL;
    SCOPED(vectorizer_free) Vectorizer *vectorizer = NULL;
    Bundle stored = {.arena = &scratch}, state = {.arena = &scratch};
    FeatureSpec spec;
    const Vocabulary *vocabulary;
    const Roster *roster;
    TRY(json_parse(str_from(result->summary), &summary));
    TRY(feature_spec_read(&scratch, json_get(summary, "spec"), NULL, (FeatureUse){0}, &spec));
    TRY(bundles_load(*survivors->read, result->bundle, state_prefix(result), &stored));
    TRY(bundle_part(&stored, state_prefix(result), &state));
    TRY(vectorizer_load(&spec.options, &state, &vectorizer));
    TRY(survivors_roster(survivors, &roster));
    TRY(forgetting_vocabulary(forgetting, &vocabulary));
    TRY(ALLOC(arena, witnesses->sequences, vocabulary->count));
    witnesses->found_at = survivors->corpus->sequence;

    Run run = service_run(survivors->service);
    SequenceList present = roster->sequences;
    size_t batch = min_size(BATCH_DOCUMENTS, corpus_documents_within(survivors->corpus, BATCH_BYTES));
    for (size_t done = 0; done < present.count; done += batch)
        TRY(hear_batch(survivors, &run, vectorizer, present.items + done,
                       min_size(batch, present.count - done), witnesses->sequences));
    return STATUS_OK;
}

/* Whether the witness still settles it. Once it has gone, an older document or one uploaded anew might have
 * the term. `retain` usually leaves neither. */
static bool still_holds(const Witnesses *witnesses, size_t term, const Roster *roster) {
    SequenceList present = roster->sequences;
    int64_t witness = witnesses->sequences[term];
    return !present.count || roster_has(roster, witness) ||
           (present.items[0] > witness && present.items[present.count - 1] <= witnesses->found_at);
}

static Status hold_witness_of(Forgetting *forgetting, size_t term, const Roster *roster) {
    Survivors *survivors = forgetting->survivors;
    Recipe recipe = {.bundle = survivors->result->bundle,
                     .name = STR("witnesses"),
                     .size = sizeof(Witnesses),
                     .make = find_witnesses,
                     .context = forgetting};
    if (!forgetting->witnesses)
        forgetting->witnesses = cache_find_any_edition(survivors->service->models, &recipe);
    if (forgetting->witnesses && still_holds(cached_value(forgetting->witnesses), term, roster))
        return STATUS_OK;
    cache_give_back(&forgetting->witnesses);
    TRY(survivors_edition(survivors, &recipe.edition));
    return cache_obtain(survivors->service->models, &recipe, &forgetting->witnesses);
}

/* `*term` is SIZE_MAX unless it is rare. */
static Status find_rare(Forgetting *forgetting, Str stem, size_t *term) {
    const Vocabulary *vocabulary;
    TRY(forgetting_vocabulary(forgetting, &vocabulary));
    const Str *found = str_find_sorted(vocabulary->stems, vocabulary->count, stem);
    bool rare = found && vocabulary->documents[found - vocabulary->stems] < FEW_DOCUMENTS;
    *term = rare ? (size_t)(found - vocabulary->stems) : SIZE_MAX;
    return STATUS_OK;
}

Status term_is_rare(Forgetting *forgetting, Str stem, bool *rare) {
    size_t term;
    TRY(find_rare(forgetting, stem, &term));
    *rare = term != SIZE_MAX;
    return STATUS_OK;
}

Status term_is_forgotten(Forgetting *forgetting, Str stem, bool *forgotten) {
    size_t term = SIZE_MAX;
    bool in_doubt;
    *forgotten = false;
    TRY(survivors_in_doubt(forgetting->survivors, &in_doubt));
    if (in_doubt)
        TRY(find_rare(forgetting, stem, &term));
    if (term == SIZE_MAX)
        return STATUS_OK;
    const Roster *roster;
    TRY(survivors_roster(forgetting->survivors, &roster));
    TRY(hold_witness_of(forgetting, term, roster));
    const Witnesses *witnesses = cached_value(forgetting->witnesses);
    *forgotten = !roster_has(roster, witnesses->sequences[term]);
    return STATUS_OK;
}

void forgetting_end(Forgetting *forgetting) {
    cache_give_back(&forgetting->vocabulary);
    cache_give_back(&forgetting->witnesses);
}
