/* Some of a cluster's texts, word by word, with the part that each word may play in a label. */
#pragma once

#include "description_steps.h"

typedef enum {
    ROLE_CONTENT,
    ROLE_LINK,     /* "of", "de": only inside a phrase */
    ROLE_ARTICLE,  /* "the", "my": likewise, and what comes before it is seldom a noun */
    ROLE_OPENER,   /* "on": may also start one */
    ROLE_NEGATION, /* likewise, and changes what it means */
    ROLE_PARTICLE, /* "up", "in": may also end one */
    ROLE_VERBAL,   /* "to", "is": only inside, and what follows it is seldom a noun */
    ROLE_CLAUSAL,  /* "I", "because": belongs to a sentence, and to no label */
    ROLE_BARRED,   /* numbers and the brand */
} Role;

/* What the words that share a stem have in common. */
typedef struct {
    uint32_t column; /* INTERNER_ABSENT if it is no term */
    uint32_t texts, last_text;
    float share;             /* of the cluster, that holds it */
    float share_outside;     /* of everyone else */
    float worth;             /* 1 for the most distinctive */
    uint32_t inner, capital; /* its uses that need no capital, and those of them that have one */
    uint32_t uses, tags;     /* all of them, and those as a hashtag */
} LabelRoot;

typedef struct {
    uint32_t root;
    Role role;
    bool trouble, vague;
} LabelWord;

typedef struct {
    Str written;
    uint32_t word, text;
    bool joined;
    bool counted, numbered; /* follows a number; is followed by one */
    bool quoted;            /* is in a long passage that an earlier text has too, such as a signature */
} Occurrence;

/* Starts as {0}. */
typedef struct {
    size_t texts;
    Delegate *delegates; /* [texts] */
    Buffer occurrences;
    Interner spellings;
    LabelWord *words; /* by spelling */
    LabelRoot *roots;
    Arena arena;
} LabelWords;

Status label_words_read(const Run *run, const CorpusProfile *corpus, const ClusterProfile *profile,
                        LabelWords *sample);
void label_words_free(LabelWords *sample);
