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
    Interner words;
    Buffer lists; /* a LanguageSet for each word */
} stop_words = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Words are folded and parted by white space. */
static Status read_list(const char *name, LanguageSet bit) {
    char path[64];
    snprintf(path, sizeof path, "src/text/stop_words/%s.txt", name);
    for (const char *at = embedded_find(path).data; at && *(at += strspn(at, " \n"));) {
        Str word = {at, strcspn(at, " \n")};
        uint32_t id;
        TRY(interner_add(&stop_words.words, word, &id));
        if (id == BUFFER_COUNT(&stop_words.lists, LanguageSet))
            BUFFER_PUSH(&stop_words.lists, LanguageSet, 0);
        TRY(buffer_status(&stop_words.lists));
        BUFFER_ITEMS(&stop_words.lists, LanguageSet)[id] |= bit;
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
    if (status == STATUS_OK) {
        stop_words.ready = true;
    } else {
        interner_free(&stop_words.words);
        buffer_free(&stop_words.lists);
    }
    pthread_mutex_unlock(&stop_words.lock);
    return status;
}

LanguageSet stop_word_lists(Str word) {
    uint32_t id = interner_find(&stop_words.words, word);
    return id == INTERNER_ABSENT ? 0 : BUFFER_ITEMS(&stop_words.lists, LanguageSet)[id];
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
