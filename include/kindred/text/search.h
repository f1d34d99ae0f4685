/* Whether a text has the words that someone is looking for. */
#pragma once

#include "kindred/base/buffer.h"

enum { SEARCH_WORDS = 64 };

typedef struct {
    Str folded;   /* a word or a phrase */
    Str skeleton; /* see search.c */
} SearchWord;

/* Splits at spaces, except within double quotes. Fails past SEARCH_WORDS. */
Status search_parse(Arena *arena, Str query, SearchWord **words, size_t *count);

/* Each word must be in the text as it reads, or among its tokens. It matches in any letter case, and only
 * whole ("bag" is not in "baggage") unless it ends in `*` or is of a script without spaces. */
Status search_text(const SearchWord *words, size_t count, Str text, bool *found);
