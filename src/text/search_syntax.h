/* The syntax of a query:
 *
 *     all = any {["AND"] any}
 *     any = one {"OR" one}
 *     one = ["-"] (word | phrase | "(" all ")")
 */
#pragma once

#include "kindred/text/search.h"

/* Fills up to SEARCH_WORDS `words`, all but their skeletons. Each `text` is a part of `query`. */
Status search_read_syntax(Str query, SearchWord *words, size_t *count);
