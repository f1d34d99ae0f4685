/* Improves the groups by local search on the objective of spherical k-means. A fresh fit says how many there
 * should be, and offers its themes. A step adds one of those, drops a group, or does both if that is clearly
 * better. A refit takes few steps, so that most documents stay where users saw them. */
#include "reshape.h"

/* This part of the limit on clusters is left for what is new. */
enum { SPARE_ONE_IN = 16 };

enum { MOST_STEPS = 12 };

/* A group whose rows would each lose this much of their cosine has no other to join. */
static const float ISLAND_LOSS = 0.7F;

/* K-means will divide even one subject. A part with this likeness to another is no theme. */
static const float SAME_SUBJECT = 0.7F;

/* What a swap must gain, as a share of a theme's usual worth, and what a row's move must gain in cosine. */
static const float LEAST_SWAP = 0.15F, LEAST_MOVE = 0.2F;

/* The share of the rows that a refit's steps may move, and what each fresh row adds to that. */
static const double MOST_MOVED = 0.03, MOVED_A_FRESH_ROW = 0.25;

/* A fresh fit's k is noisy, so it is averaged over about this share of a window, or at most these many
 * refits. The number of groups may then be off by a little, and more where there are many. */
static const double AVERAGED_SHARE = 1.0 / 3, MOST_AVERAGED = 7, SLACK = 0.7, SLACK_A_THEME = 0.04;

typedef struct {
    Arena *arena;
    Partition *partition;
    FreshFit fresh;
    Standing standing;
} Search;

typedef struct {
    int32_t *labels;
    Standing standing;
} Checkpoint;

static Status checkpoint(const Search *search, Checkpoint *saved) {
    saved->standing = search->standing;
    return COPY(search->arena, saved->labels, search->partition->labels, search->partition->rows);
}

static void roll_back(Search *search, const Checkpoint *saved) {
    memcpy(search->partition->labels, saved->labels, search->partition->rows * sizeof *saved->labels);
    search->standing = saved->standing;
}

static Status is_same_subject(const Partition *partition, size_t group, bool *is_same) {
    SCOPED(arena_free) Arena scratch = {0};
    Profiles profiles;
    Kin kin;
    TRY(profiles_create(&scratch, partition, partition->labels, partition->k, &profiles));
    TRY(profiles_find_kin(&profiles, group, &kin));
    *is_same = kin.nearness >= SAME_SUBJECT;
    return STATUS_OK;
}

/* What the row would gain in its theme of the fresh fit. */
static float gain_of(const Search *search, size_t row) {
    int32_t theme = search->fresh.labels[row];
    return search->fresh.offered[theme] && is_movable(search->partition, row)
               ? fmaxf(matrix_row(&search->fresh.cosines, row)[theme] - search->standing.fits[row], 0)
               : 0;
}

/* The fresh theme that would add most; `*added` is false if there is none. */
static Status add_group(Search *search, bool *added) {
    Partition *partition = search->partition;
    const int32_t *themes = search->fresh.labels;
    Checkpoint before;
    float *gains;
    TRY(ALLOC(search->arena, gains, search->fresh.k));
    for (size_t row = 0; row < partition->rows; row++)
        gains[themes[row]] += gain_of(search, row);
    size_t best = vector_greatest_index(gains, search->fresh.k);
    if (!(*added = gains[best] > 0 && partition->k < partition->capacity))
        return STATUS_OK;
    TRY(checkpoint(search, &before));
    for (size_t row = 0; row < partition->rows; row++)
        if (themes[row] == (int32_t)best && gain_of(search, row) > 0)
            partition->labels[row] = (int32_t)partition->k;
    search->fresh.offered[best] = false;
    partition->groups[partition->k++] = (Group){0};
    TRY(converge(search->arena, partition, &search->standing));
    bool is_same = false;
    if (!partition->input->given_k)
        TRY(is_same_subject(partition, partition->k - 1, &is_same));
    if (!(*added = !is_same))
        roll_back(search, &before);
    return STATUS_OK;
}

/* The group that would be missed least; `*dropped` is false if all must stay. */
static Status drop_group(Search *search, bool *dropped) {
    Partition *partition = search->partition;
    Standing *standing = &search->standing;
    int32_t least = CLUSTER_NONE;
    for (size_t group = 0; group < partition->k; group++) {
        uint32_t size = standing->sizes[group];
        bool is_island = size >= LEAST_JUDGED && standing->losses[group] >= ISLAND_LOSS * (float)size;
        if (size && !is_island && !is_kept_whole(&partition->groups[group]) &&
            (least < 0 || standing->losses[group] < standing->losses[least]))
            least = (int32_t)group;
    }
    if (!(*dropped = least >= 0))
        return STATUS_OK;
    for (size_t row = 0; row < partition->rows; row++)
        partition->labels[row] = partition->labels[row] == least ? CLUSTER_NONE : partition->labels[row];
    return converge(search->arena, partition, standing);
}

