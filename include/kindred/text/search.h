/* Whether a text has the words that someone is looking for. */
#pragma once

#include "kindred/base/buffer.h"
#include "kindred/text/tokenizer.h"

enum { SEARCH_WORDS = 64, SEARCH_DEPTH = 16, SEARCH_MATCH = SEARCH_WORDS, SEARCH_NO_MATCH };

typedef struct {
    Str text;       /* a word or a phrase, case-folded */
    Str skeleton;   /* see search.c */
    size_t next[2]; /* if a text lacks it and if it has it: a later word's index, or the answer */
} SearchWord;

/* Reads words, "phrases", OR, AND, -negations and (groups). `count` includes negated words, so only a blank
 * query has none. Fails on bad syntax, past SEARCH_WORDS, and on brackets deeper than SEARCH_DEPTH. */
Status search_parse(Arena *arena, Str query, SearchWord **words, size_t *count);

/* A word is sought in the text as it reads, and among its tokens. It matches in any letter case, and only
 * whole ("bag" is not in "baggage") unless it ends in `*` or is of a script without spaces. */
Status search_text(const SearchWord *words, size_t count, Str text, bool *found);

enum { SEARCH_PAIRS = 1024 };

/* The same, for many searches of each text. Starts as {0}, and serves one text after another. */
typedef struct {
    Str text, readable;
    Tokenizer tokenizer;
    Buffer skeleton, spelt;
    size_t sought; /* words, in this text */
    bool pairs[SEARCH_PAIRS];
} SearchedText;

Status searched_text_set(SearchedText *searched, Str text);
Status search_in(const SearchWord *words, size_t count, SearchedText *searched, bool *found);
void searched_text_free(SearchedText *searched);
