/* A term is distinctive by p ln(p / q), where p is the share of the cluster's members that hold it and q the
 * share of everyone else's. */
#include "description_steps.h"

#include "kindred/linalg/prefetch.h"

#include <math.h>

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
        TRY(brands_find(corpus));
        uint32_t *columns;
        TRY(ALLOC(&corpus->arena, columns, vocabulary->count));
        TRY(interner_add_many(&corpus->stems, vocabulary->stems, vocabulary->count, columns));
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
