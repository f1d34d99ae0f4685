/* The languages that have a stemmer, a list of stop words, or both. */
#pragma once

#include "kindred/base/str.h"

/* X(name, script). A script's first language is the one assumed for it. The positions are stored, so a new
 * language goes at the end. */
/* clang-format off */
#define LANGUAGES(X) \
    X(english, LATIN) X(spanish, LATIN) X(portuguese, LATIN) X(french, LATIN) \
    X(german, LATIN) X(italian, LATIN) X(dutch, LATIN) X(indonesian, LATIN) \
    X(turkish, LATIN) X(tagalog, LATIN) X(polish, LATIN) X(swedish, LATIN) \
    X(danish, LATIN) X(norwegian, LATIN) X(finnish, LATIN) X(hungarian, LATIN) \
    X(romanian, LATIN) X(catalan, LATIN) X(basque, LATIN) X(irish, LATIN) \
    X(lithuanian, LATIN) X(vietnamese, LATIN) X(russian, CYRILLIC) X(serbian, LATIN) \
    X(arabic, ARABIC) X(hindi, DEVANAGARI) X(nepali, DEVANAGARI) X(greek, GREEK) \
    X(armenian, ARMENIAN) X(tamil, TAMIL) X(hebrew, HEBREW) X(yiddish, HEBREW) \
    X(chinese, HAN) X(japanese, HIRAGANA) X(korean, HANGUL) X(thai, THAI)
/* clang-format on */

#define LANGUAGE_ENUMERATOR(name, script) LANGUAGE_##name,
typedef enum { LANGUAGE_AUTO, LANGUAGES(LANGUAGE_ENUMERATOR) LANGUAGE_COUNT } Language;

/* By Language, from "auto"; ends with NULL. */
extern const char *const language_names[];

typedef uint64_t LanguageSet;
#define LANGUAGE_BIT(language) ((LanguageSet)1 << (language))

/* In a set of stop-word lists: what fills posts in any language, such as "rt" and "lol". */
#define SOCIAL_FILLER LANGUAGE_BIT(LANGUAGE_AUTO)

/* Likewise: words such as "thing" and "make", which are terms but seldom say what a text is about. */
#define VAGUE_WORDS LANGUAGE_BIT(LANGUAGE_COUNT)

/* Likewise: words such as "lost" and "rude", which say what went wrong. */
#define TROUBLE_WORDS LANGUAGE_BIT(LANGUAGE_COUNT + 1)

/* Reads the lists the first time. It must have succeeded before stop_word_lists() is called. */
Status stop_words_prepare(void);

/* The lists that hold this folded word. */
LanguageSet stop_word_lists(Str word);

/* `preferred` if the word is in its script, else the language assumed for the script, or LANGUAGE_AUTO. */
Language language_of_script(Str word, Language preferred);

LanguageSet latin_languages(void);
