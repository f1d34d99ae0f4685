/* A term is distinctive by p ln(p / q), where p is the share of the cluster's voices that hold it and q the
 * share of everyone else's. */
#include "describing.h"

#include "kindred/base/numbers.h"

#include <math.h>

enum { BRAND_SAMPLE = 1000, BRAND_ONE_IN = 25, BRAND_MENTIONS = 3, BRAND_LETTERS = 4, BRAND_BYTES = 600 };

/* Emoji, lone characters and vague words are shown only when they stand well out. */
static const float FAINT_APPEAL = 0.25F;

Status terms_count(const Describing *describing, double *sums, Portrait *portrait) {
    const Matrix *counts = &describing->features->term_counts;
    size_t found = 0;
    for (size_t place = 0; place < portrait->size; place++)
        for (size_t row = portrait->rows[place], at = counts->starts[row]; at < counts->starts[row + 1];
             at++) {
            double *sum = &sums[2 * (size_t)counts->indices[at]];
            found += sum[0] == 0;
            sum[0] += counts->values[at];
            sum[1] += portrait->voices[place];
        }
    TRY(ALLOC(&portrait->arena, portrait->columns, found));
    TRY(ALLOC(&portrait->arena, portrait->counts, found));
    TRY(ALLOC(&portrait->arena, portrait->holders, found));
    for (size_t column = 0; column < counts->columns && portrait->term_count < found; column++) {
        double *sum = &sums[2 * column];
        if (sum[0] == 0)
            continue;
        portrait->columns[portrait->term_count] = (uint32_t)column;
        portrait->counts[portrait->term_count] = (float)sum[0];
        portrait->holders[portrait->term_count++] = (float)sum[1];
        sum[0] = sum[1] = 0;
    }
    return STATUS_OK;
}

/* Counts handles as written, in a sample of the voices. */
static Status count_handles(const Describing *describing, Interner *handles, Buffer *mentions,
                            size_t *sampled) {
    SCOPED(tokenizer_free) Tokenizer tokenizer = {.social = true};
    size_t step = (size_t)(describing->voice_total / BRAND_SAMPLE) + 1, passed = 0;
    for (const Portrait *portrait = describing->portraits;
         portrait <= describing->portraits + describing->input->k; portrait++)
        for (size_t place = 0; place < portrait->size; place++) {
            if (portrait->voices[place] == 0 || passed++ % step)
                continue;
            Str text = row_text(describing, portrait->rows[place]);
            const Token *tokens;
            size_t count = 0;
            text.length = min_size(text.length, BRAND_BYTES);
            ++*sampled;
            if (text.length && memchr(text.data, '@', text.length))
                TRY(tokenizer_split(&tokenizer, text, &tokens, &count));
            for (uint32_t i = 0, id; i < count; i++) {
                if (tokens[i].kind != TOKEN_HANDLE)
                    continue;
                TRY(interner_add(handles, tokens[i].written, &id));
                if (id == BUFFER_COUNT(mentions, size_t))
                    BUFFER_PUSH(mentions, size_t, 0);
                TRY(buffer_status(mentions));
                BUFFER_ITEMS(mentions, size_t)[id]++;
            }
        }
    return STATUS_OK;
}

/* @SouthwestAir is also called "southwest", and @acme_help "acme". */
static Status add_brand(Str handle, Interner *brands) {
    char name[64];
    uint32_t id;
    for (size_t at = 0, length = 0; at < min_size(handle.length, sizeof name); at++) {
        char letter = handle.data[at], next = (char)(at + 1 < handle.length ? handle.data[at + 1] : '_');
        if (letter != '_')
            name[length++] = (char)(letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter);
        bool ends_word = next == '_' || (letter >= 'a' && next >= 'A' && next <= 'Z');
        if (ends_word && (length >= BRAND_LETTERS || at + 1 == handle.length))
            TRY(interner_add(brands, (Str){name, length}, &id));
    }
    return STATUS_OK;
}

static Status find_brands(Describing *describing) {
    SCOPED(interner_free) Interner handles = {0};
    SCOPED(buffer_free) Buffer counts = {0};
    size_t sampled = 0;
    TRY(count_handles(describing, &handles, &counts, &sampled));
    for (uint32_t id = 0; id < BUFFER_COUNT(&counts, size_t); id++) {
        size_t mentions = BUFFER_ITEMS(&counts, size_t)[id];
        if (mentions >= BRAND_MENTIONS && mentions * BRAND_ONE_IN >= sampled)
            TRY(add_brand(interner_get(&handles, id), &describing->brands));
    }
    return STATUS_OK;
}

