/* A theme's quotes: typical of it and of its tone, whole sentences, and unlike each other. */
#include "contents.h"
#include "kindred/base/numbers.h"
#include "kindred/text/tokenizer.h"
#include "kindred/view/examples.h"
#include "kindred/view/members.h"

/* The very most typical say only the theme's name, so candidates are spread over its best quarter. */
enum { CANDIDATES = 32, BEST_ONE_IN = 4 };
enum { RARE_ONE_IN = 5, ENOUGH_WORDS = 16, TOO_MANY_WORDS = 50, STEM_BYTES = 4, SET_BLOCKS = 32 };

/* What each flaw leaves of a candidate's merit. */
static const double OFF_LABEL = 0.5, WITH_LINK = 0.6, WITH_ENTITY = 0.7, EACH_TAG = 0.85, LEAST_TYPICAL = 0.7;

/* Two that share this much of their words are the same quote. */
static const double REPEAT_OVERLAP = 0.9;

/* A bit for the start of each word. */
typedef struct {
    uint64_t blocks[SET_BLOCKS];
} WordSet;

typedef struct {
    WordSet set;
    size_t words, tags;
} Wording;

static Status read_wording(Tokenizer *tokenizer, Str text, Wording *wording) {
    const Token *tokens;
    size_t count;
    *wording = (Wording){0};
    TRY(tokenizer_split(tokenizer, text, &tokens, &count));
    for (const Token *token = tokens; token < tokens + count; token++) {
        Str word = token_text(tokenizer, token);
        wording->tags += token->tagged || token->kind == TOKEN_HANDLE;
        if (token->kind != TOKEN_WORD || str_equal(word, STR("rt")))
            continue;
        uint64_t hash = str_hash((Str){word.data, min_size(word.length, STEM_BYTES)}, 0);
        wording->set.blocks[hash / 64 % SET_BLOCKS] |= UINT64_C(1) << hash % 64;
        wording->words += !token->tagged;
    }
    return STATUS_OK;
}

static size_t words_shared(const WordSet *a, const WordSet *b) {
    size_t count = 0;
    for (size_t i = 0; i < SET_BLOCKS; i++)
        count += (size_t)__builtin_popcountll(a->blocks[i] & b->blocks[i]);
    return count;
}

/* The share of `part` that is in `whole`; all of it, if it is empty. */
static double share_within(const WordSet *part, const WordSet *whole) {
    size_t size = words_shared(part, part);
    return size ? ratio_of(words_shared(part, whole), size) : 1;
}

static bool contains(Str text, const char *part) {
    return memmem(text.data, text.length, part, strlen(part));
}

static double readability(Str text, const Wording *wording) {
    double words = (double)wording->words + 1;
    return fmin(1, fmin(words / ENOUGH_WORDS, TOO_MANY_WORDS / words)) *
           pow(EACH_TAG, fmin(fmax(0, (double)wording->tags - 1), ENOUGH_WORDS)) *
           (contains(text, "://") ? WITH_LINK : 1) * (contains(text, "&amp;") ? WITH_ENTITY : 1);
}

/* Complaint or praise, whichever is commoner, unless both are rare. */
static Polarity tone_of(const SentimentCounts *counts) {
    Polarity tone =
        counts->of[POLARITY_POSITIVE] > counts_negative(counts) ? POLARITY_POSITIVE : POLARITY_NEGATIVE;
    if (!counts_judged(counts))
        return POLARITY_NONE;
    return RARE_ONE_IN * counts->of[tone] >= counts_judged(counts) ? tone : POLARITY_NEUTRAL;
}

/* From a third to one, by how plainly its words have that tone. */
static Status judge_plainness(Str text, Polarity tone, double *plainness) {
    Sentiment sentiment;
    TRY(sentiment_judge(text, &sentiment));
    double sign = (tone == POLARITY_POSITIVE) - (tone == POLARITY_NEGATIVE);
    *plainness = (2 + (sentiment.polarity ? sign * sentiment_score(sentiment) : 0)) / 3;
    return STATUS_OK;
}

