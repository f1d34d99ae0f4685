/* Which candidates become themes. One must be large enough, and stand apart from every theme both ways. It is
 * new if its documents crowd at the end of the stream; one that was there all along must be larger.
 * At `max_k`, new and unassigned groups are still detected, so that existing themes do not absorb them. */
#include "tracking_steps.h"

#include "kindred/base/sort.h"

enum { ROUNDS = 8, TRIALS_A_ROUND = 8, LEAST_NEW = 8, ENOUGH_NEW = 40, LEAST_OLD = 12 };

/* Of the documents. */
static const float LEAST_NEW_SHARE = 0.003F, LEAST_OLD_SHARE = 0.025F;

/* Gaps, in spreads. */
static const float APART_IF_NEW = 1.25F, APART = 2.2F, FAR_APART = 3, GAP_A_HALVING = 0.7F;

/* A candidate that takes more than this share of a theme is that theme again, and is refused. */
static const float MOST_TAKEN = 0.7F;

typedef struct {
    uint32_t *rows;
    size_t count;
    size_t onset;           /* 0 unless it is new */
    int32_t parent;         /* the theme that most of the rows belonged to, or CLUSTER_NONE */
    bool unassigned_before; /* there is no room, and the last refit gave the rows no theme */
} Proposal;

static bool is_news(const Proposal *proposal) {
    return proposal->onset || proposal->unassigned_before;
}

static bool was_unassigned(const ThemeState *state, const Proposal *proposal) {
    size_t settled = 0, unassigned = 0;
    for (size_t i = 0; i < proposal->count; i++)
        if (state->input->roles[proposal->rows[i]] == ROLE_SETTLED) {
            settled++;
            unassigned += state->input->labels[proposal->rows[i]] == CLUSTER_NONE;
        }
    return unassigned >= LEAST_NEW && 2 * unassigned > settled;
}

static Status check_donors(const ThemeState *state, Proposal *proposal, bool *allowed) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *taken, *drawn;
    TRY(ALLOC(&scratch, taken, state->tracks.k));
    TRY(ALLOC(&scratch, drawn, state->tracks.k));
    for (size_t i = 0; i < proposal->count; i++) {
        uint32_t row = proposal->rows[i];
        if (state->members[row] != CLUSTER_NONE)
            taken[state->members[row]]++;
        else if (!is_news(proposal) && state->choices[row] != CLUSTER_NONE)
            drawn[state->choices[row]]++;
    }
    for (size_t theme = 0; theme < state->tracks.k; theme++) {
        if ((float)taken[theme] > MOST_TAKEN * (float)state->sizes[theme])
            *allowed = false;
        if (2 * (size_t)(taken[theme] + drawn[theme]) <= proposal->count)
            continue;
        proposal->parent = (int32_t)theme;
        if (is_pinned(state, theme) && !is_news(proposal))
            *allowed = false;
    }
    return STATUS_OK;
}

static Status screen(const ThemeState *state, Proposal *proposal, bool *allowed) {
    float share = (float)proposal->count / (float)state->points.rows;
    *allowed = proposal->count >= LEAST_NEW && (share >= LEAST_NEW_SHARE || proposal->count >= ENOUGH_NEW);
    if (!*allowed)
        return STATUS_OK;
    TRY(find_change_point(state->input->features, proposal->rows, proposal->count, &proposal->onset));
    bool full = theme_state_cluster_count(state) >= state->input->max_k;
    proposal->unassigned_before = full && was_unassigned(state, proposal);
    if (!is_news(proposal))
        *allowed =
            !full && !state->input->fixed_k && proposal->count >= LEAST_OLD && share >= LEAST_OLD_SHARE;
    return check_donors(state, proposal, allowed);
}

/* Any large theme has small offshoots with words of their own, so those must stand further off. */
static float gap_needed(const Proposal *proposal, size_t other_size) {
    float halvings = log2f((float)other_size / (float)proposal->count);
    float least = is_news(proposal) ? APART_IF_NEW : APART;
    return fminf(fmaxf(least + GAP_A_HALVING * halvings, least), FAR_APART);
}

static Status check_apart(const ThemeState *state, const Proposal *proposal, bool *apart) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t theme = state->tracks.k - 1, *contemporaries;
    TRY(ALLOC(&scratch, contemporaries, state->tracks.k));
    for (size_t row = 0; row < state->points.rows; row++) {
        int32_t other = state->members[row] == CLUSTER_NONE ? state->choices[row] : state->members[row];
        if (other != CLUSTER_NONE && state->input->features->row_documents[row] >= proposal->onset)
            contemporaries[other]++;
    }
    *apart = true;

    for (size_t other = 0; other < theme; other++) {
        if (state->sizes[other] < 2)
            continue;
        float gap = fminf(theme_state_gap(state, theme, other), theme_state_gap(state, other, theme));
        *apart &= gap > gap_needed(proposal, contemporaries[other] + 1);
    }
    return STATUS_OK;
}

/* Tries it as a theme, against what would be left of the others. */
static Status try_proposal(ThemeState *state, const Proposal *proposal, bool *adopted) {
    size_t theme = state->tracks.k++;
    for (size_t i = 0; i < proposal->count; i++)
        state->members[proposal->rows[i]] = (int32_t)theme;
    TRY(theme_state_update(state));
    TRY(check_apart(state, proposal, adopted));
    for (size_t i = 0; i < proposal->count; i++) {
        uint32_t row = proposal->rows[i];
        if (*adopted)
            state->settled[row] = (int32_t)theme;
        state->members[row] = state->settled[row];
    }
    if (*adopted) {
        state->fates[theme] =
            (Fate){FATE_LIVE, proposal->parent,
                   is_news(proposal) || (proposal->parent != CLUSTER_NONE && !state->input->young)};
        return STATUS_OK;
    }
    state->tracks.k--;
    return theme_state_update(state);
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

static bool has_capacity(const ThemeState *state) {
    return state->tracks.k < state->capacity;
}

static Status run_round(ThemeState *state, Random *random, bool *found) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = state->points.rows, trials = 0;
    Candidates candidates;
    Proposal proposal;
    uint32_t order[CANDIDATE_COUNT];
    bool *tried;
    TRY(ALLOC(&scratch, tried, rows));
    TRY(ALLOC(&scratch, proposal.rows, rows));
    TRY(theme_state_choose(state));
    TRY(candidates_grow(state, &scratch, random, &candidates));
    TRY(sort_descending(candidates.gains, CANDIDATE_COUNT, order));
    for (size_t i = 0; i < CANDIDATE_COUNT && trials < TRIALS_A_ROUND && has_capacity(state); i++) {
        bool allowed, adopted;
        propose(&candidates, order[i], rows, tried, &proposal);
        TRY(screen(state, &proposal, &allowed));
        if (!allowed)
            continue;
        TRY(try_proposal(state, &proposal, &adopted));
        for (size_t member = 0; member < proposal.count; member++)
            tried[proposal.rows[member]] = true;
        trials += !adopted;
        *found |= adopted;
    }
    return STATUS_OK;
}

Status find_new_themes(ThemeState *state) {
    Random random = random_stream(state->run->seed, 0);
    bool found = true;
    for (size_t round = 0; round < ROUNDS && found && has_capacity(state); round++) {
        found = false;
        TRY(run_round(state, &random, &found));
    }
    return STATUS_OK;
}
