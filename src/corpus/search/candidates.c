/* Scoring the stored vectors. They are held in memory by segments, so that an upload or a deletion has only
 * its own segment read again. */
#include "steps.h"

#include "kindred/linalg/top_k.h"
#include "kindred/linalg/vector.h"

#include <math.h>

float query_score(const QueryVector *query, const int8_t *vector, float scale) {
    float dot = (float)vector_dot_bytes(query->vector, vector, query->encoder->dimensions);
    return scale > 0 ? dot * scale * query->scale : -INFINITY;
}

static Status candidates_status(const Candidates *candidates) {
    TRY(buffer_status(&candidates->sequences));
    return buffer_status(&candidates->scores);
}

Status candidates_add(Candidates *candidates, int64_t sequence, float score) {
    BUFFER_PUSH(&candidates->sequences, int64_t, sequence);
    BUFFER_PUSH(&candidates->scores, float, score);
    return candidates_status(candidates);
}

static void candidates_cut(Candidates *candidates, size_t count) {
    candidates->sequences.length = count * sizeof(int64_t);
    candidates->scores.length = count * sizeof(float);
}

void candidates_free(Candidates *candidates) {
    buffer_free(&candidates->sequences);
    buffer_free(&candidates->scores);
    *candidates = (Candidates){0};
}

typedef struct {
    VectorSegment stored;
    float *scales;
} HeldSegment;

typedef struct {
    const Snapshot *at;
    VectorSpace space;
    VectorSegment listed;
} SegmentSource;

static Status read_segment(void *context, Arena *arena, void *part) {
    const SegmentSource *source = context;
    HeldSegment *segment = part;
    size_t dimensions = source->space.dimensions;
    segment->stored = source->listed;
    TRY(vectors_read_segment(source->at->read, source->space, &source->at->corpus, arena, &segment->stored));
    TRY(ALLOC(arena, segment->scales, segment->stored.count));
    for (size_t i = 0; i < segment->stored.count; i++)
        segment->scales[i] = text_vector_scale(segment->stored.vectors + i * dimensions, dimensions);
    return STATUS_OK;
}

static Status score_segment(SegmentSource source, const QueryVector *query, Candidates *encoded) {
    SCOPED(cache_give_back) HeldParts held = {0};
    SCOPED(buffer_free) Buffer name = {0};
    const Corpus *corpus = &source.at->corpus;
    buffer_printf(&name, "%s %ld", source.space.fingerprint, (long)source.listed.number);
    TRY(buffer_status(&name));
    CacheRequest wanted = {.bundle = corpus->purging ? 0 : corpus->id,
                           .name = buffer_str(&name),
                           .edition = source.listed.edition,
                           .size = sizeof(HeldSegment),
                           .make = read_segment,
                           .context = &source};
    const HeldSegment *segment;
    TRY(OBTAIN(segment, cache_obtain(source.at->service->vector_cache, &wanted, &held)));
    const VectorSegment *stored = &segment->stored;
    buffer_append(&encoded->sequences, stored->sequences, stored->count * sizeof *stored->sequences);
    float *scores = buffer_extend(&encoded->scores, stored->count * sizeof *scores);
    TRY(candidates_status(encoded));
    for (size_t i = 0; i < stored->count; i++)
        scores[i] = query_score(query, stored->vectors + i * source.space.dimensions, segment->scales[i]);
    return STATUS_OK;
}

static Status score_encoded(const Run *run, const Snapshot *at, const QueryVector *query,
                            Candidates *encoded) {
    SCOPED(arena_free) Arena scratch = {0};
    VectorSpace space = text_vector_space(query->encoder);
    VectorSegment *segments;
    size_t count;
    TRY(vectors_list_segments(at->read, space, &at->corpus, &scratch, &segments, &count));
    for (size_t i = 0; i < count; i++) {
        TRY(run_check(run));
        TRY(score_segment((SegmentSource){at, space, segments[i]}, query, encoded));
    }
    return STATUS_OK;
}

typedef struct {
    Candidates *candidates;
    const Candidates *encoded;
    size_t next; /* in `encoded` */
} Merging;

