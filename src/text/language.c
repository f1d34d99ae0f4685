#include "kindred/text/language.h"

#include "characters.h"
#include "kindred/base/embedded.h"
#include "kindred/base/interner.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unicode/uscript.h>

#define NAME(name, script) #name,
#define SCRIPT(name, script) USCRIPT_##script,
const char *const language_names[] = {"auto", LANGUAGES(NAME) NULL};
static const UScriptCode scripts[] = {USCRIPT_INVALID_CODE, LANGUAGES(SCRIPT)};

static struct {
    pthread_mutex_t lock;
    atomic_bool ready;
    StrMap lists; /* the LanguageSet of each word */
} stop_words = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Words are folded and parted by white space. */
static Status read_list(const char *name, LanguageSet bit) {
    char path[64];
    snprintf(path, sizeof path, "src/text/stop_words/%s.txt", name);
    for (const char *at = embedded_find(path).data; at && *(at += strspn(at, " \n"));) {
        Str word = {at, strcspn(at, " \n")};
        MapValue *lists;
        TRY(str_map_add(&stop_words.lists, word, (MapValue){0}, &lists));
        lists->number |= bit;
        at += word.length;
    }
    return STATUS_OK;
}

static Status read_lists(void) {
    for (Language language = LANGUAGE_english; language < LANGUAGE_COUNT; language++)
        TRY(read_list(language_names[language], LANGUAGE_BIT(language)));
    TRY(read_list("social", SOCIAL_FILLER));
    TRY(read_list("vague", VAGUE_WORDS));
    return read_list("trouble", TROUBLE_WORDS);
}

Status stop_words_prepare(void) {
    if (stop_words.ready)
        return STATUS_OK;
    pthread_mutex_lock(&stop_words.lock);
    Status status = stop_words.ready ? STATUS_OK : read_lists();
    if (status != STATUS_OK)
        str_map_free(&stop_words.lists);
    stop_words.ready = status == STATUS_OK;
    pthread_mutex_unlock(&stop_words.lock);
    return status;
}

LanguageSet stop_word_lists(Str word) {
    const MapValue *lists = str_map_find(&stop_words.lists, word);
    return lists ? lists->number : 0;
}

Language language_of_script(Str word, Language preferred) {
    UErrorCode error = U_ZERO_ERROR;
    UChar32 first = character_at(word, 0).code;
    UScriptCode script = first < 0x80 ? USCRIPT_LATIN : uscript_getScript(first, &error);
    if (script == USCRIPT_KATAKANA)
        script = USCRIPT_HIRAGANA;
    if (script == scripts[preferred] || (preferred == LANGUAGE_serbian && script == USCRIPT_CYRILLIC))
        return preferred;
    for (Language language = LANGUAGE_english; language < LANGUAGE_COUNT; language++)
        if (scripts[language] == script)
            return language;
    return LANGUAGE_AUTO;
}

LanguageSet latin_languages(void) {
    LanguageSet set = 0;
    for (Language language = LANGUAGE_english; language < LANGUAGE_COUNT; language++)
        if (scripts[language] == USCRIPT_LATIN)
            set |= LANGUAGE_BIT(language);
    return set;
}
