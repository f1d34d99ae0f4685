#include "kindred/corpus/search.h"

#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/corpus/documents.h"
#include "kindred/corpus/filters.h"
#include "kindred/linalg/vector.h"
#include "steps.h"

#include <math.h>

/* How much a request encodes: all that is missing, up to about 20,000 tweets, or else 500 of them. */
enum { WORK_FOR_ALL = 20000 * 150, WORK_FOR_SOME = 500 * 150 };

enum { FETCHED_BYTES = 4 << 20, FETCHED_AT_ONCE = 256 };

typedef struct {
    Run run;
    Snapshot at;
    Filter filter;
    StoredDocument liked; /* or only the text searched for */
    QueryVector query;
    Candidates candidates;
} Search;

static void search_free(Search *search) {
    candidates_free(&search->candidates);
    snapshot_close(&search->at);
}

static SequenceList candidate_list(const Search *search) {
    const Buffer *sequences = &search->candidates.sequences;
    return (SequenceList){BUFFER_ITEMS(sequences, int64_t), BUFFER_COUNT(sequences, int64_t)};
}

/* NULL if the document is no candidate. */
static float *score_of(const Search *search, int64_t sequence) {
    SequenceList all = candidate_list(search);
    size_t place = sequence_place(&all, sequence);
    bool found = place < all.count && all.items[place] == sequence;
    return found ? &BUFFER_ITEMS(&search->candidates.scores, float)[place] : NULL;
}

static void leave_out(const Search *search, int64_t sequence) {
    float *score = score_of(search, sequence);
    if (score)
        *score = -INFINITY;
}

static Status read_query(Search *search, const SearchQuery *query) {
    Snapshot *at = &search->at;
    Str id = str_from(query->like);
    search->liked.document.text = str_from(query->text);
    if (!query->text == !query->like)
        return FAIL_FIELD(STATUS_INVALID, "invalid_search", "text",
                          "Give either `text`, to search for, or `like`, the id of a document.");
    if (!query->like)
        return STATUS_OK;
    TRY(documents_fetch(at->read, &at->corpus, &id, 1, &at->arena, &search->liked));
    return search->liked.sequence ? STATUS_OK : service_not_found("document", id);
}

static Status encode_query(Search *search, const char *encoder) {
    QueryVector *query = &search->query;
    Str text = search->liked.document.text;
    const char *field = search->liked.sequence ? "like" : "text";
    TRY(corpus_choose_encoder(&search->run, &search->at, encoder, text, field, &query->encoder));
    TRY(ALLOC(&search->at.arena, query->vector, query->encoder->dimensions));
    TRY(text_vectors_obtain_bytes(&search->run, search->at.service, query->encoder,
                                  (TextBatch){.texts = &text, .count = 1}, query->vector));
    query->scale = text_vector_scale(query->vector, query->encoder->dimensions);
    return query->scale > 0 ? STATUS_OK
                            : FAIL_FIELD(STATUS_INVALID, "invalid_search", field,
                                         "There are no words to search by. Links, handles and signs that the "
                                         "encoder does not know do not count.");
}

typedef struct {
    Arena *arena;
    Str *texts;
} TextCopies;

static Status copy_text(void *context, size_t index, const StoredDocument *stored) {
    const TextCopies *copies = context;
    return str_copy(copies->arena, stored->document.text, &copies->texts[index]);
}

/* Moves to a new snapshot, without the documents that have gone or changed since the last. */
static Status reopen(Search *search) {
    Snapshot *at = &search->at;
    int64_t before = at->corpus.sequence;
    Removal *removals;
    size_t count;
    bool complete;
    TRY(snapshot_open(at->service, at->corpus.id, at));
    TRY(documents_removed_since(at->read, &at->corpus, before, &at->arena, &removals, &count, &complete));
    for (size_t i = 0; i < count; i++)
        leave_out(search, removals[i].sequence);
    return complete
               ? STATUS_OK
               : FAIL(STATUS_BUSY, "corpus_changed", "The corpus changed during a long search. Try again.");
}

static Status encode_pending(Search *search, SearchCoverage *coverage) {
    SCOPED(arena_free) Arena scratch = {0};
    Snapshot *at = &search->at;
    const Encoder *encoder = search->query.encoder;
    SequenceList all = candidate_list(search), chosen = {0};
    TextCopies copies = {&scratch};
    int8_t *vectors;
    TRY(ALLOC(&scratch, chosen.items, search->candidates.pending));
    for (size_t i = 0; i < all.count; i++)
        if (isnan(BUFFER_ITEMS(&search->candidates.scores, float)[i]))
            chosen.items[chosen.count++] = all.items[i];
    if (search->candidates.work > WORK_FOR_ALL)
        TRY(keep_most_promising(&search->run, at, search->liked.document.text, WORK_FOR_SOME, &chosen));
    TRY(ALLOC(&scratch, copies.texts, chosen.count));
    TRY(ALLOC(&scratch, vectors, chosen.count * encoder->dimensions));
    TRY(documents_pick(at->read, &at->corpus, chosen.items, chosen.count, copy_text, &copies));
    transaction_end(&at->read);

    TRY(text_vectors_obtain_bytes(&search->run, at->service, encoder,
                                  (TextBatch){&at->corpus, chosen.items, copies.texts, chosen.count},
                                  vectors));
    for (size_t i = 0; i < chosen.count; i++) {
        const int8_t *vector = vectors + i * encoder->dimensions;
        *score_of(search, chosen.items[i]) =
            query_score(&search->query, vector, text_vector_scale(vector, encoder->dimensions));
    }
    coverage->pending = search->candidates.pending - chosen.count;
    Status queued = coverage->pending ? encoding_job_ensure(at->service, &at->corpus, encoder, &coverage->job)
                                      : STATUS_OK;
    if (queued != STATUS_BUSY && queued != STATUS_NO_SPACE)
        TRY(queued);
    return reopen(search);
}