static float word_appeal(const Describing *describing, Str word) {
    const Lexicon *lexicon = describing->features->lexicon;
    if (word.length > 1 && word.data[0] == '#')
        word = (Str){word.data + 1, word.length - 1};
    size_t digits = 0;
    for (size_t at = 0; at < word.length; at++)
        digits += (word.data[at] >= '0' && word.data[at] <= '9') || word.data[at] == '_';
    if (!word.length || (word.data[0] >= '0' && word.data[0] <= '9') || digits == word.length)
        return 0;
    if (interner_find(&describing->brands, word) != INTERNER_ABSENT ||
        ((!lexicon->social || !lexicon->stop_words) && lexicon_is_function_word(lexicon, word)))
        return 0;
    return text_characters(word) == 1 || text_is_emoji(word) || stop_word_lists(word) & VAGUE_WORDS
               ? FAINT_APPEAL
               : 1;
}

/* A phrase is as good as its best word, unless it starts or ends with one that must not be shown. */
static float term_appeal(const Describing *describing, Str term) {
    const char *first = memchr(term.data, ' ', term.length), *last = memrchr(term.data, ' ', term.length);
    if (!first)
        return word_appeal(describing, term);
    float head = word_appeal(describing, (Str){term.data, (size_t)(first - term.data)});
    float tail = word_appeal(describing, (Str){last + 1, (size_t)(term.data + term.length - last - 1)});
    return head > 0 && tail > 0 ? fmaxf(head, tail) : FAINT_APPEAL * fminf(head + tail, FAINT_APPEAL);
}

Status terms_survey(Describing *describing) {
    const Vocabulary *vocabulary = &describing->features->vocabulary;
    TRY(ALLOC(&describing->arena, describing->counts, vocabulary->count));
    TRY(ALLOC(&describing->arena, describing->holders, vocabulary->count));
    TRY(ALLOC(&describing->arena, describing->appeal, vocabulary->count));
    for (size_t cluster = 0; cluster <= describing->input->k; cluster++) {
        const Portrait *portrait = &describing->portraits[cluster];
        describing->voice_total += portrait->voice_total;
        for (size_t i = 0; i < portrait->term_count; i++) {
            describing->counts[portrait->columns[i]] += portrait->counts[i];
            describing->holders[portrait->columns[i]] += portrait->holders[i];
        }
    }
    bool from_text = describing->features->lexicon;
    if (from_text) {
        TRY(stop_words_prepare());
        TRY(find_brands(describing));
    }
    for (size_t column = 0; column < vocabulary->count; column++)
        describing->appeal[column] = from_text ? term_appeal(describing, vocabulary->terms[column]) : 1;
    return STATUS_OK;
}

static float distinctiveness(const Describing *describing, const Portrait *portrait, size_t place) {
    double holders = portrait->holders[place];
    if (holders <= 0)
        return 0;
    double inside = holders / portrait->voice_total;
    double outside = (describing->holders[portrait->columns[place]] - holders) /
                     fmax(1, describing->voice_total - portrait->voice_total);
    return (float)(inside * log(inside / (fmax(outside, 0) + 0.5 / describing->voice_total)));
}

Status terms_rank(const Describing *describing, Portrait *portrait) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t count = portrait->term_count;
    uint64_t *keys;
    bool any_shown = false;
    TRY(ALLOC(&portrait->arena, portrait->distinctive, count));
    TRY(ALLOC(&portrait->arena, portrait->ranking, count));
    TRY(ALLOC(&scratch, keys, count));
    for (size_t place = 0; place < count; place++)
        any_shown |= describing->appeal[portrait->columns[place]] > 0;
    for (size_t place = 0; place < count; place++) {
        float appeal = any_shown ? describing->appeal[portrait->columns[place]] : 1;
        float weight = distinctiveness(describing, portrait, place);
        portrait->distinctive[place] = appeal == 0 ? NAN : weight > 0 ? weight * appeal : weight;
        portrait->ranked += appeal > 0;
        keys[place] = term_order(portrait->distinctive[place], portrait->counts[place]);
    }
    return sort_by_key(keys, count, portrait->ranking);
}
