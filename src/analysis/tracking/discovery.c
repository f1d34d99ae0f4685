/* Which candidates become themes. One must be large enough, and stand apart from every theme both ways. It is
 * new if its documents crowd at the end of the stream; one that was there all along must be larger. */
#include "candidates.h"

#include "kindred/base/sort.h"

#include <stdio.h>
#include <stdlib.h>
#define ENV(n, d) (getenv(n) ? (float)atof(getenv(n)) : (float)(d))

enum { ROUNDS = 8, TRIALS_A_ROUND = 8, LEAST_NEW = 8, LEAST_OLD = 12 };

/* Of the documents. */
#define LEAST_NEW_SHARE ENV("NS", 0.003)
#define LEAST_OLD_SHARE ENV("OS", 0.025)

/* A log likelihood ratio. */
#define LEAST_NOVELTY ENV("NOV", 14)

/* In spreads. */
#define APART ENV("APART", 2.2)
static const float FAR_APART = 3.4F;

/* To take more of a theme is to be that theme. */
static const float MOST_TAKEN = 0.7F;

typedef struct {
    uint32_t *rows;
    size_t count;
    bool novel;
    int32_t parent; /* the theme that most of the rows were settled in, or CLUSTER_NONE */
} Proposal;

static double log_likelihood(double hits, double trials) {
    return hits > 0 && hits < trials ? hits * log(hits / trials) + (trials - hits) * log1p(-hits / trials)
                                     : 0;
}

/* The best case, over every point in the stream, that the proposal's share rose there. */
static Status measure_novelty(const Features *features, Proposal *proposal) {
    SCOPED(arena_free) Arena scratch = {0};
    bool *belongs;
    TRY(ALLOC(&scratch, belongs, features->documents));
    for (size_t i = 0; i < proposal->count; i++)
        belongs[features->row_documents[proposal->rows[i]]] = true;
    double all = (double)features->documents, hits = (double)proposal->count, early_hits = 0, best = 0;
    for (size_t document = 0; document < features->documents; document++) {
        if (!belongs[document])
            continue;
        double early = (double)document, late_hits = hits - early_hits;
        if (late_hits * early > 4 * early_hits * (all - early))
            best = fmax(best, log_likelihood(early_hits, early) + log_likelihood(late_hits, all - early) -
                                  log_likelihood(hits, all));
        early_hits++;
    }
    proposal->novel = best >= LEAST_NOVELTY;
    return STATUS_OK;
}

static Status check_donors(const Tracker *tracker, Proposal *proposal, bool *allowed) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *taken;
    TRY(ALLOC(&scratch, taken, tracker->tracks.k));
    for (size_t i = 0; i < proposal->count; i++)
        if (tracker->members[proposal->rows[i]] != CLUSTER_NONE)
            taken[tracker->members[proposal->rows[i]]]++;
    for (size_t theme = 0; theme < tracker->tracks.k; theme++) {
        if ((float)taken[theme] > MOST_TAKEN * (float)tracker->sizes[theme])
            *allowed = false;
        if (2 * (size_t)taken[theme] <= proposal->count)
            continue;
        proposal->parent = (int32_t)theme;
        if (theme < tracker->input->k && tracker->input->pinned[theme] && !proposal->novel)
            *allowed = false;
    }
    return STATUS_OK;
}

static Status screen(const Tracker *tracker, Proposal *proposal, bool *allowed) {
    float share = (float)proposal->count / (float)tracker->points.rows;
    *allowed = proposal->count >= LEAST_NEW && share >= LEAST_NEW_SHARE;
    if (!*allowed)
        return STATUS_OK;
    TRY(measure_novelty(tracker->input->features, proposal));
    if (!proposal->novel)
        *allowed = !tracker->input->fixed_k && proposal->count >= LEAST_OLD && share >= LEAST_OLD_SHARE;
    return check_donors(tracker, proposal, allowed);
}

