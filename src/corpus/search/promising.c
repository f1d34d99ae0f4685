/* Which unencoded documents a search should encode first: each scores the sum of the inverse document
 * frequencies of the query's words that it has. */
#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/text/words.h"
#include "steps.h"

#include <math.h>

enum { MOST_WORDS = 16 };

typedef struct {
    const Run *run;
    Filter words[MOST_WORDS];
    size_t word_count;
    size_t frequencies[MOST_WORDS];
    uint16_t *matches; /* by document, a bit for each word */
    size_t *work;
} Matching;

/* The longest words, which tend to be the rarer ones. */
static Status choose_words(Arena *arena, Str query, Matching *matching) {
    SCOPED(word_table_free) WordTable table = {0};
    float *lengths;
    uint32_t *order;
    TRY(word_table_read(matching->run, true, &query, 1, &table));
    TRY(ALLOC(arena, lengths, table.words.count));
    TRY(ALLOC(arena, order, table.words.count));
    for (uint32_t w = 0; w < table.words.count; w++)
        lengths[w] = (float)interner_get(&table.words, w).length;
    TRY(sort_descending(lengths, table.words.count, order));
    matching->word_count = min_size(table.words.count, MOST_WORDS);
    for (size_t w = 0; w < matching->word_count; w++) {
        matching->words[w] = FILTER_ALL;
        Status status = filter_set_words(arena, &matching->words[w], interner_get(&table.words, order[w]));
        if (status != STATUS_INVALID) /* as an emoticon may be, and then it matches all alike */
            TRY(status);
    }
    return STATUS_OK;
}

static Status match_words(void *context, size_t index, const StoredDocument *stored) {
    Matching *matching = context;
    matching->work[index] = encoding_work(stored->document.text);
    for (size_t w = 0; w < matching->word_count; w++) {
        bool found;
        TRY(filter_matches(&matching->words[w], &stored->document, &found));
        matching->frequencies[w] += found;
        matching->matches[index] |= (uint16_t)(found << w);
    }
    return run_check(matching->run);
}

Status keep_most_promising(const Run *run, const Snapshot *at, Str query, size_t work,
                           SequenceList *pending) {
    SCOPED(arena_free) Arena scratch = {0};
    Matching matching = {run};
    size_t count = pending->count;
    float *promise;
    uint32_t *order;
    bool *kept;
    TRY(ALLOC(&scratch, matching.matches, count));
    TRY(ALLOC(&scratch, matching.work, count));
    TRY(ALLOC(&scratch, promise, count));
    TRY(ALLOC(&scratch, order, count));
    TRY(ALLOC(&scratch, kept, count));
    TRY(choose_words(&scratch, query, &matching));
    TRY(documents_pick(at->read, &at->corpus, pending->items, count, match_words, &matching));
    for (size_t w = 0; w < matching.word_count; w++) {
        float rarity = logf((float)(count + 1) / (float)(matching.frequencies[w] + 1));
        for (size_t i = 0; i < count; i++)
            promise[i] += matching.matches[i] >> w & 1 ? rarity : 0;
    }
    TRY(sort_descending(promise, count, order));
    for (size_t i = 0, spent = 0; i < count && spent < work; spent += matching.work[order[i++]])
        kept[order[i]] = true;
    pending->count = 0;
    for (size_t i = 0; i < count; i++)
        if (kept[i])
            pending->items[pending->count++] = pending->items[i];
    return STATUS_OK;
}
