/* A term is distinctive by p ln(p / q), where p is the share of the cluster's members that hold it and q the
 * share of everyone else's. */
#include "description_steps.h"

#include "kindred/base/numbers.h"
#include "kindred/linalg/prefetch.h"

#include <math.h>

enum { BRAND_SAMPLE = 1000, BRAND_ONE_IN = 25, BRAND_MENTIONS = 3, BRAND_LETTERS = 4, BRAND_BYTES = 600 };

/* Emoji, lone characters and vague words are shown only when they stand well out. */
static const float FAINT = 0.25F;

/* So is what this share of the other documents hold, such as the name of a brand without a handle. */
static const double EVERYWHERE = 1.0 / 3;

Status terms_count(const CorpusProfile *corpus, double *sums, ClusterProfile *profile) {
    const Matrix *counts = &corpus->features->term_counts;
    size_t found = 0;
    for (size_t place = 0; counts->columns && place < profile->size; place++) {
        Entries terms = sparse_entries(counts, profile->rows[place]);
        double weight = profile->member_weights[place];
        prefetch_listed_rows(counts, profile->rows, place, profile->size);
        for (size_t i = 0; i < terms.count; i++) {
            double *sum = &sums[2 * (size_t)terms.indices[i]];
            found += sum[0] == 0;
            sum[0] += terms.values[i];
            sum[1] += weight;
        }
    }
    TRY(ALLOC(&profile->arena, profile->columns, found));
    TRY(ALLOC(&profile->arena, profile->counts, found));
    TRY(ALLOC(&profile->arena, profile->holders, found));
    for (size_t column = 0; column < counts->columns && profile->term_count < found; column++) {
        double *sum = &sums[2 * column];
        if (sum[0] == 0)
            continue;
        profile->columns[profile->term_count] = (uint32_t)column;
        profile->counts[profile->term_count] = (float)sum[0];
        profile->holders[profile->term_count++] = (float)sum[1];
        sum[0] = sum[1] = 0;
    }
    return STATUS_OK;
}

static Str without_hash(Str term) {
    return term.length > 1 && term.data[0] == '#' ? (Str){term.data + 1, term.length - 1} : term;
}

