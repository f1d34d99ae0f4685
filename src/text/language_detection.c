/* Tells apart the languages that share the Latin script. A text votes only if its stop words leave no doubt;
 * a word then belongs to the language of most of the voting texts that hold it. Copies vote once. */
#include "stemming.h"

#include "characters.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"

#include <unicode/uscript.h>

enum {
    TEXTS_A_CHUNK = 2048,
    WORDS_A_CHUNK = 8192,
    LEAD_OVER_ENGLISH = 2, /* "die", "per" or "la" alone is no evidence */
    WORDS_PER_STOP_WORD = 8,
    MAIN_ONE_IN = 8,
    MINORITY_ONE_IN = 1000,
    UNDECIDED = -1,
};

/* Half a LanguageSet, so that more words stay in the cache. */
typedef uint32_t LatinSet;
#define FITS_IF_LATIN(name, script) &&(USCRIPT_##script != USCRIPT_LATIN || LANGUAGE_##name < 32)
_Static_assert(true LANGUAGES(FITS_IF_LATIN), "a LatinSet is too narrow");

typedef struct {
    const WordTable *table;
    const Str *texts;
    LatinSet *lists; /* by word */
    int32_t *votes;  /* by text */
} Ballot;

static Status look_up_lists(void *context, Chunk chunk) {
    Ballot *ballot = context;
    LanguageSet latin = latin_languages();
    for (size_t word = chunk.begin; word < chunk.end; word++)
        ballot->lists[word] =
            (LatinSet)(stop_word_lists(interner_get(&ballot->table->words, (uint32_t)word)) & latin);
    return STATUS_OK;
}

static int32_t vote(const Ballot *ballot, const uint32_t *items, size_t count) {
    size_t english = 0, others = 0;
    for (size_t i = 0; i < count; i++) {
        LanguageSet lists = ballot->lists[items[i] & ~WORD_ASIDE];
        english += (lists & LANGUAGE_BIT(LANGUAGE_english)) != 0;
        others += (lists & ~LANGUAGE_BIT(LANGUAGE_english)) != 0;
    }
    if (others <= english)
        return english ? LANGUAGE_english : UNDECIDED;

    uint32_t hits[LANGUAGE_COUNT] = {0};
    for (size_t i = 0; i < count; i++)
        for (LanguageSet lists = ballot->lists[items[i] & ~WORD_ASIDE]; lists; lists &= lists - 1)
            hits[__builtin_ctzll(lists)] += i == 0 || items[i] != items[i - 1];
    int32_t best = LANGUAGE_english;
    bool tied = false;
    for (int32_t language = best + 1; language < LANGUAGE_COUNT; language++) {
        tied = hits[language] == hits[best] || (tied && hits[language] < hits[best]);
        best = hits[language] > hits[best] ? language : best;
    }
    if (best == LANGUAGE_english)
        return english ? best : UNDECIDED;
    bool clear = hits[best] >= english + LEAD_OVER_ENGLISH && hits[best] * WORDS_PER_STOP_WORD >= count;
    return clear && !tied ? best : UNDECIDED;
}

static bool is_copy(const Str *texts, size_t text) {
    return text && str_equal(texts[text], texts[text - 1]);
}

static Status cast_votes(void *context, Chunk chunk) {
    Ballot *ballot = context;
    const size_t *starts = ballot->table->starts;
    for (size_t text = chunk.begin; text < chunk.end; text++)
        ballot->votes[text] = is_copy(ballot->texts, text) ? LANGUAGE_AUTO
                                                           : vote(ballot, ballot->table->items + starts[text],
                                                                  starts[text + 1] - starts[text]);
    return STATUS_OK;
}

static void count_words(const WordTable *table, const Grouping *voters, Language language, uint32_t *counts) {
    memset(counts, 0, table->words.count * sizeof *counts);
    for (size_t at = voters->starts[language]; at < voters->starts[language + 1]; at++)
        for (size_t text = voters->members[at], i = table->starts[text]; i < table->starts[text + 1]; i++)
            counts[table->items[i] & ~WORD_ASIDE]++;
}

