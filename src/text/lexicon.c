#include "stemming.h"

#include "kindred/base/parallel.h"

enum { WORDS_A_CHUNK = 2048, SETTING_COUNT = 7, FILTER_BITS_AN_EXCEPTION = 64 };

static size_t filter_bit(const Lexicon *lexicon, Str word) {
    return str_hash(word, 0) % lexicon->filter_bits;
}

static Status fill_filter(Arena *arena, Lexicon *lexicon) {
    lexicon->filter_bits = FILTER_BITS_AN_EXCEPTION * lexicon->exception_count;
    TRY(ALLOC(arena, lexicon->exception_filter, lexicon->filter_bits / 64));
    for (size_t i = 0; i < lexicon->exception_count; i++) {
        size_t bit = filter_bit(lexicon, lexicon->exceptions[i]);
        lexicon->exception_filter[bit / 64] |= 1ULL << bit % 64;
    }
    return STATUS_OK;
}

static const Str *find_exception(const Lexicon *lexicon, Str word) {
    if (!lexicon->exception_count)
        return NULL;
    size_t bit = filter_bit(lexicon, word);
    return lexicon->exception_filter[bit / 64] >> bit % 64 & 1
               ? str_find_sorted(lexicon->exceptions, lexicon->exception_count, word)
               : NULL;
}

static Status find_stem(Stemmer *stemmer, Str word, Str *stem) {
    const Lexicon *lexicon = stemmer->lexicon;
    const Str *exception = find_exception(lexicon, word);
    if (exception)
        *stem = lexicon->exception_stems[exception - lexicon->exceptions];
    else
        TRY(stemmer_stem(stemmer, word, lexicon->language, 1, stem));
    if (str_find_sorted(lexicon->added, lexicon->added_count, *stem))
        stem->length = 0;
    return STATUS_OK;
}

typedef struct {
    const Lexicon *lexicon;
    const Interner *words;
    Str *stems;
    Arena *arenas; /* by chunk */
} Stemming;

static Status stem_chunk(void *context, Chunk chunk) {
    Stemming *stemming = context;
    SCOPED(stemmer_free) Stemmer stemmer = {.lexicon = stemming->lexicon};
    for (size_t word = chunk.begin; word < chunk.end; word++)
        TRY(find_stem(&stemmer, interner_get(stemming->words, (uint32_t)word), &stemming->stems[word]));
    arena_absorb(&stemming->arenas[chunk.index], &stemmer.stems);
    return STATUS_OK;
}

Status lexicon_stems(const Run *run, Arena *arena, const Lexicon *lexicon, const Interner *words,
                     Str **stems) {
    size_t chunks = chunk_count(words->count, WORDS_A_CHUNK);
    Stemming stemming = {lexicon, words};
    TRY(stop_words_prepare());
    TRY(ALLOC(arena, stemming.stems, words->count));
    TRY(ALLOC(arena, stemming.arenas, chunks));
    Status status = parallel_for(run, words->count, WORDS_A_CHUNK, stem_chunk, &stemming);
    for (size_t chunk = 0; chunk < chunks; chunk++)
        arena_absorb(arena, &stemming.arenas[chunk]);
    *stems = stemming.stems;
    return status;
}

/* Whether "goood" is "god" or "good": whichever the corpus has more often. */
static Status choose_repeats(Stemmer *stemmer, const WordTable *table, Str word, size_t *repeats) {
    uint32_t occurrences[2];
    if (word.data[0] == '#')
        word = (Str){word.data + 1, word.length - 1};
    for (size_t times = 1; times <= 2; times++) {
        TRY(respell(word, times, &stemmer->spelling));
        uint32_t id = interner_find(&table->words, buffer_str(&stemmer->spelling));
        occurrences[times - 1] = id == INTERNER_ABSENT ? 0 : table->occurrences[id];
    }
    *repeats = occurrences[1] > occurrences[0] ? 2 : 1;
    return STATUS_OK;
}

