#pragma once

#include "kindred/text/lexicon.h"

/* Starts as {.lexicon = ...}. One thread at a time. */
typedef struct {
    const Lexicon *lexicon;
    struct sb_stemmer *stemmers[LANGUAGE_COUNT]; /* opened when first needed; Porter's is at LANGUAGE_AUTO */
    Buffer spelling;
    Arena stems;
} Stemmer;

void stemmer_free(Stemmer *stemmer);

/* By the rules alone, without exceptions. A letter written three times is taken to be `repeats` of it.
 * The stem points into `word` or `stemmer->stems`. */
Status stemmer_stem(Stemmer *stemmer, Str word, Language language, size_t repeats, Str *stem);

bool is_elongated(Str word);

/* Replaces `spelling` by the word with each triple letter written `repeats` times. */
Status respell(Str word, size_t repeats, Buffer *spelling);

/* The main Latin-script language, and for each word the other one that it belongs to, or LANGUAGE_AUTO. */
Status detect_languages(const Run *run, const WordTable *table, const Str *texts, Language *main,
                        uint8_t *word_languages);