static Status assign_words(const Ballot *ballot, const Grouping *voters, Language main,
                           LanguageSet minorities, uint8_t *word_languages) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t words = ballot->table->words.count;
    uint32_t *most, *counts;
    TRY(ALLOC(&scratch, most, words));
    TRY(ALLOC(&scratch, counts, words));
    count_words(ballot->table, voters, main, most);
    for (; minorities; minorities &= minorities - 1) {
        Language language = (Language)__builtin_ctzll(minorities);
        count_words(ballot->table, voters, language, counts);
        for (size_t word = 0; word < words; word++)
            if (counts[word] > most[word] && !(ballot->lists[word] & LANGUAGE_BIT(main))) {
                most[word] = counts[word];
                word_languages[word] = (uint8_t)language;
            }
    }
    return STATUS_OK;
}

Status detect_languages(const Run *run, const WordTable *table, const Str *texts, Language *main,
                        uint8_t *word_languages) {
    SCOPED(arena_free) Arena scratch = {0};
    Ballot ballot = {table, texts};
    Grouping voters;
    TRY(ALLOC(&scratch, ballot.lists, table->words.count));
    TRY(ALLOC(&scratch, ballot.votes, table->texts));
    TRY(parallel_for(run, table->words.count, WORDS_A_CHUNK, look_up_lists, &ballot));
    TRY(parallel_for(run, table->texts, TEXTS_A_CHUNK, cast_votes, &ballot));
    TRY(group_by_label(&scratch, ballot.votes, table->texts, LANGUAGE_COUNT, &voters));

    size_t distinct = table->texts - group_size(&voters, LANGUAGE_AUTO);
    LanguageSet spoken = 0;
    *main = LANGUAGE_english;
    for (Language language = LANGUAGE_english; language < LANGUAGE_COUNT; language++) {
        size_t votes = group_size(&voters, language);
        if (votes > group_size(&voters, *main) && votes * MAIN_ONE_IN >= distinct)
            *main = language;
        if (votes && votes * MINORITY_ONE_IN >= distinct)
            spoken |= LANGUAGE_BIT(language);
    }
    spoken &= ~LANGUAGE_BIT(*main);
    return spoken ? assign_words(&ballot, &voters, *main, spoken, word_languages) : STATUS_OK;
}

typedef struct {
    Ballot ballot;
    uint8_t *scripts; /* by word: TEXT_FOREIGN for another script than Latin, TEXT_UNDECIDED for an emoji */
    uint8_t *verdicts;
} Trial;

static Status look_up_scripts(void *context, Chunk chunk) {
    Trial *trial = context;
    for (size_t id = chunk.begin; id < chunk.end; id++) {
        UErrorCode error = U_ZERO_ERROR;
        UChar32 first = character_at(interner_get(&trial->ballot.table->words, (uint32_t)id), 0).code;
        UScriptCode script = uscript_getScript(first, &error);
        if (script > USCRIPT_INHERITED)
            trial->scripts[id] = script == USCRIPT_LATIN ? TEXT_ENGLISH : TEXT_FOREIGN;
    }
    return look_up_lists(&trial->ballot, chunk);
}

static Status judge_texts(void *context, Chunk chunk) {
    const Trial *trial = context;
    const WordTable *table = trial->ballot.table;
    for (size_t text = chunk.begin; text < chunk.end; text++) {
        const uint32_t *items = table->items + table->starts[text];
        size_t count = table->starts[text + 1] - table->starts[text], words[TEXT_FOREIGN + 1] = {0};
        for (size_t i = 0; i < count; i++)
            words[trial->scripts[items[i] & ~WORD_ASIDE]]++;
        int32_t language = vote(&trial->ballot, items, count);
        trial->verdicts[text] = words[TEXT_FOREIGN] > words[TEXT_ENGLISH] || language > LANGUAGE_english
                                    ? TEXT_FOREIGN
                                : language == LANGUAGE_english ? TEXT_ENGLISH
                                                               : TEXT_UNDECIDED;
    }
    return STATUS_OK;
}

Status texts_judge_english(const Run *run, const WordTable *table, uint8_t *verdicts) {
    SCOPED(arena_free) Arena scratch = {0};
    Trial trial = {{table}, .verdicts = verdicts};
    TRY(stop_words_prepare());
    TRY(ALLOC(&scratch, trial.ballot.lists, table->words.count));
    TRY(ALLOC(&scratch, trial.scripts, table->words.count));
    TRY(parallel_for(run, table->words.count, WORDS_A_CHUNK, look_up_scripts, &trial));
    return parallel_for(run, table->texts, TEXTS_A_CHUNK, judge_texts, &trial);
}