static Status merge_document(void *context, const StoredDocument *stored, UNUSED bool *stop) {
    Merging *merging = context;
    const int64_t *sequences = BUFFER_ITEMS(&merging->encoded->sequences, int64_t);
    size_t count = BUFFER_COUNT(&merging->encoded->sequences, int64_t);
    if (!stored->document.text.data)
        return STATUS_OK;
    while (merging->next < count && sequences[merging->next] < stored->sequence)
        merging->next++;
    if (merging->next < count && sequences[merging->next] == stored->sequence)
        return candidates_add(merging->candidates, stored->sequence,
                              BUFFER_ITEMS(&merging->encoded->scores, float)[merging->next]);
    merging->candidates->pending++;
    merging->candidates->work += encoding_work(stored->document.text);
    return candidates_add(merging->candidates, stored->sequence, NAN);
}

/* With no text to be weighed, the filter can be tried on all threads. */
static Status keep_passing(const Run *run, const Snapshot *at, const Filter *filter, Candidates *candidates) {
    SCOPED(arena_free) Arena scratch = {0};
    int64_t *sequences = BUFFER_ITEMS(&candidates->sequences, int64_t), *passing;
    float *scores = BUFFER_ITEMS(&candidates->scores, float);
    size_t kept = 0, next = 0;
    Dataset passed;
    TRY(documents_load(at->read, &at->corpus, &(Scan){.filter = filter, .run = run}, &(DatasetParts){0},
                       &scratch, &passed, &passing));
    for (size_t i = 0; i < BUFFER_COUNT(&candidates->sequences, int64_t); i++) {
        while (next < passed.count && passing[next] < sequences[i])
            next++;
        sequences[kept] = sequences[i];
        scores[kept] = scores[i];
        kept += next < passed.count && passing[next] == sequences[i];
    }
    candidates_cut(candidates, kept);
    return STATUS_OK;
}

Status candidates_score(const Run *run, const Snapshot *at, const Filter *filter, const QueryVector *query,
                        Candidates *candidates) {
    const Corpus *corpus = &at->corpus;
    TRY(score_encoded(run, at, query, candidates));
    size_t count = BUFFER_COUNT(&candidates->sequences, int64_t);
    if (count == corpus->with_text && !corpus->purging)
        return filter_is_empty(filter) ? STATUS_OK : keep_passing(run, at, filter, candidates);
    /* Usually only the latest uploads are missing, and the count shows that the rest need not be read. */
    if (count && filter_is_empty(filter) && !corpus->purging) {
        Scan latest = {.after = BUFFER_ITEMS(&candidates->sequences, int64_t)[count - 1], .run = run};
        Candidates none = {0};
        TRY(documents_scan(at->read, corpus, &latest, merge_document, &(Merging){candidates, &none}));
        if (count + candidates->pending == corpus->with_text)
            return STATUS_OK;
    }
    SCOPED(candidates_free) Candidates encoded = *candidates;
    candidates_cut(&encoded, count);
    *candidates = (Candidates){0};
    return documents_scan(at->read, corpus, &(Scan){.filter = filter, .run = run}, merge_document,
                          &(Merging){candidates, &encoded});
}

/* The least score among the best `wanted`, or less if there are no more than that. */
static Status find_cutoff(const float *scores, size_t count, size_t wanted, float *cutoff) {
    SCOPED(arena_free) Arena scratch = {0};
    KthNearest kth = {.rank = wanted, .bound = INFINITY};
    TRY(ALLOC(&scratch, kth.held, 2 * wanted));
    for (size_t i = 0; i < count; i++)
        kth_nearest_add(&kth, (Neighbour){-scores[i]});
    *cutoff = kth.count > wanted ? -kth_nearest_trim(&kth) : -kth.bound;
    return STATUS_OK;
}

Status candidates_keep_best(Candidates *candidates, size_t wanted) {
    int64_t *sequences = BUFFER_ITEMS(&candidates->sequences, int64_t);
    float *scores = BUFFER_ITEMS(&candidates->scores, float), cutoff = -INFINITY;
    size_t count = BUFFER_COUNT(&candidates->scores, float), kept = 0;
    if (wanted < count)
        TRY(find_cutoff(scores, count, wanted, &cutoff));
    for (size_t i = 0; i < count; i++)
        if (scores[i] >= cutoff && isfinite(scores[i])) {
            sequences[kept] = sequences[i];
            scores[kept++] = scores[i];
        }
    candidates_cut(candidates, kept);
    return STATUS_OK;
}
