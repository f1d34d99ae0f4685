/* Finds subjects that are new, which may be far too small for a fresh fit to see. A candidate starts from a
 * row whose neighbours are all recent or all unassigned, and takes the rows that fit it clearly better than
 * they fit any theme. It is a theme if it is a burst or a pile of unassigned rows, and unlike the others. */
#include "tracking_steps.h"

enum {
    GROWTH_STEPS = 4,  /* times that a candidate gathers its rows anew */
    LEAST_ROWS = 8,    /* of a new theme */
    MOST_FAILURES = 6, /* the search ends after this many candidates have failed, */
    MOST_FOUND = 16,   /* or this many have become themes */
};

/* A row's cosine with a candidate must be this many times that with any theme. */
static const float ADVANTAGE = 1.25F;

/* Only a row with less than this share of its theme's typical cosine starts a candidate. */
static const float POOR_FIT = 0.7F;

/* The least likeness of a theme's new rows to its old ones. */
static const float SAME_SUBJECT = 0.4F;

typedef struct {
    Partition *partition;
    int32_t *nearest;   /* [rows]: the nearest group */
    float *fits;        /* and the cosine with it */
    float *promise;     /* [rows]: the evidence of its neighbours; 0 once it has been in a candidate */
    int32_t *candidate; /* [rows]: 0 for a member, else CLUSTER_NONE */
    uint32_t *ranks;    /* [rows], scratch */
    bool *is_misfit;    /* [rows] */
    double misfit_share;
} Finder;

static bool is_free(const Partition *partition, size_t row) {
    return is_live(partition, row) && !is_fixed(partition, row) &&
           partition->labels[row] < (int32_t)partition->input->k;
}

/* Of the row and its neighbours, marks those that speak for a new subject unless `marks` is NULL. */
static double weigh_neighbours(const Finder *finder, size_t row, int32_t *marks) {
    const Partition *partition = finder->partition;
    Entries near = sparse_entries(&partition->space.embedding.walk, row);
    size_t count = 0, misfits = 0;
    for (size_t i = 0; i < near.count; i++)
        if (is_live(partition, near.indices[i])) {
            finder->ranks[count++] = partition->ranks[near.indices[i]];
            misfits += finder->is_misfit[near.indices[i]];
        }
    Burst burst = burst_find(finder->ranks, count, partition->live, true);
    double of_pile = 2 * misfits > count ? -(double)misfits * log(finder->misfit_share) : 0;
    for (size_t i = 0; marks && i < near.count; i++) {
        uint32_t other = near.indices[i];
        if (is_free(partition, other) &&
            (of_pile > burst.evidence ? finder->is_misfit[other] : partition->ranks[other] >= burst.first))
            marks[other] = 0;
    }
    return fmax(burst.evidence, of_pile);
}

static Status gather(Finder *finder, size_t *size) {
    SCOPED(arena_free) Arena scratch = {0};
    const Partition *partition = finder->partition;
    Profiles profile;
    int32_t *nearest;
    float *cosines;
    TRY(ALLOC(&scratch, nearest, partition->rows));
    TRY(ALLOC(&scratch, cosines, partition->rows));
    TRY(profiles_create(&scratch, partition, finder->candidate, 1, &profile));
    TRY(profiles_find_nearest(partition->run, &profile, nearest, cosines));
    *size = 0;
    for (size_t row = 0; row < partition->rows; row++) {
        bool joins = is_free(partition, row) && cosines[row] > ADVANTAGE * finder->fits[row] &&
                     profiles_admit(&profile, 0, cosines[row]);
        finder->candidate[row] = joins ? 0 : CLUSTER_NONE;
        *size += joins;
    }
    return STATUS_OK;
}

static Status find_fits(Finder *finder) {
    SCOPED(arena_free) Arena scratch = {0};
    const Partition *partition = finder->partition;
    Profiles profiles;
    TRY(profiles_create(&scratch, partition, partition->labels, partition->k, &profiles));
    TRY(profiles_find_nearest(partition->run, &profiles, finder->nearest, finder->fits));
    for (size_t row = 0; row < partition->rows; row++)
        if (finder->nearest[row] >= 0 &&
            finder->fits[row] > POOR_FIT * profiles_typical(&profiles, (size_t)finder->nearest[row]))
            finder->promise[row] = 0;
    return STATUS_OK;
}

/* Against what would be left of the themes. */
static Status adopt_if_apart(Finder *finder, Burst burst, bool is_news, bool *adopted) {
    SCOPED(arena_free) Arena scratch = {0};
    Partition *partition = finder->partition;
    Profiles profiles;
    int32_t *labels, *placed;
    Kin kin;
    TRY(ALLOC(&scratch, labels, partition->rows));
    TRY(ALLOC(&scratch, placed, partition->rows));
    for (size_t row = 0; row < partition->rows; row++) {
        labels[row] = finder->candidate[row] == 0 ? (int32_t)partition->k : partition->labels[row];
        placed[row] = labels[row] < 0 ? finder->nearest[row] : labels[row];
    }
    TRY(profiles_create(&scratch, partition, labels, partition->k + 1, &profiles));
    TRY(burst_find_kin(partition, &profiles, placed, partition->k, burst, &kin));
    if (!(*adopted = kin.nearness < 1))
        return STATUS_OK;
    memcpy(partition->labels, labels, partition->rows * sizeof *labels);
    partition->groups[partition->k++] = (Group){.is_new = true, .is_news = is_news};
    return find_fits(finder);
}

