/* Each thread numbers the words that it meets; the numberings are then merged into the first thread's. */
#include "kindred/text/words.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"

#include <stdalign.h>

enum { CHUNK_BYTES = 64 * 1024, PREFETCH_AHEAD = 4, SHORT_WORD = 8, MOST_RECENT_BITS = 15 };

/* A word of up to eight bytes is its own key, which spares most tokens a hash and a comparison. */
typedef struct {
    uint64_t bytes;
    uint32_t id;
} RecentWord;

typedef struct {
    alignas(64) Tokenizer tokenizer;
    Interner words;
    Buffer items;
    RecentWord *recent;
    uint32_t *merged; /* its numbers in the table's numbering */
} Reader;

typedef struct {
    size_t reader, offset;
} Placement;

typedef struct {
    const Str *texts;
    WordTable *table;
    Reader *readers;
    size_t reader_count;
    int recent_bits;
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

static inline Status number_word(Reader *reader, int recent_bits, Str word, uint32_t *id) {
    if (word.length > SHORT_WORD)
        return interner_add(&reader->words, word, id);
    static const unsigned char ones[2 * SHORT_WORD] = {255, 255, 255, 255, 255, 255, 255, 255};
    uint64_t bytes, mask;
    memcpy(&bytes, word.data, SHORT_WORD);
    memcpy(&mask, ones + SHORT_WORD - word.length, SHORT_WORD);
    bytes &= mask;
    RecentWord *recent = &reader->recent[bytes * 0x9e3779b97f4a7c15ULL >> (64 - recent_bits)];
    if (recent->bytes != bytes) {
        TRY(interner_add(&reader->words, word, &recent->id));
        recent->bytes = bytes;
    }
    *id = recent->id;
    return STATUS_OK;
}

static Status read_text(const Reading *reading, Reader *reader, Str text, size_t *kept) {
    const Token *tokens;
    size_t count, used = 0;
    TRY(tokenizer_split(&reader->tokenizer, text, &tokens, &count));
    uint32_t *items = buffer_extend(&reader->items, count * sizeof *items);
    if (!items)
        return buffer_status(&reader->items);
    for (const Token *token = tokens; count && token < tokens + count; token++) {
        if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_HANDLE)
            continue;
        uint32_t id;
        TRY(number_word(reader, reading->recent_bits, token_text(&reader->tokenizer, token), &id));
        items[used++] = token->kind == TOKEN_COMPOUND ? id | WORD_ASIDE : id;
    }
    reader->items.length -= (count - used) * sizeof *items;
    *kept = used;
    return STATUS_OK;
}

static Status read_chunk(void *context, Chunk chunk) {
    Reading *reading = context;
    Reader *reader = &reading->readers[chunk.worker];
    reading->placements[chunk.index] = (Placement){chunk.worker, BUFFER_COUNT(&reader->items, uint32_t)};
    for (size_t text = chunk.begin; text < chunk.end; text++) {
        Str ahead = reading->texts[min_size(text + PREFETCH_AHEAD, chunk.end - 1)];
        for (size_t at = 0; at < min_size(ahead.length, 192); at += 64)
            __builtin_prefetch(ahead.data + at);
        if (reading->texts[text].length)
            TRY(read_text(reading, reader, reading->texts[text], &reading->table->starts[text + 1]));
    }
    return STATUS_OK;
}

static Status merge_numberings(const Run *run, Reading *reading) {
    Interner *words = &reading->table->words;
    *words = reading->readers[0].words;
    reading->readers[0].words = (Interner){0};
    for (Reader *reader = reading->readers + 1; reader < reading->readers + reading->reader_count; reader++) {
        TRY(run_check(run));
        TRY(ALLOC(&reading->arena, reader->merged, reader->words.count));
        for (uint32_t id = 0; id < reader->words.count; id++)
            TRY(interner_add(words, interner_get(&reader->words, id), &reader->merged[id]));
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

    SCOPED(reading_free) Reading reading = {.texts = texts, .table = table, .recent_bits = 1};
    while (reading.recent_bits < MOST_RECENT_BITS && (size_t)32 << reading.recent_bits < bytes)
        reading.recent_bits++;
    table->texts = count;
    TRY(ALLOC(&table->arena, table->starts, count + 1));
    TRY(ALLOC(&reading.arena, reading.placements, chunks));
    TRY(ALLOC(&reading.arena, reading.readers, readers));
    for (; reading.reader_count < readers; reading.reader_count++) {
        Reader *reader = &reading.readers[reading.reader_count];
        reader->tokenizer.social = social;
        TRY(ALLOC(&reading.arena, reader->recent, (size_t)1 << reading.recent_bits));
    }
    TRY(parallel_for(run, count, chunk_size, read_chunk, &reading));
    TRY(merge_numberings(run, &reading));

    for (size_t text = 0; text < count; text++)
        table->starts[text + 1] += table->starts[text];
    TRY(ALLOC(&table->arena, table->items, table->starts[count]));
    TRY(parallel_for(run, count, chunk_size, gather_chunk, &reading));
    TRY(ALLOC(&table->arena, table->occurrences, table->words.count));
    for (size_t i = 0; i < table->starts[count]; i++)
        table->occurrences[table->items[i] & ~WORD_ASIDE]++;
    return STATUS_OK;
}

void word_table_free(WordTable *table) {
    interner_free(&table->words);
    arena_free(&table->arena);
}
