#include "watch_matches.h"

#include "kindred/base/clock.h"
#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/corpus/filters.h"
#include "kindred/corpus/text_vectors.h"
#include "kindred/encoder/encoders.h"
#include "kindred/features/meaning.h"
#include "kindred/linalg/vector.h"
#include "kindred/store/monitors.h"

#include <math.h>
#include <stdlib.h>

enum { ENCODED_AT_ONCE = 64 };
static const double ENCODING_SECONDS = 0.1;

/* Encoders differ in what they score unrelated texts, from under 0.1 to 0.75. So a document is near when it
 * has come this far from the score of these sentences towards 1. */
static const float NEAR = 0.45F;
static const char *const unrelated[] = {
    "Thanks a lot, have a good day",
    "I have a question about this",
    "What time does it start tomorrow?",
    "We had pasta for dinner last night",
    "The committee published its annual report",
    "My sister is learning the piano",
    "That was not what I expected",
    "He scored twice in the second half",
};

/* NAN if the encoder read nothing of the other text. */
static float score_of(const WatchState *state, const int8_t *vector) {
    size_t dimensions = state->encoder->dimensions;
    float scale = text_vector_scale(vector, dimensions) * text_vector_scale(state->vector, dimensions);
    return scale > 0 ? scale * (float)vector_dot_bytes(state->vector, vector, dimensions) : NAN;
}

/* By the text alone, so that it does not change as the corpus grows. */
static Status choose_encoder(const Run *run, const Watch *watch, const Encoder **encoder) {
    Str text = str_from(watch->text);
    TRY(encoders_require(watch->encoder, watch->encoder ? "encoder" : "text", encoder));
    if (!watch->encoder)
        TRY(encoder_choose(run, &text, 1, encoder));
    return *encoder ? STATUS_OK
                    : FAIL_FIELD(STATUS_INVALID, "encoder_unsuited", "text",
                                 "No encoder that is loaded reads this language. Run `kindred pull "
                                 "multilingual` and restart the daemon.");
}

static Status encode_text(Service *service, Watch *watch) {
    WatchState *state = watch->state;
    Run run = service_run(service);
    Str texts[1 + COUNT_OF(unrelated)] = {str_from(watch->text)};
    for (size_t i = 0; i < COUNT_OF(unrelated); i++)
        texts[1 + i] = str_from(unrelated[i]);
    TRY(choose_encoder(&run, watch, &state->encoder));
    size_t dimensions = state->encoder->dimensions;
    if (!(state->vector = malloc(COUNT_OF(texts) * dimensions)))
        return FAIL_NO_MEMORY();
    TRY(text_vectors_obtain_bytes(&run, service, state->encoder,
                                  (TextBatch){.texts = texts, .count = COUNT_OF(texts)}, state->vector));
    if (!text_vector_scale(state->vector, dimensions))
        return FAIL_FIELD(STATUS_INVALID, "invalid_search", "text", "There are no words to search by.");
    size_t count = COUNT_OF(unrelated);
    float usual = 0;
    for (size_t i = 1; i < COUNT_OF(texts); i++)
        usual += fmaxf(0, score_of(state, state->vector + i * dimensions)) / (float)count;
    state->least_score = isnan(watch->min_score) ? usual + NEAR * (1 - usual) : (float)watch->min_score;
    return STATUS_OK;
}

static Status check_watch(Service *service, const Corpus *corpus, Watch *watch) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(json_free) cJSON *filter = NULL;
    if (watch->filter_json)
        TRY(json_parse(str_from(watch->filter_json), &filter));
    TRY(error_within(filter_from_json(&scratch, filter, corpus, &(Filter){0}), "filter"));
    return watch->text ? encode_text(service, watch) : STATUS_OK;
}

Status watches_check(Service *service, const Corpus *corpus, WatchList watches) {
    for (size_t i = 0; i < watches.count; i++)
        TRY(watch_error(check_watch(service, corpus, &watches.items[i]), i));
    return STATUS_OK;
}

Status watches_add_warnings(Service *service, WatchList watches, cJSON *warnings) {
    Run run = service_run(service);
    for (const Watch *watch = watches.items; watch < watches.items + watches.count; watch++) {
        Status status = watch->text ? choose_encoder(&run, watch, &(const Encoder *){0}) : STATUS_OK;
        if (!status_is_invalid(status)) {
            TRY(status);
            continue;
        }
        SCOPED(buffer_free) Buffer text = {0};
        buffer_printf(&text, "The watch `%s` is idle. %s", watch->name, error_last()->detail);
        TRY(buffer_status(&text));
        json_add_str(warnings, NULL, buffer_str(&text));
    }
    return STATUS_OK;
}

