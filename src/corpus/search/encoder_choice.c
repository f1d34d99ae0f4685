#include "kindred/encoder/encoders.h"
#include "kindred/features/meaning.h"
#include "steps.h"

enum { SAMPLE_PLACES = 16, TEXTS_A_PLACE = 32, SAMPLED_BYTES = 500 };

typedef struct {
    Str texts[SAMPLE_PLACES * TEXTS_A_PLACE];
    size_t count;
    int64_t last; /* sequence number */
    Arena arena;
} Sample;

static void sample_free(Sample *sample) {
    arena_free(&sample->arena);
}

static Status add_to_sample(void *context, const StoredDocument *stored, bool *stop) {
    Sample *sample = context;
    char start[SAMPLED_BYTES];
    sample->last = stored->sequence;
    if (!stored->document.text.length)
        return STATUS_OK;
    str_copy_valid(start, sizeof start, stored->document.text);
    TRY(str_copy(&sample->arena, str_from(start), &sample->texts[sample->count++]));
    *stop = sample->count % TEXTS_A_PLACE == 0;
    return STATUS_OK;
}

static Status require_suited(const Encoder *encoder, const char *field, const char *what) {
    return encoder ? STATUS_OK
                   : FAIL_FIELD(STATUS_INVALID, "encoder_unsuited", field,
                                "`%s` reads only English, and %s in other languages. Run `kindred pull "
                                "multilingual` and restart the daemon.",
                                encoders_loaded()[0]->name, what);
}

typedef struct {
    const Run *run;
    const Snapshot *at;
} Judging;

static Status judge_sample(void *context, UNUSED Arena *arena, void *encoder) {
    const Judging *judging = context;
    const Snapshot *at = judging->at;
    SCOPED(sample_free) Sample sample = {0};
    for (int64_t place = 0; place < SAMPLE_PLACES; place++) {
        int64_t after = at->corpus.sequence * place / SAMPLE_PLACES;
        Scan scan = {.after = after > sample.last ? after : sample.last, .run = judging->run};
        TRY(documents_scan(at->read, &at->corpus, &scan, add_to_sample, &sample));
    }
    return encoder_choose(judging->run, sample.texts, sample.count, encoder);
}

/* Kept until the corpus changes, since choosing takes longer than searching most corpora. */
static Status choose_for_texts(const Run *run, const Snapshot *at, const Encoder **encoder) {
    SCOPED(cache_give_back) HeldParts held = {0};
    CacheRequest wanted = {.bundle = at->corpus.id,
                           .name = STR("encoder"),
                           .edition = at->corpus.sequence,
                           .size = sizeof(const Encoder *),
                           .make = judge_sample,
                           .context = &(Judging){run, at}};
    const Encoder *const *chosen;
    TRY(OBTAIN(chosen, cache_obtain(at->service->vector_cache, &wanted, &held)));
    *encoder = *chosen;
    return STATUS_OK;
}

Status corpus_choose_encoder(const Run *run, const Snapshot *at, const char *name, Str query,
                             const char *query_field, const Encoder **encoder) {
    TRY(encoders_require(name, "encoder", encoder));
    if (name)
        return STATUS_OK;
    TRY(choose_for_texts(run, at, encoder));
    TRY(require_suited(*encoder, "encoder", "many of this corpus's texts are"));
    if ((*encoder)->multilingual || !query.length)
        return STATUS_OK;
    TRY(encoder_choose(run, &query, 1, encoder));
    return require_suited(*encoder, query_field, "the words searched for are");
}
