/* Words that share a stem become one term, which is spelt as the commonest of them. */
#include "vectorizer.h"

#include "kindred/base/parallel.h"

enum { HASHTAG_DISCOUNT = 8, WORDS_A_CHUNK = 1024 };

static bool is_better_spelling(Str word, uint32_t occurrences, Str best, uint32_t best_occurrences) {
    if (occurrences != best_occurrences)
        return occurrences > best_occurrences;
    return word.length != best.length ? word.length < best.length : str_compare(word, best) < 0;
}

typedef struct {
    const Interner *words;
    const Str *stems;
    uint32_t *keys; /* by word: the same for those that share a stem */
} Merging;

/* Most stems are words too, whose numbers serve as their keys and can be found side by side. */
static Status find_stems_among_words(void *context, Chunk chunk) {
    const Merging *merging = context;
    Str changed[WORDS_A_CHUNK] = {0};
    uint32_t owners[WORDS_A_CHUNK], found[WORDS_A_CHUNK];
    size_t count = 0;
    for (uint32_t word = (uint32_t)chunk.begin; word < chunk.end; word++) {
        Str spelling = interner_get(merging->words, word), stem = merging->stems[word];
        merging->keys[word] = owners[count] = word;
        changed[count] = stem;
        count += (stem.data != spelling.data) | (stem.length != spelling.length);
    }
    interner_find_many(merging->words, changed, count, found);
    for (size_t i = 0; i < count; i++)
        merging->keys[owners[i]] = found[i];
    return STATUS_OK;
}

/* The other stems take the keys after the words'. */
static Status key_other_stems(const Merging *merging, size_t *key_count) {
    SCOPED(interner_free) Interner others = {0};
    size_t words = merging->words->count;
    for (uint32_t word = 0; word < words;) {
        Str stems[WORDS_A_CHUNK];
        uint32_t owners[WORDS_A_CHUNK], ids[WORDS_A_CHUNK];
        size_t count = 0;
        for (; word < words && count < WORDS_A_CHUNK; word++) {
            owners[count] = word;
            stems[count] = merging->stems[word];
            count += merging->keys[word] == INTERNER_ABSENT;
        }
        TRY(interner_add_many(&others, stems, count, ids));
        for (size_t i = 0; i < count; i++)
            merging->keys[owners[i]] = (uint32_t)words + ids[i];
    }
    *key_count = words + others.count;
    return STATUS_OK;
}

/* Gives the words that share a stem one term, and a stop word -1. */
static Status merge_words(const Run *run, const Str *word_stems, int32_t *word_terms, Bags *bags) {
    SCOPED(arena_free) Arena scratch = {0};
    const Interner *words = &bags->table.words;
    Merging merging = {words, word_stems};
    size_t key_count;
    uint32_t *numbers; /* by key: one more than its term */
    TRY(ALLOC(&scratch, merging.keys, words->count));
    TRY(parallel_for(run, words->count, WORDS_A_CHUNK, find_stems_among_words, &merging));
    TRY(key_other_stems(&merging, &key_count));
    TRY(ALLOC(&scratch, numbers, key_count));
    claim_pages((char *)numbers, key_count * sizeof *numbers);
    uint32_t terms = 0;
    for (size_t word = 0; word < words->count; word++) {
        uint32_t *number = &numbers[merging.keys[word]];
        if (word_stems[word].length && !*number)
            *number = ++terms;
        word_terms[word] = (int32_t)*number - 1;
    }
    bags->term_count = bags->word_count = terms;
    return STATUS_OK;
}

/* Sets each term's stem and its usual spelling. */
static Status name_terms(const Str *word_stems, const int32_t *word_terms, Bags *bags) {
    SCOPED(arena_free) Arena scratch = {0};
    WordTable *table = &bags->table;
    Str *stems, *spellings;
    uint32_t *best_uses;
    TRY(ALLOC(&table->arena, stems, bags->word_count));
    TRY(ALLOC(&table->arena, spellings, bags->word_count));
    TRY(ALLOC(&scratch, best_uses, bags->word_count));
    int32_t named = 0; /* terms are numbered in the order of their first words */
    for (uint32_t word = 0; word < table->words.count; word++) {
        int32_t term = word_terms[word];
        if (term < 0)
            continue;
        Str spelling = interner_get(&table->words, word);
        /* A word reads better than its hashtag. */
        uint32_t uses = table->occurrences[word] / (spelling.data[0] == '#' ? HASHTAG_DISCOUNT : 1);
        if (term == named || is_better_spelling(spelling, uses, spellings[term], best_uses[term])) {
            stems[term] = word_stems[word];
            spellings[term] = spelling;
            best_uses[term] = uses;
        }
        named += term == named;
    }
    bags->stems = stems;
    bags->spellings = spellings;
    return STATUS_OK;
}

Status terms_of_words(const Run *run, const Str *word_stems, int32_t *word_terms, Bags *bags) {
    TRY(merge_words(run, word_stems, word_terms, bags));
    return name_terms(word_stems, word_terms, bags);
}