/* The documents that pass a watch's filter. */
typedef struct {
    const Watch *watch;
    Buffer entries;          /* MonitorEntry */
    Buffer sequences, texts; /* int64_t and Str, for a watch by meaning */
    Arena arena;
} Passed;

static void passed_free(Passed *passed) {
    buffer_free(&passed->entries);
    buffer_free(&passed->sequences);
    buffer_free(&passed->texts);
    arena_free(&passed->arena);
}

static Status try_filter(void *context, UNUSED size_t index, const StoredDocument *stored) {
    Passed *passed = context;
    Document document = stored->document;
    bool passes;
    document.timestamp = stored_time(stored);
    TRY(filter_matches(&passed->watch->filter, &document, &passes));
    if (!passes || (passed->watch->text && !document.text.length))
        return STATUS_OK;
    BUFFER_PUSH(&passed->entries, MonitorEntry, ((MonitorEntry){stored->sequence, document.timestamp}));
    if (!passed->watch->text)
        return STATUS_OK;
    TRY(str_copy(&passed->arena, stored->document.text, &document.text));
    BUFFER_PUSH(&passed->sequences, int64_t, stored->sequence);
    BUFFER_PUSH(&passed->texts, Str, document.text);
    return STATUS_OK;
}

static Status score_texts(const Snapshot *at, const WatchState *state, Passed *passed) {
    Run run = service_run(at->service);
    TextBatch batch = {&at->corpus, BUFFER_ITEMS(&passed->sequences, int64_t),
                       BUFFER_ITEMS(&passed->texts, Str), BUFFER_COUNT(&passed->texts, Str)};
    int8_t *vectors;
    TRY(buffer_status(&passed->sequences));
    TRY(buffer_status(&passed->texts));
    TRY(ALLOC(&passed->arena, vectors, batch.count * state->encoder->dimensions));
    TRY(text_vectors_obtain_bytes(&run, at->service, state->encoder, batch, vectors));
    for (size_t i = 0; i < batch.count; i++)
        BUFFER_ITEMS(&passed->entries, MonitorEntry)
    [i].score = score_of(state, vectors + i * state->encoder->dimensions);
    return STATUS_OK;
}

/* Appends those that match. */
static Status match(const Snapshot *at, Watch *watch, SequenceList documents) {
    SCOPED(passed_free) Passed passed = {watch};
    WatchState *state = watch->state;
    TRY(documents_pick(at->read, &at->corpus, documents.items, documents.count, try_filter, &passed));
    TRY(buffer_status(&passed.entries));
    if (watch->text && passed.entries.length)
        TRY(score_texts(at, state, &passed));
    for (size_t i = 0; i < BUFFER_COUNT(&passed.entries, MonitorEntry); i++) {
        MonitorEntry entry = BUFFER_ITEMS(&passed.entries, MonitorEntry)[i];
        if (!(entry.score >= state->least_score))
            continue;
        BUFFER_PUSH(&state->matches, MonitorEntry, entry);
        state->changed_at = state->changed && state->changed_at < entry.time ? state->changed_at : entry.time;
        state->changed = true;
        state->newest = entry.sequence > state->newest ? entry.sequence : state->newest;
    }
    return buffer_status(&state->matches);
}

Status watch_match_queued(const Snapshot *at, Watch *watch) {
    WatchState *state = watch->state;
    size_t queued = BUFFER_COUNT(&state->queue, int64_t);
    double until = clock_seconds() + ENCODING_SECONDS;
    if (watch->text && !state->vector)
        TRY(encode_text(at->service, watch));
    do {
        size_t count = min_size(queued - state->done, watch->text ? ENCODED_AT_ONCE : SIZE_MAX);
        TRY(match(at, watch, (SequenceList){BUFFER_ITEMS(&state->queue, int64_t) + state->done, count}));
        state->done += count;
    } while (state->done < queued && clock_seconds() < until);
    if (state->done == queued) {
        buffer_free(&state->queue);
        state->done = 0;
    }
    return STATUS_OK;
}
