/* Which candidates become themes. One must be large enough, and stand apart from every theme both ways. It is
 * new if its documents crowd at the end of the stream; one that was there all along must be larger.
 * At the limit the search goes on, for the new and for the homeless, or other themes would take them in. */
#include "candidates.h"

#include "kindred/base/sort.h"

enum { ROUNDS = 8, TRIALS_A_ROUND = 8, LEAST_NEW = 8, ENOUGH_NEW = 40, LEAST_OLD = 12 };

/* Of the documents. */
static const float LEAST_NEW_SHARE = 0.003F, LEAST_OLD_SHARE = 0.025F;

/* Gaps, in spreads. */
static const float APART_IF_NEW = 1.25F, APART = 2.2F, FAR_APART = 3, GAP_A_HALVING = 0.7F;

/* To take more of a theme is to be that theme. */
static const float MOST_TAKEN = 0.7F;

typedef struct {
    uint32_t *rows;
    size_t count;
    size_t onset;   /* 0 unless it is new */
    int32_t parent; /* the theme that most of the rows belonged to, or CLUSTER_NONE */
    bool homeless;  /* there is no room, and the last refit gave the rows no theme */
} Proposal;

static bool is_news(const Proposal *proposal) {
    return proposal->onset || proposal->homeless;
}

static bool is_homeless(const Tracker *tracker, const Proposal *proposal) {
    size_t settled = 0, unassigned = 0;
    for (size_t i = 0; i < proposal->count; i++)
        if (tracker->input->roles[proposal->rows[i]] == ROLE_SETTLED) {
            settled++;
            unassigned += tracker->input->labels[proposal->rows[i]] == CLUSTER_NONE;
        }
    return unassigned >= LEAST_NEW && 2 * unassigned > settled;
}

static Status check_donors(const Tracker *tracker, Proposal *proposal, bool *allowed) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *taken, *drawn;
    TRY(ALLOC(&scratch, taken, tracker->tracks.k));
    TRY(ALLOC(&scratch, drawn, tracker->tracks.k));
    for (size_t i = 0; i < proposal->count; i++) {
        uint32_t row = proposal->rows[i];
        if (tracker->members[row] != CLUSTER_NONE)
            taken[tracker->members[row]]++;
        else if (!is_news(proposal) && tracker->choices[row] != CLUSTER_NONE)
            drawn[tracker->choices[row]]++;
    }
    for (size_t theme = 0; theme < tracker->tracks.k; theme++) {
        if ((float)taken[theme] > MOST_TAKEN * (float)tracker->sizes[theme])
            *allowed = false;
        if (2 * (size_t)(taken[theme] + drawn[theme]) <= proposal->count)
            continue;
        proposal->parent = (int32_t)theme;
        if (theme < tracker->input->k && tracker->input->pinned[theme] && !is_news(proposal))
            *allowed = false;
    }
    return STATUS_OK;
}

static Status screen(const Tracker *tracker, Proposal *proposal, bool *allowed) {
    float share = (float)proposal->count / (float)tracker->points.rows;
    *allowed = proposal->count >= LEAST_NEW && (share >= LEAST_NEW_SHARE || proposal->count >= ENOUGH_NEW);
    if (!*allowed)
        return STATUS_OK;
    TRY(novelty_find_onset(tracker->input->features, proposal->rows, proposal->count, &proposal->onset));
    bool full = tracker_cluster_count(tracker) >= tracker->input->max_k;
    proposal->homeless = full && is_homeless(tracker, proposal);
    if (!is_news(proposal))
        *allowed =
            !full && !tracker->input->fixed_k && proposal->count >= LEAST_OLD && share >= LEAST_OLD_SHARE;
    return check_donors(tracker, proposal, allowed);
}

/* Any large theme has small offshoots with words of their own, so those must stand further off. */
static float gap_needed(const Proposal *proposal, size_t other_size) {
    float halvings = log2f((float)other_size / (float)proposal->count);
    float least = is_news(proposal) ? APART_IF_NEW : APART;
    return fminf(fmaxf(least + GAP_A_HALVING * halvings, least), FAR_APART);
}

static Status check_apart(const Tracker *tracker, const Proposal *proposal, bool *apart) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t theme = tracker->tracks.k - 1, *contemporaries;
    TRY(ALLOC(&scratch, contemporaries, tracker->tracks.k));
    for (size_t row = 0; row < tracker->points.rows; row++) {
        int32_t other = tracker->members[row] == CLUSTER_NONE ? tracker->choices[row] : tracker->members[row];
        if (other != CLUSTER_NONE && tracker->input->features->row_documents[row] >= proposal->onset)
            contemporaries[other]++;
    }
    *apart = true;

    for (size_t other = 0; other < theme; other++) {
        if (tracker->sizes[other] < 2)
            continue;
        float gap = fminf(tracker_gap(tracker, theme, other), tracker_gap(tracker, other, theme));
        *apart &= gap > gap_needed(proposal, contemporaries[other] + 1);
    }
    return STATUS_OK;
}

/* Tries it as a theme, against what would be left of the others. */
static Status try_proposal(Tracker *tracker, const Proposal *proposal, bool *adopted) {
    size_t theme = tracker->tracks.k++;
    for (size_t i = 0; i < proposal->count; i++)
        tracker->members[proposal->rows[i]] = (int32_t)theme;
    TRY(tracker_learn(tracker));
    TRY(check_apart(tracker, proposal, adopted));
    for (size_t i = 0; i < proposal->count; i++) {
        uint32_t row = proposal->rows[i];
        if (*adopted)
            tracker->settled[row] = (int32_t)theme;
        tracker->members[row] = tracker->settled[row];
    }
    if (*adopted) {
        tracker->fates[theme] =
            (Fate){FATE_LIVE, proposal->parent,
                   is_news(proposal) || (proposal->parent != CLUSTER_NONE && !tracker->input->young)};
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

static bool has_capacity(const Tracker *tracker) {
    return tracker->tracks.k < tracker->capacity;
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
    for (size_t i = 0; i < CANDIDATE_COUNT && trials < TRIALS_A_ROUND && has_capacity(tracker); i++) {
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
    for (size_t round = 0; round < ROUNDS && found && has_capacity(tracker); round++) {
        found = false;
        TRY(run_round(tracker, &random, &found));
    }
    return STATUS_OK;
}
