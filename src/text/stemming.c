#include "stemming.h"

#include "characters.h"

#include <libstemmer.h>

enum { EMOJI_STYLE = 0xfe0f, TEXT_STYLE = 0xfe0e, LONGEST_STEMMED = 100 };

static const LanguageSet without_stemmer =
    LANGUAGE_BIT(LANGUAGE_AUTO) | LANGUAGE_BIT(LANGUAGE_tagalog) | LANGUAGE_BIT(LANGUAGE_polish) |
    LANGUAGE_BIT(LANGUAGE_vietnamese) | LANGUAGE_BIT(LANGUAGE_hebrew) | LANGUAGE_BIT(LANGUAGE_chinese) |
    LANGUAGE_BIT(LANGUAGE_japanese) | LANGUAGE_BIT(LANGUAGE_korean) | LANGUAGE_BIT(LANGUAGE_thai);

void stemmer_free(Stemmer *stemmer) {
    for (size_t i = 0; i < LANGUAGE_COUNT; i++)
        sb_stemmer_delete(stemmer->stemmers[i]);
    buffer_free(&stemmer->spelling);
    arena_free(&stemmer->stems);
}

static bool starts_triple(Str word, size_t at, Character letter) {
    size_t size = letter.end - at;
    return letter.class == CLASS_LETTER && at + 3 * size <= word.length &&
           word.data[at] == word.data[letter.end] &&
           memcmp(word.data + at, word.data + letter.end, 2 * size) == 0;
}

/* A run of one letter, such as "www" or "aaa", does not count. */
bool is_elongated(Str word) {
    for (size_t at = 0; at < word.length;) {
        Character letter = character_at(word, at);
        if (starts_triple(word, at, letter))
            return 3 * (letter.end - at) < word.length;
        at = letter.end;
    }
    return false;
}

Status respell(Str word, size_t repeats, Buffer *spelling) {
    spelling->length = 0;
    for (size_t at = 0; at < word.length;) {
        Character letter = character_at(word, at);
        size_t size = letter.end - at;
        bool triple = starts_triple(word, at, letter);
        if (letter.code != EMOJI_STYLE && letter.code != TEXT_STYLE)
            buffer_append(spelling, word.data + at, triple ? repeats * size : size);
        at += triple ? 3 * size : size;
    }
    return buffer_status(spelling);
}

/* Japanese particles and endings, which ICU parts from their words. */
static bool is_short_hiragana(Str word) {
    Character first = character_at(word, 0), second = character_at(word, first.end);
    return first.class == CLASS_UNSPACED && word.length <= 6 &&
           ublock_getCode(first.code) == UBLOCK_HIRAGANA &&
           (!second.code || ublock_getCode(second.code) == UBLOCK_HIRAGANA);
}

static bool is_stop_word(Str word, Language language, bool social) {
    LanguageSet lists = language == LANGUAGE_AUTO ? 0 : LANGUAGE_BIT(language);
    if (language == LANGUAGE_chinese)
        lists |= LANGUAGE_BIT(LANGUAGE_japanese);
    Character first = character_at(word, 0);
    bool lone_letter = first.class == CLASS_LETTER && first.end == word.length && language != LANGUAGE_korean;
    return (stop_word_lists(word) & (social ? lists | SOCIAL_FILLER : lists)) ||
           (social && (lone_letter || is_short_hiragana(word)));
}

bool lexicon_is_function_word(const Lexicon *lexicon, Str word) {
    return is_stop_word(word, language_of_script(word, lexicon->language), true);
}

static Status apply_stemmer(Stemmer *stemmer, Language language, Str *word) {
    if (stemmer->lexicon->porter)
        language = LANGUAGE_AUTO;
    else if (!stemmer->lexicon->snowball || without_stemmer & LANGUAGE_BIT(language))
        return STATUS_OK;
    struct sb_stemmer **chosen = &stemmer->stemmers[language];
    if (!*chosen)
        *chosen = sb_stemmer_new(language == LANGUAGE_AUTO ? "porter" : language_names[language], NULL);
    const sb_symbol *stem =
        *chosen ? sb_stemmer_stem(*chosen, (const sb_symbol *)word->data, (int)word->length) : NULL;
    if (!stem)
        return FAIL_NO_MEMORY();
    if (sb_stemmer_length(*chosen) > 0)
        *word = (Str){(const char *)stem, (size_t)sb_stemmer_length(*chosen)};
    return STATUS_OK;
}

Status stemmer_stem(Stemmer *stemmer, Str word, Language language, size_t repeats, Str *stem) {
    const Lexicon *lexicon = stemmer->lexicon;
    *stem = word;
    if (word.length > LONGEST_STEMMED)
        return STATUS_OK;
    if (word.data[0] == '#')
        *stem = word = (Str){word.data + 1, word.length - 1};
    if (lexicon->social && (text_is_emoji(word) || is_elongated(word))) {
        TRY(respell(word, repeats, &stemmer->spelling));
        *stem = buffer_str(&stemmer->spelling);
    }
    language = language_of_script(word, language);
    if (lexicon->stop_words && is_stop_word(*stem, language, lexicon->social))
        stem->length = 0;
    else
        TRY(apply_stemmer(stemmer, language, stem));
    if (stem->length > word.length || memcmp(stem->data, word.data, stem->length) != 0)
        return str_copy(&stemmer->stems, *stem, stem);
    stem->data = word.data;
    return STATUS_OK;
}
