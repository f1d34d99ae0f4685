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

Status corpus_choose_encoder(const Run *run, const Snapshot *at, const char *name, Str query,
                             const char *query_field, const Encoder **encoder) {
    TRY(encoders_require(name, "encoder", encoder));
    if (name)
        return STATUS_OK;
    SCOPED(sample_free) Sample sample = {0};
    for (int64_t place = 0; place < SAMPLE_PLACES; place++) {
        int64_t after = at->corpus.sequence * place / SAMPLE_PLACES;
        Scan scan = {.after = after > sample.last ? after : sample.last, .run = run};
        TRY(documents_scan(at->read, &at->corpus, &scan, add_to_sample, &sample));
    }
    TRY(encoder_choose(run, sample.texts, sample.count, encoder));
    TRY(require_suited(*encoder, "encoder", "many of this corpus's texts are"));
    if ((*encoder)->multilingual || !query.length)
        return STATUS_OK;
    TRY(encoder_choose(run, &query, 1, encoder));
    return require_suited(*encoder, query_field, "the words searched for are");
}
