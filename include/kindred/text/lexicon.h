/* What each word stands for: a stem, or nothing if it is a stop word.
 *
 * The answer depends on the word alone, never on the text around it. A fit works out the corpus's main
 * language and notes as exceptions the words that it found in others, so "flights" has one stem in every
 * text, however short, at the fit and ever after.
 */
#pragma once

#include "kindred/base/bundle.h"
#include "kindred/text/language.h"
#include "kindred/text/words.h"

typedef struct {
    bool social;           /* the tokenizer's setting */
    bool snowball, porter; /* neither leaves words whole */
    bool stop_words;
    Language language; /* for the words in its script */
    size_t exception_count, added_count;
    Str *exceptions, *exception_stems; /* sorted by the first */
    Str *added;                        /* the stems of the user's stop words, sorted */
    uint64_t *exception_filter;        /* a bit for each one's hash, which spares most other words a search */
    size_t filter_bits;
} Lexicon;

/* Completes a lexicon that has only its settings; a language of LANGUAGE_AUTO is worked out. `texts` are
 * those of the table, with copies next to each other. */
Status lexicon_fit(const Run *run, Arena *arena, const WordTable *table, const Str *texts,
                   const char *const *stop_words, size_t stop_word_count, Lexicon *lexicon);

/* A stem for each of the folded `words`; empty for a stop word. A stem may point into its word. */
Status lexicon_stems(const Run *run, Arena *arena, const Lexicon *lexicon, const Interner *words,
                     Str **stems);

typedef enum { TEXT_UNDECIDED, TEXT_ENGLISH, TEXT_FOREIGN } LanguageVerdict;

/* Sets verdicts[table->texts], each from its own text's script and stop words. */
Status texts_judge_english(const Run *run, const WordTable *table, uint8_t *verdicts);

/* Whether the folded word says little, even if the lexicon keeps stop words. Needs stop_words_prepare(). */
bool lexicon_is_function_word(const Lexicon *lexicon, Str word);

/* As lexicon.settings (u64 [7]) and the strings lexicon.exceptions, .exception_stems and .added. */
Status lexicon_save(const Lexicon *lexicon, Bundle *bundle);
Status lexicon_load(Arena *arena, const Bundle *bundle, Lexicon *lexicon);