static Status swap_groups(Search *search, bool *swapped) {
    Checkpoint before;
    TRY(checkpoint(search, &before));
    TRY(add_group(search, swapped));
    if (*swapped)
        TRY(drop_group(search, swapped));
    *swapped &=
        search->standing.objective > before.standing.objective + LEAST_SWAP * search->fresh.usual_worth;
    if (!*swapped)
        roll_back(search, &before);
    return STATUS_OK;
}

static double share_of_rows(const Partition *partition, bool moved) {
    size_t count = 0;
    for (size_t row = 0; row < partition->rows; row++)
        count += moved ? partition->previous[row] >= 0 && partition->previous[row] != partition->labels[row]
                       : partition->roles[row] == ROLE_FRESH;
    return (double)count / (double)partition->rows;
}

static Status take_steps(Search *search, double *usual_k) {
    const Partition *partition = search->partition;
    const TrackingInput *input = partition->input;
    double turnover = share_of_rows(partition, false),
           found = (double)(search->fresh.k - search->fresh.small_count);
    double weight = *usual_k > 0 ? fmin(fmax(turnover / AVERAGED_SHARE, 1 / MOST_AVERAGED), 1) : 1;
    *usual_k = input->given_k ? (double)input->given_k : *usual_k + weight * (found - *usual_k);
    size_t most = input->max_k - input->max_k / SPARE_ONE_IN;
    double wanted = (input->given_k ? found : fmin(*usual_k, (double)most)) *
                    (double)search->fresh.offered_count / fmax(found, 1);
    double slack = input->given_k ? 0 : SLACK + SLACK_A_THEME * wanted;
    double budget = share_of_rows(partition, true) + fmax(MOST_MOVED, MOVED_A_FRESH_ROW * turnover);
    bool stepped = true;
    for (size_t step = 0; stepped && step < MOST_STEPS && share_of_rows(partition, true) < budget; step++) {
        double count = (double)search->standing.count;
        stepped = false;
        if (count < wanted - slack)
            TRY(add_group(search, &stepped));
        else if (count > fmax(wanted + slack, 1) && !input->given_k)
            TRY(drop_group(search, &stepped));
        if (!stepped)
            TRY(swap_groups(search, &stepped));
    }
    return STATUS_OK;
}

/* Undoes the moves between known themes that gain little. The classifier then learns the themes as users see
 * them, and shares out the documents to come in the same way. An anchor speaks for no theme but its own. */
static Status undo_slight_moves(Search *search) {
    Partition *partition = search->partition;
    Matrix cosines;
    TRY(measure_cosines(search->arena, partition, partition->labels, partition->k, &cosines));
    for (size_t row = 0; row < partition->rows; row++) {
        int32_t had = partition->previous[row], *label = &partition->labels[row];
        if (had >= 0 && search->standing.sizes[had] && *label >= 0 && (size_t)*label < partition->input->k &&
            is_movable(partition, row) &&
            matrix_row(&cosines, row)[*label] - matrix_row(&cosines, row)[had] < LEAST_MOVE)
            *label = had;
        if (!is_live(partition, row) && *label != had)
            *label = CLUSTER_NONE;
    }
    return STATUS_OK;
}

/* Groups that have grown together are merged whatever their number. The smaller goes, unless it is pinned. */
static Status merge_alike(Partition *partition) {
    for (bool merged = !partition->input->given_k; merged;) {
        SCOPED(arena_free) Arena scratch = {0};
        Profiles profiles;
        TRY(profiles_create(&scratch, partition, partition->labels, partition->k, &profiles));
        merged = false;
        for (size_t group = 0; group < partition->k && !merged; group++) {
            Kin kin;
            if (partition->groups[group].pinned || profiles.sizes[group] < LEAST_JUDGED)
                continue;
            TRY(profiles_find_kin(&profiles, group, &kin));
            size_t other = kin.group;
            merged = kin.nearness >= GROWN_TOGETHER &&
                     (partition->groups[other].pinned || profiles.sizes[other] >= profiles.sizes[group]);
            for (size_t row = 0; merged && row < partition->rows; row++)
                partition->labels[row] =
                    partition->labels[row] == (int32_t)group ? (int32_t)other : partition->labels[row];
        }
    }
    return STATUS_OK;
}

Status reshape(Partition *partition, double *usual_k) {
    SCOPED(arena_free) Arena scratch = {0};
    Search search = {&scratch, partition};
    TRY(fresh_fit_create(&scratch, partition, &search.fresh));
    TRY(fresh_fit_adopt_small(&search.fresh, partition));
    TRY(hold_groups(partition, &search.fresh));
    TRY(converge(&scratch, partition, &search.standing));
    TRY(take_steps(&search, usual_k));
    TRY(undo_slight_moves(&search));
    TRY(separate_newcomers(partition));
    return merge_alike(partition);
}
