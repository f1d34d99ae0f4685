/* Encodes the documents that a corpus has when the job starts. The spec is the encoder's name. What it stores
 * stays however it ends, so after a restart it only looks the earlier documents up. */
#include "../search/steps.h"
#include "kindred/base/parallel.h"
#include "kindred/corpus/search.h"
#include "kindred/encoder/encoders.h"

/* Other jobs wait for a batch at most. */
enum { BATCH_TEXTS_A_THREAD = 128, BATCH_BYTES = 2 << 20, JOB_BYTES = 16 << 20 };

typedef struct {
    size_t most;
    Buffer sequences, texts;
    Arena arena;
} Gathered;

static void gathered_free(Gathered *gathered) {
    buffer_free(&gathered->sequences);
    buffer_free(&gathered->texts);
    arena_free(&gathered->arena);
}

static Status gather(void *context, const StoredDocument *stored, bool *stop) {
    Gathered *gathered = context;
    Str text;
    if (!stored->document.text.data)
        return STATUS_OK;
    TRY(str_copy(&gathered->arena, stored->document.text, &text));
    BUFFER_PUSH(&gathered->texts, Str, text);
    BUFFER_PUSH(&gathered->sequences, int64_t, stored->sequence);
    *stop = BUFFER_COUNT(&gathered->texts, Str) == gathered->most || gathered->arena.size > BATCH_BYTES;
    TRY(buffer_status(&gathered->texts));
    return buffer_status(&gathered->sequences);
}

typedef struct {
    int64_t after, last; /* sequence numbers; `last` is 0 at first */
    size_t done, total;
} Place;

static Status encode_batch(const Job *job, const Encoder *encoder, Place *place) {
    SCOPED(snapshot_close) Snapshot at = {0};
    SCOPED(gathered_free) Gathered gathered = {BATCH_TEXTS_A_THREAD * run_threads(&job->run)};
    TRY(snapshot_open(job->host, job->record.corpus_id, &at));
    if (!place->last)
        *place = (Place){.last = at.corpus.sequence, .total = at.corpus.with_text + 1};
    TRY(documents_scan(at.read, &at.corpus, &(Scan){.after = place->after, .run = &job->run}, gather,
                       &gathered));
    transaction_end(&at.read);

    TextBatch batch = {&at.corpus, BUFFER_ITEMS(&gathered.sequences, int64_t),
                       BUFFER_ITEMS(&gathered.texts, Str), BUFFER_COUNT(&gathered.texts, Str),
                       .must_store = true};
    Run run = run_stage(&job->run, "encoding", (double)place->done / (double)place->total,
                        (double)(place->done + batch.count) / (double)place->total);
    int8_t *vectors;
    place->after = batch.count ? batch.sequences[batch.count - 1] : place->last;
    place->done += batch.count;
    TRY(ALLOC(&at.arena, vectors, batch.count * encoder->dimensions));
    return text_vectors_obtain_bytes(&run, job->host, encoder, batch, vectors);
}

static Status run_encoding(Job *job) {
    SCOPED(json_free) cJSON *spec = NULL;
    const Encoder *encoder;
    Place place = {0};
    TRY(json_parse(str_from(job->record.spec), &spec));
    TRY(encoders_require(cJSON_GetStringValue(json_get(spec, "encoder")), "encoder", &encoder));
    do {
        job_give_way(job);
        TRY(encode_batch(job, encoder, &place));
    } while (place.after < place.last);
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(((Service *)job->host)->database, &write));
    return job_succeed(job, &write, encoder->name);
}

const JobKind job_kind_encoding = {"encoding", "encoder", run_encoding, .gives_way = true};

static Status find_open_job(Service *service, const Corpus *corpus, const cJSON *spec, int64_t *id) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    JobRecord *jobs;
    size_t count;
    Str wanted;
    *id = 0;
    TRY(json_print(&scratch, spec, &wanted));
    TRY(transaction_read(service->database, &read));
    TRY(job_records_open(read, &scratch, &jobs, &count));
    for (JobRecord *job = jobs; job < jobs + count && !*id; job++) {
        if (job->corpus_id != corpus->id || strcmp(job->kind, job_kind_encoding.name) != 0)
            continue;
        TRY(job_records_get(read, job->id, &scratch, job));
        *id = strcmp(job->spec, wanted.data) == 0 ? job->id : 0;
    }
    return STATUS_OK;
}

Status encoding_job_ensure(Service *service, const Corpus *corpus, const Encoder *encoder, int64_t *job) {
    static pthread_mutex_t submitting = PTHREAD_MUTEX_INITIALIZER;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&submitting);
    SCOPED(json_free) cJSON *spec = json_object();
    json_add_text(spec, "encoder", encoder->name);
    TRY(find_open_job(service, corpus, spec, job));
    return *job ? STATUS_OK : service_submit_job(service, &job_kind_encoding, corpus, spec, JOB_BYTES, job);
}

Status service_submit_encoding(Service *service, Str corpus, const cJSON *body, int64_t *job) {
    static const Option options[] = {{"encoder", OPTION_TEXT}, {0}};
    SCOPED(snapshot_close) Snapshot at = {0};
    Run run = service_run(service);
    const char *name;
    const Encoder *encoder;
    TRY(snapshot_open_named(service, corpus, &at));
    TRY(json_read_options(&at.arena, options, NULL, body, &name));
    TRY(corpus_choose_encoder(&run, &at, name, (Str){0}, NULL, &encoder));
    transaction_end(&at.read);
    return encoding_job_ensure(service, &at.corpus, encoder, job);
}
