/* A label's score is its merit as a phrase plus its worth in filing. That depends on the other labels, so the
 * clusters choose in turn, for several rounds. Encoding is dear: the first rounds use estimated vectors, and
 * leave a few finalists for each cluster. */
#include "label_filing.h"

#include "kindred/base/numbers.h"
#include "kindred/features/phrase_vectors.h"
#include "kindred/linalg/vector.h"

#include <math.h>

enum { FINALISTS_IN_ALL = 300, FEWEST_FINALISTS = 5, MOST_FINALISTS = 24 };

/* This many of the best phrases are tried with each of the others. */
enum { LEADERS = 4, MOST_OPTIONS = (LEADERS + 1) * LABEL_CANDIDATES };

/* Phrases that are nearer than this say the same, and make no pair. */
static const float SYNONYMS = 0.4F;

/* A phrase that reaches this share of the cluster needs no second. */
static const float ENOUGH = 0.6F;

/* Added to the merit of a pair's worse phrase, and of the cluster's former label. */
static const double PAIR = -0.02, PAIRED_WORD = -0.03, FAMILIAR = 0.06;

typedef struct {
    Filing filing;
    const PhraseEncoder *encoder; /* or NULL */
    Matrix vectors;               /* of all the candidates, cluster by cluster */

    /* For the cluster whose turn it is. */
    ClusterProfile *profile;
    size_t first_vector, option_count;
    LabelOption options[MOST_OPTIONS];
    float scores[MOST_OPTIONS];
    uint32_t order[MOST_OPTIONS];
} Contest;

static void contest_free(Contest *contest) {
    arena_free(&contest->filing.arena);
}

static Status encode_candidates(const Run *run, Contest *contest, bool estimate) {
    Filing *filing = &contest->filing;
    const ClusterProfile *profiles = filing->corpus->profiles;
    Str *phrases;
    size_t count = 0;
    TRY(ALLOC(&filing->arena, phrases, filing->k * LABEL_CANDIDATES));
    for (size_t cluster = 0; cluster < filing->k; cluster++)
        for (size_t i = 0; i < profiles[cluster].candidate_count; i++)
            phrases[count++] = profiles[cluster].candidates[i].text;
    if (!contest->encoder || !count)
        return STATUS_OK;
    Run quiet = run_stage(run, NULL, 1, 1);
    return phrases_encode(&quiet, &filing->arena, contest->encoder, phrases, count, estimate,
                          &contest->vectors);
}

static const float *vector_of(const Contest *contest, size_t phrase) {
    return contest->encoder ? matrix_row(&contest->vectors, contest->first_vector + phrase) : NULL;
}

static float cosine_of(const Contest *contest, size_t first, size_t second) {
    const float *x = vector_of(contest, first), *y = vector_of(contest, second);
    size_t columns = contest->vectors.columns;
    float lengths = x ? sqrtf(vector_dot(x, x, columns) * vector_dot(y, y, columns)) : 0;
    return lengths > 0 ? fmaxf(0, vector_dot(x, y, columns) / lengths) : 0;
}

static bool is_former(const Contest *contest, LabelOption option) {
    const LabelCandidate *candidates = contest->profile->candidates;
    const LabelCandidate *first = &candidates[option.first], *second = &candidates[option.second];
    size_t length = first->text.length + (first == second ? 0 : strlen(LABEL_JOINT) + second->text.length);
    return first->former && second->former &&
           length == former_label(contest->filing.corpus, contest->profile).length;
}

static void add_option(Contest *contest, LabelOption option, double merit) {
    contest->scores[contest->option_count] =
        (float)(merit + FAMILIAR * is_former(contest, option)) + filing_worth(&contest->filing, option);
    contest->options[contest->option_count++] = option;
}

static bool share_a_term(const LabelCandidate *a, const LabelCandidate *b) {
    bool shared = false;
    for (size_t i = 0; i < a->column_count; i++)
        for (size_t j = 0; j < b->column_count; j++)
            shared |= a->columns[i] == b->columns[j];
    return shared;
}

static bool take_word(Str *text, Str *word) {
    const char *space = memchr(text->data, ' ', text->length);
    *word = (Str){text->data, space ? (size_t)(space - text->data) : text->length};
    *text = (Str){text->data + word->length + !!space, text->length - word->length - !!space};
    return word->length || space;
}

/* A term may itself be a phrase, and "food great" adds nothing to "great food". */
static bool share_a_word(Str a, Str b) {
    bool shared = false;
    for (Str word; take_word(&a, &word);)
        for (Str rest = b, other; take_word(&rest, &other);)
            shared |= str_equal(word, other);
    return shared;
}

static void add_pair(Contest *contest, uint32_t first, uint32_t second) {
    const LabelCandidate *a = &contest->profile->candidates[first],
                         *b = &contest->profile->candidates[second];
    float cosine = cosine_of(contest, first, second), common = contest->filing.common;
    LabelOption pair = {first, second, 1 / sqrtf(2 + 2 * cosine)};
    bool needed = cosine - common < SYNONYMS * (1 - common) && fmaxf(a->reach, b->reach) < ENOUGH;
    if ((needed || is_former(contest, pair)) && a->words + b->words <= LABEL_WORDS && !share_a_term(a, b) &&
        !share_a_word(a->text, b->text))
        add_option(contest, pair,
                   fmin(a->merit, b->merit) + PAIR + PAIRED_WORD * (a->words == 1 || b->words == 1));
}

