/* Each thread numbers the words that it meets; the numberings are then merged into the first thread's. */
#include "kindred/text/words.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"

#include <stdalign.h>

enum {
    CHUNK_BYTES = 64 * 1024,
    CACHE_LINE = 64,
    PREFETCH_TEXTS = 32,
    PREFETCH_BYTES = 4 * CACHE_LINE,
    SHORT_WORD = 12,
    MOST_RECENT_BITS = 15,
    MOST_WAITING = 256
};

/* A short word, padded with zeros, is its own key, which spares most tokens a hash and a comparison. */
typedef struct {
    uint64_t head;
    uint32_t tail, id;
} RecentWord;

/* Words are numbered many at a time, so that their cache misses overlap. */
typedef struct {
    char spelling[TOKEN_READABLE];
    RecentWord key, *slot;
    uint32_t length, flags;
} WaitingWord;

typedef struct {
    alignas(CACHE_LINE) Tokenizer tokenizer;
    Interner words;
    Buffer items;
    RecentWord *recent;
    int recent_bits;
    WaitingWord waiting[MOST_WAITING];
    size_t waiting_count;
    uint32_t *occurrences, *merged; /* by its own numbers; the second has the table's */
} Reader;

typedef struct {
    size_t reader, offset;
} Placement;

typedef struct {
    const Str *texts;
    WordTable *table;
    Reader *readers;
    size_t reader_count;
    Placement *placements; /* by chunk */
    Arena arena;
} Reading;

static void reading_free(Reading *reading) {
    for (size_t i = 0; i < reading->reader_count; i++) {
        tokenizer_free(&reading->readers[i].tokenizer);
        interner_free(&reading->readers[i].words);
        buffer_free(&reading->readers[i].items);
    }
    arena_free(&reading->arena);
}

/* A word that is not short gets a key that neither a recent word nor an empty slot has. */
static inline RecentWord recent_key(Str word) {
    static const unsigned char ones[2 * SHORT_WORD] = {[0 ... SHORT_WORD - 1] = UINT8_MAX};
    const unsigned char *within = ones + SHORT_WORD - word.length * (word.length <= SHORT_WORD);
    RecentWord key, mask;
    memcpy(&key.head, word.data, sizeof key.head);
    memcpy(&key.tail, word.data + sizeof key.head, sizeof key.tail);
    memcpy(&mask.head, within, sizeof mask.head);
    memcpy(&mask.tail, within + sizeof mask.head, sizeof mask.tail);
    return (RecentWord){key.head & mask.head, (key.tail & mask.tail) | (word.length > SHORT_WORD)};
}

static Status number_waiting(Reader *reader) {
    size_t count = reader->waiting_count, missed = 0;
    uint32_t places[MOST_WAITING] = {0}, ids[MOST_WAITING];
    Str words[MOST_WAITING];
    uint32_t *items = buffer_extend(&reader->items, count * sizeof *items);
    if (!items)
        return buffer_status(&reader->items);
    reader->waiting_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const WaitingWord *word = &reader->waiting[i];
        items[i] = word->slot->id | word->flags;
        places[missed] = i;
        missed += ((word->slot->head ^ word->key.head) | (word->slot->tail ^ word->key.tail)) != 0;
    }
    for (size_t i = 0; i < missed; i++)
        words[i] = (Str){reader->waiting[places[i]].spelling, reader->waiting[places[i]].length};
    TRY(interner_add_many(&reader->words, words, missed, ids));
    for (size_t i = 0; i < missed; i++) {
        const WaitingWord *word = &reader->waiting[places[i]];
        items[places[i]] = ids[i] | word->flags;
        if (word->length <= SHORT_WORD)
            *word->slot = (RecentWord){word->key.head, word->key.tail, ids[i]};
    }
    return STATUS_OK;
}

static Status add_long_word(Reader *reader, Str word, uint32_t flags) {
    uint32_t id;
    TRY(number_waiting(reader));
    TRY(interner_add(&reader->words, word, &id));
    BUFFER_PUSH(&reader->items, uint32_t, id | flags);
    return buffer_status(&reader->items);
}

static inline Status add_word(Reader *reader, Str word, uint32_t flags) {
    if (word.length > TOKEN_READABLE)
        return add_long_word(reader, word, flags);
    WaitingWord *waiting = &reader->waiting[reader->waiting_count++];
    RecentWord key = recent_key(word);
    waiting->key = key;
    waiting->slot =
        &reader->recent[(key.head + key.tail) * 0x9e3779b97f4a7c15ULL >> (64 - reader->recent_bits)];
    __builtin_prefetch(waiting->slot);
    waiting->length = (uint32_t)word.length;
    waiting->flags = flags;
    memcpy(waiting->spelling, word.data, TOKEN_READABLE);
    return reader->waiting_count == MOST_WAITING ? number_waiting(reader) : STATUS_OK;
}

static Status read_text(Reader *reader, Str text, size_t *kept) {
    const Token *tokens;
    size_t count, added = 0;
    TRY(tokenizer_split(&reader->tokenizer, text, &tokens, &count));
    for (size_t i = 0; i < count; i++) {
        if (tokens[i].kind == TOKEN_NUMBER || tokens[i].kind == TOKEN_HANDLE)
            continue;
        TRY(add_word(reader, token_text(&reader->tokenizer, &tokens[i]),
                     tokens[i].kind == TOKEN_COMPOUND ? WORD_ASIDE : 0));
        added++;
    }
    *kept = added;
    return STATUS_OK;
}