typedef struct {
    Str word, stem; /* the word first, for str_sort_items() */
} Exception;

static Status keep_exceptions(Arena *arena, Exception *found, size_t count, Lexicon *lexicon) {
    TRY(str_sort_items(found, count, sizeof *found));
    TRY(ALLOC(arena, lexicon->exceptions, count));
    TRY(ALLOC(arena, lexicon->exception_stems, count));
    for (size_t i = 0; i < count; i++) {
        TRY(str_copy(arena, found[i].word, &lexicon->exceptions[i]));
        TRY(str_copy(arena, found[i].stem, &lexicon->exception_stems[i]));
    }
    lexicon->exception_count = count;
    return fill_filter(arena, lexicon);
}

/* Sets a language for each of the chunk's words. A hashtag must share its word's stem, wherever it was used.
 */
static void choose_languages(const Interner *words, const uint8_t *languages, Chunk chunk, uint8_t *chosen) {
    Str untagged[WORDS_A_CHUNK] = {0};
    uint32_t owners[WORDS_A_CHUNK], found[WORDS_A_CHUNK];
    size_t count = 0;
    for (uint32_t i = 0; i < chunk.end - chunk.begin; i++) {
        Str word = interner_strings(words)[chunk.begin + i];
        chosen[i] = languages[chunk.begin + i];
        owners[count] = i;
        untagged[count] = (Str){word.data + 1, word.length - 1};
        count += word.data[0] == '#';
    }
    interner_find_many(words, untagged, count, found);
    for (size_t i = 0; i < count; i++)
        if (found[i] != INTERNER_ABSENT)
            chosen[owners[i]] = languages[found[i]];
}

typedef struct {
    Buffer exceptions;
    Arena stems;
} Findings;

typedef struct {
    const Lexicon *lexicon;
    const WordTable *table;
    const uint8_t *languages;
    Findings *findings; /* by chunk */
} ExceptionSearch;

static Status search_chunk(void *context, Chunk chunk) {
    const ExceptionSearch *search = context;
    const Lexicon *lexicon = search->lexicon;
    Findings *findings = &search->findings[chunk.index];
    SCOPED(stemmer_free) Stemmer stemmer = {.lexicon = lexicon};
    uint8_t languages[WORDS_A_CHUNK] = {0};
    choose_languages(&search->table->words, search->languages, chunk, languages);
    for (uint32_t id = (uint32_t)chunk.begin; id < chunk.end; id++) {
        Exception exception = {interner_get(&search->table->words, id)};
        size_t repeats = 1;
        if (lexicon->social && is_elongated(exception.word))
            TRY(choose_repeats(&stemmer, search->table, exception.word, &repeats));
        Language language = (Language)languages[id - chunk.begin];
        if (repeats == 1 && language == LANGUAGE_AUTO)
            continue;
        Str usual;
        TRY(stemmer_stem(&stemmer, exception.word, lexicon->language, 1, &usual));
        TRY(stemmer_stem(&stemmer, exception.word, language ? language : lexicon->language, repeats,
                         &exception.stem));
        if (!str_equal(usual, exception.stem))
            BUFFER_PUSH(&findings->exceptions, Exception, exception);
    }
    arena_absorb(&findings->stems, &stemmer.stems);
    return buffer_status(&findings->exceptions);
}

static Status find_exceptions(const Run *run, Arena *arena, const WordTable *table, const uint8_t *languages,
                              Lexicon *lexicon) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(buffer_free) Buffer found = {0};
    ExceptionSearch search = {lexicon, table, languages};
    size_t chunks = chunk_count(table->words.count, WORDS_A_CHUNK);
    TRY(ALLOC(&scratch, search.findings, chunks));
    Status status = parallel_for(run, table->words.count, WORDS_A_CHUNK, search_chunk, &search);
    for (Findings *findings = search.findings; findings < search.findings + chunks; findings++) {
        buffer_append_str(&found, buffer_str(&findings->exceptions));
        buffer_free(&findings->exceptions);
        arena_absorb(&scratch, &findings->stems);
    }
    TRY(status);
    TRY(buffer_status(&found));
    return keep_exceptions(arena, BUFFER_ITEMS(&found, Exception), BUFFER_COUNT(&found, Exception), lexicon);
}

