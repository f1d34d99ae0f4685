/* Many texts as sequences of word numbers, so that whatever is done to a word is done once. */
#pragma once

#include "kindred/base/interner.h"
#include "kindred/base/run.h"
#include "kindred/text/tokenizer.h"

/* Marks a compound, which overlaps its parts and so is no part of an n-gram. */
#define WORD_ASIDE (1U << 31)

/* Words, emoji and compounds; numbers and handles are left out. The numbering depends on which
 * thread read what, so no result may depend on it. */
typedef struct {
    size_t texts;
    size_t *starts;  /* text t is items[starts[t] .. starts[t + 1]) */
    uint32_t *items; /* word numbers, some with WORD_ASIDE */
    Interner words;
    uint32_t *occurrences; /* [words.count] */
    Arena arena;
} WordTable;

/* `table` starts as {0}, and is to be freed even on failure. */
Status word_table_read(const Run *run, bool social, const Str *texts, size_t count, WordTable *table);
void word_table_free(WordTable *table);