static Status try_seed(Finder *finder, size_t seed, bool *adopted) {
    const Partition *partition = finder->partition;
    size_t size = LEAST_ROWS, misfits = 0;
    for (size_t row = 0; row < partition->rows; row++)
        finder->candidate[row] = CLUSTER_NONE;
    weigh_neighbours(finder, seed, finder->candidate);
    for (size_t step = 0; step < GROWTH_STEPS && size > 1; step++)
        TRY(gather(finder, &size));
    finder->promise[seed] = 0;
    for (size_t row = 0; row < partition->rows; row++)
        if (finder->candidate[row] == 0) {
            finder->promise[row] = 0;
            misfits += finder->is_misfit[row];
        }
    Burst burst;
    bool is_news;
    TRY(burst_test(partition, finder->candidate, 0, true, &burst, &is_news));
    *adopted = false;
    return size >= LEAST_ROWS && (is_news || 2 * misfits > size)
               ? adopt_if_apart(finder, is_news ? burst : (Burst){0}, is_news, adopted)
               : STATUS_OK;
}

/* A fresh row has not yet had its chance of a theme from the fresh fit. At the limit it will get none. */
static Status find_misfits(Finder *finder) {
    SCOPED(arena_free) Arena scratch = {0};
    const Partition *partition = finder->partition;
    bool is_full = partition->input->k >= partition->input->max_k;
    size_t misfits = 0;
    Profiles profiles;
    if (is_full) {
        TRY(profiles_create(&scratch, partition, partition->labels, partition->k, &profiles));
        TRY(profiles_find_nearest(partition->run, &profiles, finder->nearest, finder->fits));
    }
    for (size_t row = 0; row < partition->rows; row++) {
        int32_t near = finder->nearest[row];
        bool has_no_chance = is_full && partition->roles[row] == ROLE_FRESH &&
                             (near < 0 || !profiles_admit(&profiles, (size_t)near, finder->fits[row]));
        misfits += finder->is_misfit[row] =
            partition->previous[row] < 0 && (partition->roles[row] == ROLE_SETTLED || has_no_chance);
    }
    finder->misfit_share = (double)(misfits + 1) / (double)(partition->live + 1);
    return STATUS_OK;
}

static Status finder_create(Arena *arena, Partition *partition, Finder *finder) {
    size_t rows = partition->rows;
    *finder = (Finder){partition};
    TRY(ALLOC(arena, finder->fits, rows));
    TRY(ALLOC(arena, finder->promise, rows));
    TRY(ALLOC(arena, finder->candidate, rows));
    TRY(ALLOC(arena, finder->ranks, rows));
    TRY(ALLOC(arena, finder->nearest, rows));
    TRY(ALLOC(arena, finder->is_misfit, rows));
    TRY(find_misfits(finder));
    for (size_t row = 0; row < rows; row++)
        if (is_live(partition, row) && partition->previous[row] < 0)
            finder->promise[row] = (float)weigh_neighbours(finder, row, NULL);
    return find_fits(finder);
}

Status find_new_themes(Partition *partition) {
    SCOPED(arena_free) Arena scratch = {0};
    Finder finder;
    TRY(finder_create(&scratch, partition, &finder));
    for (size_t failures = 0, found = 0; failures < MOST_FAILURES && found < MOST_FOUND;) {
        size_t seed = vector_greatest_index(finder.promise, partition->rows);
        bool adopted;
        if (finder.promise[seed] <= 0)
            break;
        TRY(try_seed(&finder, seed, &adopted));
        found += adopted;
        failures += !adopted;
    }
    return STATUS_OK;
}

static Status separate_if_unlike(Partition *partition, int32_t group) {
    SCOPED(arena_free) Arena scratch = {0};
    Profiles parts;
    int32_t *is_fresh;
    float *likenesses;
    size_t fresh = 0, others = 0;
    TRY(ALLOC(&scratch, is_fresh, partition->rows));
    for (size_t row = 0; row < partition->rows; row++) {
        is_fresh[row] = partition->labels[row] != group ? CLUSTER_NONE : partition->previous[row] != group;
        fresh += is_fresh[row] == 1 && partition->roles[row] == ROLE_FRESH;
        others += is_fresh[row] == 0 && is_live(partition, row);
    }
    if (fresh < LEAST_ROWS || fresh <= others)
        return STATUS_OK;
    TRY(profiles_create(&scratch, partition, is_fresh, 2, &parts));
    TRY(profiles_compare(&scratch, &parts, 1, &likenesses));
    if (!parts.sizes[0] || likenesses[0] >= SAME_SUBJECT)
        return STATUS_OK;
    for (size_t row = 0; row < partition->rows; row++)
        partition->labels[row] = is_fresh[row] == 1 ? (int32_t)partition->k : partition->labels[row];
    partition->groups[partition->k++] = (Group){.is_new = true};
    return STATUS_OK;
}

Status separate_newcomers(Partition *partition) {
    for (size_t group = 0; group < partition->input->k && partition->k < partition->capacity; group++)
        TRY(separate_if_unlike(partition, (int32_t)group));
    return STATUS_OK;
}