/* Texts are read in another order than they lie in. GCC drops a call that does no more than prefetch. */
KERNEL_INLINE void prefetch_texts(const Str *texts, size_t count) {
    for (size_t at = 0; at < PREFETCH_BYTES; at += CACHE_LINE)
        for (size_t i = 0; i < count; i++)
            if (texts[i].length)
                __builtin_prefetch(texts[i].data + min_size(at, texts[i].length));
}

static Status read_chunk(void *context, Chunk chunk) {
    Reading *reading = context;
    Reader *reader = &reading->readers[chunk.worker];
    reading->placements[chunk.index] = (Placement){chunk.worker, BUFFER_COUNT(&reader->items, uint32_t)};
    for (size_t text = chunk.begin; text < chunk.end; text++) {
        if ((text - chunk.begin) % PREFETCH_TEXTS == 0)
            prefetch_texts(reading->texts + text, min_size(PREFETCH_TEXTS, chunk.end - text));
        if (reading->texts[text].length)
            TRY(read_text(reader, reading->texts[text], &reading->table->starts[text + 1]));
    }
    return number_waiting(reader);
}

static Status count_occurrences(void *context, Chunk chunk) {
    const Reader *reader = &((Reading *)context)->readers[chunk.index];
    for (size_t i = 0; i < BUFFER_COUNT(&reader->items, uint32_t); i++)
        reader->occurrences[BUFFER_ITEMS(&reader->items, uint32_t)[i] & ~WORD_ASIDE]++;
    return STATUS_OK;
}

static Status merge_numberings(const Run *run, Reading *reading) {
    WordTable *table = reading->table;
    Reader *readers = reading->readers, *end = readers + reading->reader_count;
    size_t most_words = 0;
    for (Reader *reader = readers; reader < end; reader++)
        most_words += reader->words.count;
    TRY(ALLOC(&table->arena, table->occurrences, most_words));
    readers[0].occurrences = table->occurrences;
    for (Reader *reader = readers + 1; reader < end; reader++)
        TRY(ALLOC(&reading->arena, reader->occurrences, reader->words.count));
    TRY(parallel_for(run, reading->reader_count, 1, count_occurrences, reading));

    table->words = readers[0].words;
    readers[0].words = (Interner){0};
    for (Reader *reader = readers + 1; reader < end; reader++) {
        TRY(run_check(run));
        size_t count = reader->words.count;
        TRY(ALLOC(&reading->arena, reader->merged, count));
        TRY(interner_add_many(&table->words, interner_strings(&reader->words), count, reader->merged));
        for (size_t id = 0; id < count; id++)
            table->occurrences[reader->merged[id]] += reader->occurrences[id];
        interner_free(&reader->words);
    }
    return STATUS_OK;
}

static Status gather_chunk(void *context, Chunk chunk) {
    const Reading *reading = context;
    Placement placement = reading->placements[chunk.index];
    const Reader *reader = &reading->readers[placement.reader];
    const size_t *starts = reading->table->starts;
    uint32_t *target = reading->table->items + starts[chunk.begin];
    for (size_t i = 0; i < starts[chunk.end] - starts[chunk.begin]; i++) {
        uint32_t item = BUFFER_ITEMS(&reader->items, uint32_t)[placement.offset + i];
        target[i] = reader->merged ? reader->merged[item & ~WORD_ASIDE] | (item & WORD_ASIDE) : item;
    }
    return STATUS_OK;
}

Status word_table_read(const Run *run, bool social, const Str *texts, size_t count, WordTable *table) {
    size_t bytes = 1;
    for (size_t text = 0; text < count; text++)
        bytes += texts[text].length;
    size_t chunk_size = max_size(1, count / chunk_count(bytes, CHUNK_BYTES));
    size_t chunks = chunk_count(count, chunk_size), readers = chunks > 1 ? run_threads(run) : 1;

    SCOPED(reading_free) Reading reading = {.texts = texts, .table = table};
    int recent_bits = 1;
    while (recent_bits < MOST_RECENT_BITS && (size_t)32 << recent_bits < bytes)
        recent_bits++;
    table->texts = count;
    TRY(ALLOC(&table->arena, table->starts, count + 1));
    TRY(ALLOC(&reading.arena, reading.placements, chunks));
    TRY(ALLOC(&reading.arena, reading.readers, readers));
    for (; reading.reader_count < readers; reading.reader_count++) {
        Reader *reader = &reading.readers[reading.reader_count];
        reader->tokenizer.social = social;
        reader->recent_bits = recent_bits;
        TRY(ALLOC(&reading.arena, reader->recent, (size_t)1 << recent_bits));
        claim_pages((char *)reader->recent, sizeof(RecentWord) << recent_bits);
    }
    TRY(parallel_for(run, count, chunk_size, read_chunk, &reading));
    TRY(merge_numberings(run, &reading));

    for (size_t text = 0; text < count; text++)
        table->starts[text + 1] += table->starts[text];
    TRY(ALLOC(&table->arena, table->items, table->starts[count]));
    return parallel_for(run, count, chunk_size, gather_chunk, &reading);
}

void word_table_free(WordTable *table) {
    interner_free(&table->words);
    arena_free(&table->arena);
}