static Status score_own_vector(void *context, const StoredDocument *stored, UNUSED bool *stop) {
    Search *search = context;
    const float *liked = search->liked.document.vector, *vector = stored->document.vector;
    size_t dimensions = stored->document.dimensions;
    if (!vector)
        return STATUS_OK;
    float lengths =
        sqrtf(vector_dot(liked, liked, dimensions)) * sqrtf(vector_dot(vector, vector, dimensions));
    float cosine = vector_dot(liked, vector, dimensions) / lengths;
    return candidates_add(&search->candidates, stored->sequence, isfinite(cosine) ? cosine : -INFINITY);
}

static Status score_documents(Search *search, const char *encoder, SearchCoverage *coverage) {
    Snapshot *at = &search->at;
    if (search->liked.document.vector && !encoder)
        return documents_scan(at->read, &at->corpus, &(Scan){.filter = &search->filter, .run = &search->run},
                              score_own_vector, search);
    TRY(encode_query(search, encoder));
    TRY(candidates_score(&search->run, at, &search->filter, &search->query, &search->candidates));
    return search->candidates.pending ? encode_pending(search, coverage) : STATUS_OK;
}

/* Sets `*rank` past the rows that it lists, or to the end once the page is full. */
static Status list_some(const Search *search, const uint32_t *order, size_t end, Listing *listing,
                        size_t *rank) {
    SCOPED(arena_free) Arena scratch = {0};
    const Snapshot *at = &search->at;
    int64_t sequences[FETCHED_AT_ONCE];
    StoredDocument found[FETCHED_AT_ONCE];
    size_t count = 0, most = corpus_documents_within(&at->corpus, FETCHED_BYTES);
    for (; count < FETCHED_AT_ONCE && count < most && count <= listing_limit(listing) && *rank + count < end;
         count++)
        sequences[count] = candidate_list(search).items[order[*rank + count]];
    TRY(documents_fetch_numbered(at->read, &at->corpus, sequences, count, &scratch, found));
    for (size_t i = 0; i < count; i++, ++*rank) {
        if (!listing_row(listing, *rank)) {
            *rank = end;
            break;
        }
        document_add_to_row(listing, &found[i].document);
        row_float(listing, "score", fmaxf(-1, fminf(1, *score_of(search, sequences[i]))));
    }
    return run_check(&search->run);
}

static Status list_best(Search *search, Listing *listing) {
    size_t count = candidate_list(search).count;
    uint32_t *order;
    TRY(candidates_keep_best(&search->candidates, min_size(listing_start(listing), count) +
                                                      min_size(listing_limit(listing), count) + 1));
    count = candidate_list(search).count;
    TRY(ALLOC(&search->at.arena, order, count));
    TRY(sort_descending(BUFFER_ITEMS(&search->candidates.scores, float), count, order));
    listing_columns(listing, CHOICES("id", "score", "text", "timestamp"));
    for (size_t rank = listing_start(listing); rank < count;)
        TRY(list_some(search, order, count, listing, &rank));
    return STATUS_OK;
}

Status service_search(Service *service, Str corpus, const SearchQuery *query, const cJSON *filter,
                      Listing *listing, SearchCoverage *coverage) {
    SCOPED(search_free) Search search = {service_run(service)};
    *coverage = (SearchCoverage){0};
    TRY(snapshot_open_named(service, corpus, &search.at));
    TRY(filter_from_json(&search.at.arena, filter, &search.at.corpus, &search.filter));
    TRY(read_query(&search, query));
    TRY(score_documents(&search, query->encoder, coverage));
    leave_out(&search, search.liked.sequence);
    coverage->searched = candidate_list(&search).count - coverage->pending;

    cJSON *extras = listing_extras(listing);
    json_add_text(extras, "encoder", search.query.encoder ? search.query.encoder->name : NULL);
    json_add_integer(extras, "searched", (int64_t)coverage->searched);
    json_add_integer(extras, "pending", (int64_t)coverage->pending);
    if (coverage->job)
        json_add_id(extras, "job", coverage->job);
    else
        json_add_null(extras, "job");
    return list_best(&search, listing);
}