/* Lists each mention of a handle, as written, in a sample of the distinct texts. */
static Status list_handles(const CorpusProfile *corpus, Interner *handles, Buffer *mentions,
                           size_t *sampled) {
    SCOPED(tokenizer_free) Tokenizer tokenizer = {.social = true};
    size_t step = (size_t)(corpus->total_weight / BRAND_SAMPLE) + 1, passed = 0;
    for (const ClusterProfile *profile = corpus->profiles; profile <= corpus->profiles + corpus->input->k;
         profile++)
        for (size_t place = 0; place < profile->size; place++) {
            if (profile->member_weights[place] == 0 || passed++ % step)
                continue;
            Str text = row_text(corpus, profile->rows[place]);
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
static Status add_brand(Str handle, CorpusProfile *corpus) {
    char name[64];
    size_t ends[sizeof name], parts = 0, length = 0;
    for (size_t at = 0; at < min_size(handle.length, sizeof name); at++) {
        char letter = handle.data[at], next = (char)(at + 1 < handle.length ? handle.data[at + 1] : '_');
        if (letter != '_')
            name[length++] = (char)(letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter);
        if (next == '_' || (letter >= 'a' && next >= 'A' && next <= 'Z'))
            ends[parts++] = length;
    }
    const Vocabulary *vocabulary = &corpus->features->vocabulary;
    bool spoken = false;
    for (size_t column = 0; parts > 1 && column < vocabulary->count; column++)
        spoken |= str_equal(without_hash(vocabulary->terms[column]), (Str){name, length});
    uint32_t id;
    for (size_t part = 0, begin = 0; part < parts; begin = ends[part++]) {
        if (ends[part] >= BRAND_LETTERS || ends[part] == length)
            TRY(interner_add(&corpus->brands, (Str){name, ends[part]}, &id));
        if (spoken)
            TRY(interner_add(&corpus->brands, (Str){name + begin, ends[part] - begin}, &id));
    }
    return STATUS_OK;
}

/* A hashtag need only start with it, as #AcmeAirlines does. */
static bool is_brand(const CorpusProfile *corpus, Str term) {
    Str word = without_hash(term);
    size_t shortest = word.length < term.length ? min_size(word.length, BRAND_LETTERS + 1) : word.length;
    for (size_t length = shortest; length <= word.length; length++)
        if (interner_find(&corpus->brands, (Str){word.data, length}) != INTERNER_ABSENT)
            return true;
    return false;
}

static Status find_brands(CorpusProfile *corpus) {
    SCOPED(interner_free) Interner handles = {0};
    SCOPED(buffer_free) Buffer mentions = {0};
    size_t sampled = 0, *counts;
    TRY(list_handles(corpus, &handles, &mentions, &sampled));
    TRY(buffer_status(&mentions));
    TRY(ALLOC(&handles.bytes, counts, handles.count));
    for (size_t i = 0; i < BUFFER_COUNT(&mentions, uint32_t); i++)
        counts[BUFFER_ITEMS(&mentions, uint32_t)[i]]++;
    TRY(ALLOC(&corpus->arena, corpus->handles, handles.count));
    for (uint32_t id = 0; id < handles.count; id++) {
        if (counts[id] < BRAND_MENTIONS || counts[id] * BRAND_ONE_IN < sampled)
            continue;
        BrandHandle *handle = &corpus->handles[corpus->handle_count++];
        handle->share = (float)counts[id] / (float)max_size(sampled, BUFFER_COUNT(&mentions, uint32_t));
        TRY(str_copy(&corpus->arena, interner_get(&handles, id), &handle->name));
        TRY(add_brand(handle->name, corpus));
    }
    return STATUS_OK;
}

static float word_display_weight(const CorpusProfile *corpus, Str term) {
    const Lexicon *lexicon = corpus->features->lexicon;
    Str word = without_hash(term);
    size_t digits = 0;
    for (size_t at = 0; at < word.length; at++)
        digits += (word.data[at] >= '0' && word.data[at] <= '9') || word.data[at] == '_';
    if (!word.length || (word.data[0] >= '0' && word.data[0] <= '9') || digits == word.length)
        return 0;
    if (is_brand(corpus, term) ||
        ((!lexicon->social || !lexicon->stop_words) && lexicon_is_function_word(lexicon, word)))
        return 0;
    return text_characters(word) == 1 || text_is_emoji(word) || stop_word_lists(word) & VAGUE_WORDS ? FAINT
                                                                                                    : 1;
}

/* A phrase is as good as its best word, unless it starts or ends with one that must not be shown. */
static float term_display_weight(const CorpusProfile *corpus, Str term) {
    const char *first = memchr(term.data, ' ', term.length), *last = memrchr(term.data, ' ', term.length);
    if (!first)
        return word_display_weight(corpus, term);
    float head = word_display_weight(corpus, (Str){term.data, (size_t)(first - term.data)});
    float tail = word_display_weight(corpus, (Str){last + 1, (size_t)(term.data + term.length - last - 1)});
    return head > 0 && tail > 0 ? fmaxf(head, tail) : FAINT * fminf(head + tail, FAINT);
}

Status terms_survey(CorpusProfile *corpus) {
    const Vocabulary *vocabulary = &corpus->features->vocabulary;
    TRY(ALLOC(&corpus->arena, corpus->counts, vocabulary->count));
    TRY(ALLOC(&corpus->arena, corpus->holders, vocabulary->count));
    TRY(ALLOC(&corpus->arena, corpus->display_weight, vocabulary->count));
    for (size_t cluster = 0; cluster <= corpus->input->k; cluster++) {
        const ClusterProfile *profile = &corpus->profiles[cluster];
        corpus->total_weight += profile->total_weight;
        for (size_t i = 0; i < profile->term_count; i++) {
            corpus->counts[profile->columns[i]] += profile->counts[i];
            corpus->holders[profile->columns[i]] += profile->holders[i];
        }
    }
    bool from_text = corpus->features->lexicon;
    if (from_text) {
        TRY(stop_words_prepare());
        TRY(find_brands(corpus));
        for (uint32_t column = 0, id; column < vocabulary->count; column++)
            TRY(interner_add(&corpus->stems, vocabulary->stems[column], &id));
    }
    for (size_t column = 0; column < vocabulary->count; column++)
        corpus->display_weight[column] =
            from_text ? term_display_weight(corpus, vocabulary->terms[column]) : 1;
    return STATUS_OK;
}

double term_share_outside(const CorpusProfile *corpus, const ClusterProfile *profile, size_t place) {
    return (corpus->holders[profile->columns[place]] - profile->holders[place]) /
           fmax(1, corpus->total_weight - profile->total_weight);
}

float term_distinctiveness(const CorpusProfile *corpus, const ClusterProfile *profile, size_t place,
                           double inside) {
    if (profile->holders[place] <= 0 || inside <= 0)
        return 0;
    double outside = fmax(term_share_outside(corpus, profile, place), 0);
    double weight = inside * log(inside / (outside + 0.5 / corpus->total_weight));
    return (float)(weight > 0 && outside > EVERYWHERE ? weight * FAINT : weight);
}

Status terms_rank(const CorpusProfile *corpus, ClusterProfile *profile) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t count = profile->term_count;
    uint64_t *keys;
    bool any_shown = false;
    TRY(ALLOC(&profile->arena, profile->distinctive, count));
    TRY(ALLOC(&profile->arena, profile->ranking, count));
    TRY(ALLOC(&scratch, keys, count));
    for (size_t place = 0; place < count; place++)
        any_shown |= corpus->display_weight[profile->columns[place]] > 0;
    for (size_t place = 0; place < count; place++) {
        float display_weight = any_shown ? corpus->display_weight[profile->columns[place]] : 1;
        float weight =
            term_distinctiveness(corpus, profile, place, profile->holders[place] / profile->total_weight);
        profile->distinctive[place] = display_weight == 0 ? NAN
                                      : weight > 0        ? weight * display_weight
                                                          : weight;
        profile->ranked += display_weight > 0;
        keys[place] = term_order(profile->distinctive[place], profile->counts[place]);
    }
    return sort_by_key(keys, count, profile->ranking);
}
