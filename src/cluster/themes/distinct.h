/* Picks the rows that may shape the themes, so that a retweet storm counts for about as much as one tweet. */
#pragma once

#include "content.h"

/* The first `limit` rows that copy no earlier one. Of rows that differ by a few words the 1st, 4th, 16th and
 * so on are kept, unless that would leave fewer than `wanted`: then all of them are. Linear in what
 * it reads. */
Status distinct_rows(const Run *run, Arena *arena, const Content *content, size_t wanted, size_t limit,
                     RowList *distinct);
