/* What the documents that remain of a result still hold. Each question reads more of them, until it has its
 * answer. A few of every cluster come first, so a cluster's top terms and label seldom cost a whole pass. */
#pragma once

#include "../live_members.h"
#include "kindred/encoder/encoder.h"
#include "kindred/model/label_check.h"
#include "kindred/model/parts.h"
#include "kindred/model/spec.h"

#define ANY_CLUSTER SIZE_MAX

typedef struct {
    size_t remaining, unread; /* members */
    bool in_doubt;            /* it has lost one, or one has changed */
    uint8_t *held;            /* a bit for each term, then each level, that those read have; if in doubt */
    Str label;
    SoughtPhrase *sought; /* of the label */
} ClusterContent;

/* Starts as {0}. */
typedef struct {
    OpenResult *open;
    const Interner *ids;
    const MemberLocations *locations;
    ModelSpec spec;
    size_t k;
    ClusterContent *clusters; /* [k + 1]; the last is of the unassigned */
    ClusterContent all;
    Features learnt; /* what the vectorizer knows: the vocabulary, lexicon and categories, with no rows */
    const Encoder *encoder; /* the vectorizer's, if it is loaded */

    bool *pieces;          /* by id, of the documents read */
    const int32_t *labels; /* by member */
    uint64_t *turns;       /* by place in the locations: the order of reading */
    uint32_t *queue;       /* those places, in that order */
    size_t *level_starts;  /* by category: its first bit */
    Interner words;        /* folded, of the documents read */
    Interner stems;        /* of those words, once all are read */
    Str *spellings;        /* by stem */
    cJSON *resource;
    Vectorizer *vectorizer;
    Arena arena;
} RemainingContent;

/* Whether the corpus has had a change since the result was last redacted that might call for another. */
Status redaction_is_needed(OpenResult *open, bool *needed);

/* Nothing may be asked unless `all.in_doubt`. */
Status remaining_open(OpenResult *open, RemainingContent *content);
void remaining_close(RemainingContent *content);

Status remaining_has_term(RemainingContent *content, size_t cluster, size_t column, bool *held);
Status remaining_has_level(RemainingContent *content, size_t cluster, size_t category, size_t level,
                           bool *held);
Status remaining_has_word(RemainingContent *content, Str word, bool *held);
Status remaining_has_piece(void *context, uint32_t id, bool *held); /* a PieceTest; needs `encoder` */
Status remaining_has_label(RemainingContent *content, size_t cluster, bool *held);

/* A term that is held, as it was spelt or else as a remaining document spells it. */
Status remaining_spell(RemainingContent *content, size_t column, Str *term);