/* Most typical first. Copies of a text have the same score, so one for each score is taken if that is enough.
 */
static Status find_candidates(const View *view, const Mentions *mentions, const uint32_t *members,
                              size_t count, Polarity tone, uint32_t candidates[CANDIDATES], size_t *found) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *in_tone, *order, *distinct;
    float *scores;
    size_t size = 0, distinct_count = 0;
    TRY(ALLOC(&scratch, in_tone, count));
    TRY(ALLOC(&scratch, order, count));
    TRY(ALLOC(&scratch, distinct, count));
    TRY(ALLOC(&scratch, scores, count));
    for (size_t i = 0; i < count; i++)
        if (mentions->sentiments[members[i]].polarity == tone) {
            scores[size] = view->members->assignments.scores[members[i]];
            in_tone[size++] = members[i];
        }
    TRY(sort_descending(scores, size, order));
    for (size_t rank = 0; rank < size; rank++)
        if (!rank || scores[order[rank]] != scores[order[rank - 1]])
            distinct[distinct_count++] = order[rank];
    if (distinct_count >= QUOTES) {
        order = distinct;
        size = distinct_count;
    }
    size_t stride = max_size(1, size / BEST_ONE_IN / CANDIDATES);
    for (*found = 0; *found < min_size(size, CANDIDATES); ++*found)
        candidates[*found] = in_tone[order[*found * stride]];
    return STATUS_OK;
}

typedef struct {
    Wording wording;
    double merit; /* 0 for one that cannot be quoted */
} Rating;

static Status rate(Tokenizer *tokenizer, Str text, const WordSet *label, Polarity tone, Rating *rating) {
    double plainness;
    text = example_excerpt(text);
    TRY(read_wording(tokenizer, text, &rating->wording));
    TRY(judge_plainness(text, tone, &plainness));
    rating->merit = readability(text, &rating->wording) * plainness *
                    (OFF_LABEL + (1 - OFF_LABEL) * share_within(label, &rating->wording.set));
    return STATUS_OK;
}

/* Takes the best, and marks down those that are like it. Returns `count` when none is left. */
static size_t take_best(Rating *ratings, size_t count) {
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if (ratings[i].merit > (best < count ? ratings[best].merit : 0))
            best = i;
    for (size_t i = 0; best < count && i < count; i++) {
        const WordSet *own = &ratings[i].wording.set, *taken = &ratings[best].wording.set;
        double overlap = fmin(share_within(own, taken), share_within(taken, own));
        ratings[i].merit *= fmax(0, 1 - overlap / REPEAT_OVERLAP);
    }
    return best;
}

Status theme_choose_quotes(View *view, const Mentions *mentions, const uint32_t *members, size_t count,
                           Str label, Theme *theme) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(tokenizer_free) Tokenizer tokenizer = {.social = true};
    Polarity tone = tone_of(&theme->counts.current);
    uint32_t candidates[CANDIDATES];
    Rating ratings[CANDIDATES] = {0};
    StoredDocument *found;
    Wording label_wording;
    TRY(read_wording(&tokenizer, label, &label_wording));
    TRY(find_candidates(view, mentions, members, count, tone, candidates, &count));
    TRY(members_fetch(view->at, view->members, candidates, count, &scratch, &found));
    for (size_t i = 0; i < count; i++) {
        if (found[i].document.id.data && found[i].document.text.length)
            TRY(rate(&tokenizer, found[i].document.text, &label_wording.set, tone, &ratings[i]));
        ratings[i].merit *= 1 - (1 - LEAST_TYPICAL) * (double)i / CANDIDATES;
    }
    for (size_t best; theme->quote_count < QUOTES && (best = take_best(ratings, count)) < count;) {
        Quote *quote = &theme->quotes[theme->quote_count++];
        *quote = (Quote){.time = mentions->times[candidates[best]], .polarity = tone};
        TRY(str_copy(&view->at->arena, found[best].document.id, &quote->id));
        TRY(str_copy(&view->at->arena, found[best].document.text, &quote->text));
    }
    return STATUS_OK;
}
