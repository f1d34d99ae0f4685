/* Whether an automatic label is still in its cluster's documents. Commas split it into phrases, and the words
 * of each must all be in one document. */
#pragma once

#include "kindred/document/filter.h"

/* The phrases that have not been found yet, in a list. NULL is none. */
typedef struct SoughtPhrase {
    Filter words;
    size_t cluster; /* whose label it is in */
    struct SoughtPhrase *next;
} SoughtPhrase;

Status label_seek(Arena *arena, Str label, size_t cluster, SoughtPhrase **sought);

/* Takes those that the document has off the list. */
Status label_strike(SoughtPhrase **sought, const Document *document);
