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

/* A look at some of a group's queue. */
typedef struct {
    const WatchGroup *group;
    SearchedText searched;

    /* For a watch by meaning, the documents that pass its filter. */
    Buffer entries;          /* MonitorEntry */
    Buffer sequences, texts; /* int64_t and Str */
    Arena arena;
} Look;

static void look_free(Look *look) {
    searched_text_free(&look->searched);
    buffer_free(&look->entries);
    buffer_free(&look->sequences);
    buffer_free(&look->texts);
    arena_free(&look->arena);
}

static Status add_match(WatchState *state, MonitorEntry entry) {
    BUFFER_PUSH(&state->matches, MonitorEntry, entry);
    state->changed_at = state->changed && state->changed_at < entry.time ? state->changed_at : entry.time;
    state->changed = true;
    state->newest = entry.sequence > state->newest ? entry.sequence : state->newest;
    return buffer_status(&state->matches);
}

static Status keep_for_scoring(Look *look, MonitorEntry entry, Str text) {
    if (!text.length)
        return STATUS_OK;
    TRY(str_copy(&look->arena, text, &text));
    BUFFER_PUSH(&look->entries, MonitorEntry, entry);
    BUFFER_PUSH(&look->sequences, int64_t, entry.sequence);
    BUFFER_PUSH(&look->texts, Str, text);
    return buffer_status(&look->entries);
}

/* The words come first, since the text is ready for them and a condition may have to judge its sentiment. */
static Status try_filter(Look *look, Filter filter, const Document *document, bool *passes) {
    TRY(search_in(filter.words, filter.word_count, &look->searched, passes));
    filter.word_count = 0;
    return *passes ? filter_matches(&filter, document, passes) : STATUS_OK;
}

static Status try_filters(void *context, UNUSED size_t index, const StoredDocument *stored) {
    Look *look = context;
    Document document = stored->document;
    MonitorEntry entry = {stored->sequence, document.timestamp = stored_time(stored)};
    TRY(searched_text_set(&look->searched, document.text));
    for (size_t i = 0; i < look->group->count; i++) {
        const Watch *watch = look->group->watches[i];
        bool passes;
        TRY(try_filter(look, watch->filter, &document, &passes));
        if (passes && entry.time >= watch_sight(watch))
            TRY(watch->text ? keep_for_scoring(look, entry, document.text) : add_match(watch->state, entry));
    }
    return STATUS_OK;
}

static Status match_by_meaning(const Snapshot *at, WatchState *state, Look *look) {
    Run run = service_run(at->service);
    TextBatch batch = {&at->corpus, BUFFER_ITEMS(&look->sequences, int64_t), BUFFER_ITEMS(&look->texts, Str),
                       BUFFER_COUNT(&look->texts, Str)};
    int8_t *vectors;
    TRY(buffer_status(&look->sequences));
    TRY(buffer_status(&look->texts));
    TRY(ALLOC(&look->arena, vectors, batch.count * state->encoder->dimensions));
    TRY(text_vectors_obtain_bytes(&run, at->service, state->encoder, batch, vectors));
    for (size_t i = 0; i < batch.count; i++) {
        MonitorEntry entry = BUFFER_ITEMS(&look->entries, MonitorEntry)[i];
        entry.score = score_of(state, vectors + i * state->encoder->dimensions);
        if (entry.score >= state->least_score)
            TRY(add_match(state, entry));
    }
    return STATUS_OK;
}

static Status match(const Snapshot *at, const WatchGroup *group, SequenceList documents) {
    SCOPED(look_free) Look look = {group};
    TRY(documents_pick(at->read, &at->corpus, documents.items, documents.count, try_filters, &look));
    return look.entries.length ? match_by_meaning(at, group->watches[0]->state, &look) : STATUS_OK;
}

Status watches_match_queued(const Snapshot *at, WatchGroup *group) {
    Watch *first = group->watches[0];
    size_t queued = BUFFER_COUNT(&group->queue, int64_t);
    double until = clock_seconds() + ENCODING_SECONDS;
    if (first->text && !first->state->vector)
        TRY(encode_text(at->service, first));
    do {
        size_t count = min_size(queued - group->done, first->text ? ENCODED_AT_ONCE : SIZE_MAX);
        TRY(match(at, group, (SequenceList){BUFFER_ITEMS(&group->queue, int64_t) + group->done, count}));
        group->done += count;
    } while (group->done < queued && clock_seconds() < until);
    if (group->done == queued) {
        buffer_free(&group->queue);
        group->done = 0;
    }
    return STATUS_OK;
}
