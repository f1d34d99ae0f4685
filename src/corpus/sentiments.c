#include "kindred/corpus/sentiments.h"

#include "kindred/corpus/loader.h"

#include <stdatomic.h>

enum { PAGE_SPAN = 1 << 16, LOADED_BYTES = 16 << 20, IS_KNOWN = 1 << 15 };

/* For a span of sequence numbers. Readers fill it in as they go, and any two would write the same. */
typedef struct {
    _Atomic uint16_t *answers;
} Page;

static Status make_page(UNUSED void *context, Arena *arena, void *page) {
    return ALLOC(arena, ((Page *)page)->answers, PAGE_SPAN);
}

static const Page *obtain_page(const Snapshot *at, int64_t number, HeldParts *held) {
    /* It is kept as long as the texts' vectors are, under a key that is none of theirs. A text changes under
     * its sequence number only by a revision. */
    CacheRequest wanted = {
        -at->corpus.id, {(const char *)&number, sizeof number}, at->corpus.revised, sizeof(Page), make_page};
    const Page *page = held_part(held, wanted.name);
    return page ? page : cache_obtain(at->service->vector_cache, &wanted, held);
}

static uint16_t pack(Sentiment sentiment) {
    return (uint16_t)(sentiment.polarity << 8 | (uint8_t)sentiment.hundredths);
}

static Sentiment unpack(uint16_t answer) {
    return (Sentiment){(uint8_t)((answer & ~IS_KNOWN) >> 8), (int8_t)answer};
}

static Status judge_documents(const Run *run, const Snapshot *at, const Page *page, SequenceList among) {
    SCOPED(arena_free) Arena scratch = {0};
    Loaded loaded;
    Sentiment *judged;
    TRY(load_documents(run, &scratch, &(DocumentSource){at, &among},
                       &(DatasetParts){.texts = true, .without_ids = true}, &loaded));
    TRY(ALLOC(&scratch, judged, loaded.dataset.count));
    TRY(sentiments_judge(run, loaded.dataset.texts, loaded.dataset.count, judged));
    for (size_t i = 0; i < loaded.dataset.count; i++)
        atomic_store_explicit(&page->answers[among.items[loaded.places[i]] % PAGE_SPAN],
                              IS_KNOWN | pack(judged[i]), memory_order_relaxed);
    return STATUS_OK;
}

static Status read_page(const Run *run, const Snapshot *at, SequenceList among, Sentiment *sentiments) {
    SCOPED(cache_give_back) HeldParts held = {0};
    SCOPED(buffer_free) Buffer unknown = {0};
    const Page *page;
    TRY(OBTAIN(page, obtain_page(at, among.items[0] / PAGE_SPAN, &held)));
    size_t most = corpus_documents_within(&at->corpus, LOADED_BYTES);
    for (size_t i = 0; i < among.count; i++) {
        if (!page->answers[among.items[i] % PAGE_SPAN])
            BUFFER_PUSH(&unknown, int64_t, among.items[i]);
        size_t count = BUFFER_COUNT(&unknown, int64_t);
        if (count == most || (count && i + 1 == among.count)) {
            TRY(judge_documents(run, at, page, (SequenceList){BUFFER_ITEMS(&unknown, int64_t), count}));
            unknown.length = 0;
        }
    }
    for (size_t i = 0; i < among.count; i++)
        sentiments[i] = unpack(page->answers[among.items[i] % PAGE_SPAN]);
    return buffer_status(&unknown);
}

Status sentiments_obtain(const Run *run, const Snapshot *at, SequenceList among, Sentiment *sentiments) {
    memset(sentiments, 0, among.count * sizeof *sentiments);
    for (size_t begin = 0, end; at->corpus.with_text && begin < among.count; begin = end) {
        end = sequence_place(&among, (among.items[begin] / PAGE_SPAN + 1) * PAGE_SPAN);
        TRY(read_page(run, at, (SequenceList){among.items + begin, end - begin}, sentiments + begin));
    }
    return STATUS_OK;
}

Status sentiments_of_stored(const Snapshot *at, SequenceList among, Sentiment *sentiments) {
    Run run = service_run(at->service);
    return sentiments_obtain(&run, at, among, sentiments);
}

Status sentiments_of_fetched(const Snapshot *at, const StoredDocument *found, size_t count,
                             Sentiment *sentiments) {
    SCOPED(cache_give_back) HeldParts held = {0};
    for (size_t i = 0; i < count; i++) {
        const Page *page = NULL;
        if (found[i].document.text.data)
            TRY(OBTAIN(page, obtain_page(at, found[i].sequence / PAGE_SPAN, &held)));
        uint16_t answer = page ? page->answers[found[i].sequence % PAGE_SPAN] : 0;
        if (answer)
            sentiments[i] = unpack(answer);
        else
            TRY(sentiment_judge(found[i].document.text, &sentiments[i]));
    }
    return STATUS_OK;
}

Status sentiments_distinct(Arena *arena, const Sentiment *sentiments, size_t count,
                           DistinctSentiments *distinct) {
    uint16_t numbers[SENTIMENT_VALUES] = {0}; /* from 1 */
    distinct->count = 0;
    TRY(ALLOC(arena, distinct->places, count));
    for (size_t i = 0; i < count; i++) {
        uint16_t *number = &numbers[pack(sentiments[i])];
        if (!*number) {
            distinct->values[distinct->count++] = sentiments[i];
            *number = (uint16_t)distinct->count;
        }
        distinct->places[i] = *number - 1;
    }
    return STATUS_OK;
}

/* Makes row i of the column what row places[i] was. */
static Status spread_rows(Arena *arena, const uint16_t *places, size_t count, Column *column) {
    const Column few = *column;
    TRY(few.categorical ? ALLOC(arena, column->codes, count) : ALLOC(arena, column->numbers, count));
    for (size_t i = 0; i < count; i++)
        if (few.categorical)
            column->codes[i] = few.codes[places[i]];
        else
            column->numbers[i] = few.numbers[places[i]];
    return STATUS_OK;
}

Status derived_column(Arena *arena, Derived derived, ColumnRequest request, const Sentiment *sentiments,
                      size_t count, Column *column) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(dataset_builder_free) DatasetBuilder *builder = NULL;
    DatasetParts parts = {.columns = &(ColumnRequest){derived_name(derived), request.categorical},
                          .column_count = 1,
                          .without_ids = true};
    Dataset dataset;
    DistinctSentiments distinct;
    TRY(sentiments_distinct(&scratch, sentiments, count, &distinct));
    TRY(dataset_builder_create(&parts, distinct.count, &builder));
    for (size_t i = 0; i < distinct.count; i++) {
        const Field *field = derived_field(derived, distinct.values[i], &(Field){0});
        TRY(dataset_builder_add(builder, &(Document){.fields = field, .field_count = field != NULL}));
    }
    TRY(dataset_builder_finish(builder, arena, &dataset));
    *column = *dataset.columns;
    TRY(spread_rows(arena, distinct.places, count, column));
    return COPY(arena, column->name, request.name, strlen(request.name) + 1);
}
