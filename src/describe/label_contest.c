/* A label's score is its merit as a phrase plus its worth in filing. That depends on the other labels, so the
 * clusters choose in turn, for several rounds. Encoding is dear, so there are three stages: all the phrases
 * with estimated vectors, the best phrases with their own, and the best whole labels with theirs. */
#include "label_options.h"

#include "kindred/base/numbers.h"

/* A cluster takes its share of these into the second stage, and half as many labels into the third. */
enum { FINALISTS_IN_ALL = 264, FEWEST_FINALISTS = 6, MOST_FINALISTS = 22 };

typedef struct {
    Filing filing;
    OptionRanking ranking;
    const PhraseEncoder *encoder; /* or NULL */
} Contest;

static void contest_free(Contest *contest) {
    arena_free(&contest->filing.arena);
}

static Status encode_candidates(const Run *run, Contest *contest, bool estimate) {
    Filing *filing = &contest->filing;
    const CorpusProfile *corpus = filing->corpus;
    Str *phrases;
    size_t count = 0;
    if (!contest->encoder)
        return STATUS_OK;
    TRY(ALLOC(&filing->arena, phrases, filing->k * LABEL_CANDIDATES + corpus->handle_count));
    for (size_t cluster = 0; cluster < filing->k; cluster++)
        for (size_t i = 0; i < corpus->profiles[cluster].candidate_count; i++)
            phrases[count++] = corpus->profiles[cluster].candidates[i].text;
    for (size_t i = 0; i < corpus->handle_count; i++)
        phrases[count++] = corpus->handles[i].name;
    Run quiet = run_stage(run, NULL, 1, 1);
    return count ? phrases_encode(&quiet, &filing->arena, contest->encoder, phrases, count, estimate,
                                  &filing->phrases)
                 : STATUS_OK;
}

static size_t finalists_wanted(const Filing *filing) {
    return min_size(MOST_FINALISTS, max_size(FEWEST_FINALISTS, FINALISTS_IN_ALL / filing->k));
}

/* Keeps the phrases of the best options, and of the former label. */
static Status keep_phrases(const OptionRanking *ranking) {
    ClusterProfile *profile = ranking->filing->profile;
    size_t wanted = finalists_wanted(ranking->filing), count = 0;
    bool kept[LABEL_CANDIDATES] = {0};
    for (size_t rank = 0; rank < ranking->count && count < wanted; rank++) {
        const LabelOption *option = option_ranked(ranking, rank);
        /* Half the places are for phrases that stand alone. */
        for (size_t part = 0; part < option->count && (option->count == 1 || 2 * count >= wanted); part++) {
            count += !kept[option->parts[part]];
            kept[option->parts[part]] = true;
        }
    }
    count = 0;
    for (size_t i = 0; i < profile->candidate_count; i++)
        if (kept[i] || profile->candidates[i].former)
            profile->candidates[count++] = profile->candidates[i];
    profile->candidate_count = count;
    return STATUS_OK;
}

/* The best options become the cluster's candidates, and so does its former label. */
static Status keep_labels(const OptionRanking *ranking) {
    ClusterProfile *profile = ranking->filing->profile;
    size_t wanted = finalists_wanted(ranking->filing) / 2, count = 0;
    LabelCandidate *labels;
    TRY(ALLOC(&profile->arena, labels, wanted + 1));
    for (size_t rank = 0; rank < ranking->count && count <= wanted; rank++)
        if (rank < wanted || option_is_former(ranking->filing, option_ranked(ranking, rank)))
            TRY(option_write(ranking->filing, option_ranked(ranking, rank), &labels[count++]));
    profile->candidates = labels;
    profile->candidate_count = count;
    return STATUS_OK;
}

/* Where two clusters want the same label, the better score gets it. */
static Status give_scores(const OptionRanking *ranking) {
    TRY(keep_labels(ranking));
    ranking->filing->profile->candidates[0].merit = ranking->scores[ranking->order[0]];
    return STATUS_OK;
}

/* Each cluster adopts its best label of up to `parts` candidates. `keep`, if any, then narrows them. */
static Status play_round(const Run *run, Contest *contest, size_t parts,
                         Status (*keep)(const OptionRanking *)) {
    for (size_t cluster = 0, first = 0; cluster < contest->filing.k; cluster++) {
        size_t count = contest->filing.corpus->profiles[cluster].candidate_count;
        if (!count)
            continue;
        TRY(run_check(run));
        filing_take_turn(&contest->filing, cluster, first);
        TRY(options_rank(&contest->ranking, parts));
        filing_adopt(&contest->filing, option_ranked(&contest->ranking, 0));
        if (keep)
            TRY(keep(&contest->ranking));
        first += count;
    }
    return STATUS_OK;
}

Status labels_compete(const Run *run, const CorpusProfile *corpus) {
    SCOPED(contest_free) Contest contest = {{corpus}, {&contest.filing}};
    PhraseEncoder *encoder = NULL;
    if (!corpus->input->k || !corpus->features->vocabulary.count)
        return STATUS_OK;
    if (corpus->features->encoded && corpus->input->vectorizer)
        TRY(phrase_encoder_load(&contest.filing.arena, corpus->input->vectorizer, &encoder));
    contest.encoder = encoder;
    TRY(filing_begin(&contest.filing, encoder != NULL));
    TRY(encode_candidates(run, &contest, true));
    TRY(play_round(run, &contest, 1, NULL));
    TRY(play_round(run, &contest, 2, keep_phrases));
    TRY(encode_candidates(run, &contest, false));
    TRY(play_round(run, &contest, 2, NULL));
    TRY(play_round(run, &contest, LABEL_PARTS, keep_labels));
    TRY(encode_candidates(run, &contest, false));
    TRY(play_round(run, &contest, 1, NULL));
    return play_round(run, &contest, 1, give_scores);
}