static float least_gap(const Tracker *tracker, size_t theme) {
    float least = INFINITY;
    for (size_t other = 0; other < tracker->tracks.k; other++)
        if (other != theme && tracker->sizes[other] > 1)
            least =
                fminf(least, fminf(tracker_gap(tracker, theme, other), tracker_gap(tracker, other, theme)));
    return least;
}

/* Tries it as a theme, against what would be left of the others. */
static Status try_proposal(Tracker *tracker, const Proposal *proposal, bool *adopted) {
    size_t theme = tracker->tracks.k++;
    for (size_t i = 0; i < proposal->count; i++)
        tracker->members[proposal->rows[i]] = (int32_t)theme;
    TRY(tracker_learn(tracker));
    float gap = least_gap(tracker, theme);
    *adopted = gap > APART;
    if (getenv("TRACE"))
        fprintf(stderr, "try n=%zu/%zu novel=%d parent=%d gap=%.2f typ=%.2f\n", proposal->count,
                tracker->points.rows, proposal->novel, proposal->parent, gap, tracker->tracks.typical[theme]);
    for (size_t i = 0; i < proposal->count; i++) {
        uint32_t row = proposal->rows[i];
        if (*adopted)
            tracker->settled[row] = (int32_t)theme;
        tracker->members[row] = tracker->settled[row];
    }
    if (*adopted) {
        bool torn_off = proposal->parent != CLUSTER_NONE && gap > FAR_APART;
        tracker->fates[theme] = (Fate){FATE_LIVE, proposal->parent, proposal->novel || torn_off};
        return STATUS_OK;
    }
    tracker->tracks.k--;
    return tracker_learn(tracker);
}

/* Leaves the proposal empty if most of its rows have been in one already. */
static void propose(const Candidates *candidates, size_t candidate, size_t rows, const bool *tried,
                    Proposal *proposal) {
    size_t repeats = 0;
    *proposal = (Proposal){proposal->rows, .parent = CLUSTER_NONE};
    for (uint32_t row = 0; row < rows; row++)
        if (candidates->memberships[row] >> candidate & 1) {
            proposal->rows[proposal->count++] = row;
            repeats += tried[row];
        }
    if (2 * repeats > proposal->count)
        proposal->count = 0;
}

static bool has_room(const Tracker *tracker) {
    return tracker->tracks.k < tracker->capacity && tracker_live_count(tracker) < tracker->input->max_k;
}

static Status run_round(Tracker *tracker, Random *random, bool *found) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = tracker->points.rows, trials = 0;
    Candidates candidates;
    Proposal proposal;
    uint32_t order[CANDIDATE_COUNT];
    bool *tried;
    TRY(ALLOC(&scratch, tried, rows));
    TRY(ALLOC(&scratch, proposal.rows, rows));
    TRY(tracker_choose(tracker));
    TRY(candidates_grow(tracker, &scratch, random, &candidates));
    TRY(sort_descending(candidates.gains, CANDIDATE_COUNT, order));
    for (size_t i = 0; i < CANDIDATE_COUNT && trials < TRIALS_A_ROUND && has_room(tracker); i++) {
        bool allowed, adopted;
        propose(&candidates, order[i], rows, tried, &proposal);
        TRY(screen(tracker, &proposal, &allowed));
        if (!allowed)
            continue;
        TRY(try_proposal(tracker, &proposal, &adopted));
        for (size_t member = 0; member < proposal.count; member++)
            tried[proposal.rows[member]] = true;
        trials += !adopted;
        *found |= adopted;
    }
    return STATUS_OK;
}

Status tracker_discover(Tracker *tracker) {
    Random random = random_stream(tracker->run->seed, 0);
    bool found = true;
    for (size_t round = 0; round < ROUNDS && found && has_room(tracker); round++) {
        found = false;
        TRY(run_round(tracker, &random, &found));
    }
    return STATUS_OK;
}
