/* Some of a cluster's texts, word by word, with what each word is worth to a label. */
#pragma once

#include "description_steps.h"

typedef enum {
    ROLE_CONTENT,
    ROLE_FUNCTION, /* "my", "de": only inside a phrase */
    ROLE_OPENER,   /* "on": may also start one */
    ROLE_NEGATION, /* likewise, and changes what it means */
    ROLE_PARTICLE, /* "up", "in": may also end one */
    ROLE_BARRED,   /* numbers, handles, emoji and the brand */
} Role;

typedef struct {
    uint32_t root;   /* the same for words that share a stem */
    uint32_t column; /* UINT32_MAX if it is not one of the cluster's terms */
    float worth;     /* 1 for the most distinctive term */
    float share;     /* of the whole cluster, that holds its term */
    Role role;
    bool trouble;
    int capitals; /* above 0 for a name: a word that often has a capital inside sentences */
} LabelWord;

typedef struct {
    Str written;
    uint32_t word, text;
    bool joined;
    bool quoted; /* is in a long passage that an earlier text has too, such as a signature */
} Occurrence;

/* Starts as {0}. */
typedef struct {
    size_t texts;
    Buffer occurrences;
    Interner spellings;
    LabelWord *words; /* by spelling */
    Arena arena;
} LabelWords;

static inline bool is_capitalised(Str word) {
    return word.length > 1 && word.data[0] >= 'A' && word.data[0] <= 'Z' && word.data[1] >= 'a' &&
           word.data[1] <= 'z';
}

Status label_words_read(const Run *run, const CorpusProfile *corpus, const ClusterProfile *profile,
                        LabelWords *sample);
void label_words_free(LabelWords *sample);
