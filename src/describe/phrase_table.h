/* The runs of up to five words in a sample of a cluster's texts that could be labels, with their uses. */
#pragma once

#include "label_words.h"

typedef struct {
    uint32_t start, length; /* its first use, in occurrences */
    uint32_t texts, last_text;
    uint32_t writers;  /* the texts that do not quote it */
    uint32_t last_use; /* one more than its place among the uses */
    float share;
} Phrase;

typedef struct {
    uint32_t start, earlier;
} Use;

/* Starts as {0}. */
typedef struct {
    LabelWords sample;
    const Occurrence *occurrences;
    Language language;
    Interner keys; /* the roots of each phrase */
    Buffer phrases, uses;
} PhraseTable;

static inline const LabelWord *word_at(const PhraseTable *table, size_t place) {
    return &table->sample.words[table->occurrences[place].word];
}

static inline const LabelRoot *root_at(const PhraseTable *table, size_t place) {
    return &table->sample.roots[word_at(table, place)->root];
}

/* Uses are numbered from 1, and 0 ends a chain of them. */
static inline const Use *use_at(const PhraseTable *table, uint32_t number) {
    return number ? &BUFFER_ITEMS(&table->uses, Use)[number - 1] : NULL;
}

#define EACH_USE(use, table, phrase)                                                                         \
    for (const Use *use = use_at(table, (phrase)->last_use); use; use = use_at(table, use->earlier))

/* phrase_table.c */
Status phrase_table_make(const Run *run, const CorpusProfile *corpus, const ClusterProfile *profile,
                         PhraseTable *table);
void phrase_table_free(PhraseTable *table);

/* The phrase with the roots of these occurrences, or NULL. */
const Phrase *phrase_find(const PhraseTable *table, size_t start, size_t length);

/* Whether a word or phrase in this many texts, and this share of the cluster, is more than one person's. */
bool has_writers(uint32_t texts, float share);
bool keeps_capital(const LabelRoot *root);
double name_likelihood(const PhraseTable *table, const LabelRoot *root);

/* phrase_merit.c. `worth` is the sum of its words'. */
bool phrase_has_loose_end(const PhraseTable *table, const Phrase *phrase);
double phrase_merit(const PhraseTable *table, const Phrase *phrase, double worth);
double phrase_promise(const PhraseTable *table, const Phrase *phrase, double worth);
double phrase_merit_alone(const PhraseTable *table, const Phrase *phrase, size_t terms);
