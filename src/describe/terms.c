/* A term is distinctive by p ln(p / q), where p is the share of the cluster's voices that hold it and q the
 * share of everyone else's. */
#include "describing.h"

#include "kindred/base/numbers.h"

#include <math.h>

enum { BRAND_SAMPLE = 1000, BRAND_ONE_IN = 25, BRAND_MENTIONS = 3, BRAND_LETTERS = 4, BRAND_BYTES = 600 };

/* Emoji, lone characters and vague words are shown only when they stand well out. */
static const float FAINT_APPEAL = 0.25F;

/* So is what this share of the other documents hold, such as the name of a brand without a handle. */
static const double EVERYWHERE = 1.0 / 3;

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

static Str without_hash(Str term) {
    return term.length > 1 && term.data[0] == '#' ? (Str){term.data + 1, term.length - 1} : term;
}

/* Lists each mention of a handle, as written, in a sample of the voices. */
static Status list_handles(const Describing *describing, Interner *handles, Buffer *mentions,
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
                BUFFER_PUSH(mentions, uint32_t, id);
            }
        }
    return STATUS_OK;
}

/* @AcmeAir and @acme_help are also called "acme". If people write "acmeair" as a word, its
 * parts are the brand too. */
static Status add_brand(Str handle, Describing *describing) {
    char name[64];
    size_t ends[sizeof name], parts = 0, length = 0;
    for (size_t at = 0; at < min_size(handle.length, sizeof name); at++) {
        char letter = handle.data[at], next = (char)(at + 1 < handle.length ? handle.data[at + 1] : '_');
        if (letter != '_')
            name[length++] = (char)(letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter);
        if (next == '_' || (letter >= 'a' && next >= 'A' && next <= 'Z'))
            ends[parts++] = length;
    }
    const Vocabulary *vocabulary = &describing->features->vocabulary;
    bool spoken = false;
    for (size_t column = 0; parts > 1 && column < vocabulary->count; column++)
        spoken |= str_equal(without_hash(vocabulary->terms[column]), (Str){name, length});
    uint32_t id;
    for (size_t part = 0, begin = 0; part < parts; begin = ends[part++]) {
        if (ends[part] >= BRAND_LETTERS || ends[part] == length)
            TRY(interner_add(&describing->brands, (Str){name, ends[part]}, &id));
        if (spoken)
            TRY(interner_add(&describing->brands, (Str){name + begin, ends[part] - begin}, &id));
    }
    return STATUS_OK;
}

/* A hashtag need only start with it, as #AcmeAirlines does. */
static bool is_brand(const Describing *describing, Str term) {
    Str word = without_hash(term);
    size_t shortest = word.length < term.length ? min_size(word.length, BRAND_LETTERS + 1) : word.length;
    for (size_t length = shortest; length <= word.length; length++)
        if (interner_find(&describing->brands, (Str){word.data, length}) != INTERNER_ABSENT)
            return true;
    return false;
}

static Status find_brands(Describing *describing) {
    SCOPED(interner_free) Interner handles = {0};
    SCOPED(buffer_free) Buffer mentions = {0};
    size_t sampled = 0, *counts;
    TRY(list_handles(describing, &handles, &mentions, &sampled));
    TRY(buffer_status(&mentions));
    TRY(ALLOC(&handles.bytes, counts, handles.count));
    for (size_t i = 0; i < BUFFER_COUNT(&mentions, uint32_t); i++)
        counts[BUFFER_ITEMS(&mentions, uint32_t)[i]]++;
    for (uint32_t id = 0; id < handles.count; id++) {
        if (counts[id] >= BRAND_MENTIONS && counts[id] * BRAND_ONE_IN >= sampled)
            TRY(add_brand(interner_get(&handles, id), describing));
    }
    return STATUS_OK;
}

static float word_appeal(const Describing *describing, Str term) {
    const Lexicon *lexicon = describing->features->lexicon;
    Str word = without_hash(term);
    size_t digits = 0;
    for (size_t at = 0; at < word.length; at++)
        digits += (word.data[at] >= '0' && word.data[at] <= '9') || word.data[at] == '_';
    if (!word.length || (word.data[0] >= '0' && word.data[0] <= '9') || digits == word.length)
        return 0;
    if (is_brand(describing, term) ||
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
    double weight = inside * log(inside / (fmax(outside, 0) + 0.5 / describing->voice_total));
    return (float)(weight > 0 && outside > EVERYWHERE ? weight * FAINT_APPEAL : weight);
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