static Status add_stop_words(const Run *run, Arena *arena, const char *const *words, size_t count,
                             Lexicon *lexicon) {
    SCOPED(word_table_free) WordTable table = {0};
    Str *texts, *stems;
    TRY(ALLOC(&table.arena, texts, count));
    for (size_t i = 0; i < count; i++)
        texts[i] = str_from(words[i]);
    TRY(word_table_read(run, lexicon->social, texts, count, &table));
    TRY(lexicon_stems(run, &table.arena, lexicon, &table.words, &stems));
    TRY(ALLOC(arena, lexicon->added, table.starts[count]));
    for (size_t text = 0; text < count; text++)
        for (size_t at = table.starts[text]; at < table.starts[text + 1]; at++) {
            TRY(str_copy(arena, stems[table.items[at] & ~WORD_ASIDE],
                         &lexicon->added[lexicon->added_count++]));
            if (table.items[at] & WORD_ASIDE)
                break; /* the stop word #FlightDelay does not make "flight" one */
        }
    return str_sort_items(lexicon->added, lexicon->added_count, sizeof(Str));
}

Status lexicon_fit(const Run *run, Arena *arena, const WordTable *table, const Str *texts,
                   const char *const *stop_words, size_t stop_word_count, Lexicon *lexicon) {
    SCOPED(arena_free) Arena scratch = {0};
    uint8_t *languages;
    TRY(stop_words_prepare());
    TRY(ALLOC(&scratch, languages, table->words.count));
    if (lexicon->language == LANGUAGE_AUTO && (lexicon->stop_words || lexicon->snowball))
        TRY(detect_languages(run, table, texts, &lexicon->language, languages));
    if (lexicon->social || lexicon->stop_words || lexicon->snowball)
        TRY(find_exceptions(run, arena, table, languages, lexicon));
    return stop_word_count ? add_stop_words(run, arena, stop_words, stop_word_count, lexicon) : STATUS_OK;
}

Status lexicon_save(const Lexicon *lexicon, Bundle *bundle) {
    uint64_t settings[SETTING_COUNT] = {lexicon->social,     lexicon->snowball, lexicon->porter,
                                        lexicon->stop_words, lexicon->language, lexicon->exception_count,
                                        lexicon->added_count};
    TRY(bundle_put_copy(bundle, "lexicon.settings", ARRAY_U64, settings, SETTING_COUNT));
    TRY(bundle_put_strings(bundle, "lexicon.exceptions", lexicon->exceptions, lexicon->exception_count));
    TRY(bundle_put_strings(bundle, "lexicon.exception_stems", lexicon->exception_stems,
                           lexicon->exception_count));
    return bundle_put_strings(bundle, "lexicon.added", lexicon->added, lexicon->added_count);
}

Status lexicon_load(Arena *arena, const Bundle *bundle, Lexicon *lexicon) {
    const uint64_t *settings;
    TRY(BUNDLE_GET(bundle, "lexicon.settings", settings, SETTING_COUNT));
    if (settings[4] >= LANGUAGE_COUNT)
        return FAIL(STATUS_DAMAGED, "damaged", "The stored language is not one that this version knows.");
    *lexicon = (Lexicon){settings[0],           settings[1], settings[2], settings[3],
                         (Language)settings[4], settings[5], settings[6]};
    size_t exceptions = lexicon->exception_count;
    TRY(bundle_get_strings(bundle, "lexicon.exceptions", arena, exceptions, &lexicon->exceptions));
    TRY(bundle_get_strings(bundle, "lexicon.exception_stems", arena, exceptions, &lexicon->exception_stems));
    TRY(fill_filter(arena, lexicon));
    return bundle_get_strings(bundle, "lexicon.added", arena, lexicon->added_count, &lexicon->added);
}