/* Each phrase, and the leading or former ones paired with each that ranks below them. */
static Status rank_options(Contest *contest, bool pairs) {
    size_t count = contest->profile->candidate_count;
    uint32_t *order = contest->order;
    contest->option_count = 0;
    for (uint32_t i = 0; i < count; i++)
        add_option(contest, (LabelOption){i, i, 0.5F}, contest->profile->candidates[i].merit);
    TRY(sort_descending(contest->scores, count, order));
    for (size_t lead = 0; pairs && lead < count; lead++)
        for (size_t rank = lead + 1; rank < count && contest->option_count < MOST_OPTIONS; rank++)
            if (lead < LEADERS || is_former(contest, (LabelOption){order[lead], order[rank]}))
                add_pair(contest, order[lead], order[rank]);
    return sort_descending(contest->scores, contest->option_count, order);
}

/* Keeps the former phrases, and those of the best options. */
static void keep_finalists(const Contest *contest) {
    ClusterProfile *profile = contest->profile;
    size_t wanted =
               min_size(MOST_FINALISTS, max_size(FEWEST_FINALISTS, FINALISTS_IN_ALL / contest->filing.k)),
           count = 0;
    bool kept[LABEL_CANDIDATES] = {0};
    for (size_t rank = 0; rank < contest->option_count && count < wanted; rank++) {
        LabelOption option = contest->options[contest->order[rank]];
        /* Half the places are for phrases that stand alone. */
        if (option.first != option.second && 2 * count < wanted)
            continue;
        count += !kept[option.second];
        kept[option.second] = true;
    }
    count = 0;
    for (size_t i = 0; i < profile->candidate_count; i++)
        if (kept[i] || profile->candidates[i].former)
            profile->candidates[count++] = profile->candidates[i];
    profile->candidate_count = count;
}

static Status join(Arena *arena, const LabelCandidate *second, LabelCandidate *label) {
    SCOPED(buffer_free) Buffer text = {0};
    buffer_append_str(&text, label->text);
    buffer_append_str(&text, STR(LABEL_JOINT));
    buffer_append_str(&text, second->text);
    TRY(buffer_status(&text));
    for (size_t i = 0; i < second->column_count; i++)
        label->columns[label->column_count++] = second->columns[i];
    return str_copy(arena, buffer_str(&text), &label->text);
}

/* The best options become the cluster's candidates. */
static Status write_labels(const Contest *contest) {
    ClusterProfile *profile = contest->profile;
    size_t count = min_size(contest->option_count, MOST_FINALISTS);
    LabelCandidate *labels;
    TRY(ALLOC(&profile->arena, labels, count));
    for (size_t rank = 0; rank < count; rank++) {
        LabelOption option = contest->options[contest->order[rank]];
        labels[rank] = profile->candidates[option.first];
        labels[rank].merit = contest->scores[contest->order[rank]];
        if (option.second != option.first)
            TRY(join(&profile->arena, &profile->candidates[option.second], &labels[rank]));
        if (is_former(contest, option))
            labels[rank].text = former_label(contest->filing.corpus, profile);
    }
    profile->candidates = labels;
    profile->candidate_count = count;
    return STATUS_OK;
}

typedef enum { ROUND_OPENING, ROUND_HEAT, ROUND_FINAL, ROUND_LAST } Round;

/* An opening round only gives each cluster a label for the others to contend with. */
static Status play_round(const Run *run, Contest *contest, Round round) {
    contest->first_vector = 0;
    for (size_t cluster = 0; cluster < contest->filing.k; cluster++) {
        contest->profile = &contest->filing.corpus->profiles[cluster];
        size_t count = contest->profile->candidate_count;
        if (!count)
            continue;
        TRY(run_check(run));
        filing_take_turn(&contest->filing, cluster, vector_of(contest, 0));
        TRY(rank_options(contest, round != ROUND_OPENING));
        filing_adopt(&contest->filing, contest->options[contest->order[0]]);
        if (round == ROUND_HEAT)
            keep_finalists(contest);
        if (round == ROUND_LAST)
            TRY(write_labels(contest));
        contest->first_vector += count;
    }
    return STATUS_OK;
}

Status labels_compete(const Run *run, const CorpusProfile *corpus) {
    SCOPED(contest_free) Contest contest = {{corpus}};
    PhraseEncoder *encoder = NULL;
    if (!corpus->input->k || !corpus->features->vocabulary.count)
        return STATUS_OK;
    if (corpus->features->encoded && corpus->input->vectorizer)
        TRY(phrase_encoder_load(&contest.filing.arena, corpus->input->vectorizer, &encoder));
    contest.encoder = encoder;
    TRY(filing_begin(&contest.filing, encoder != NULL));
    TRY(encode_candidates(run, &contest, true));
    TRY(play_round(run, &contest, ROUND_OPENING));
    TRY(play_round(run, &contest, ROUND_HEAT));
    TRY(encode_candidates(run, &contest, false));
    TRY(play_round(run, &contest, ROUND_OPENING));
    TRY(play_round(run, &contest, ROUND_FINAL));
    return play_round(run, &contest, ROUND_LAST);
}
