/* Improves the groups by local search on the objective of spherical k-means. A fresh fit says how many there
 * should be, and offers its themes. A step adds one of those, drops a group, or does both if that is clearly
 * better. A refit takes few steps, so that most documents stay where users saw them. */
#include "tracking_steps.h"

#include "kindred/cluster/clustering.h"
#include "kindred/linalg/row_product.h"

enum { PASSES = 3, MOST_STEPS = 12, LEAST_ISLAND = 12 };



/* A group whose rows would each lose this much of their cosine has no other to join. */
static const float ISLAND_LOSS = 0.7F;

/* The cosine that a row must gain to leave its theme. */
static const float LEAST_MOVE = 0.2F;

typedef struct { Partition *partition; int32_t *fresh; /* [rows]: the fresh fit's labels */
    size_t fresh_k;
    Matrix offers;      /* [rows][fresh_k or more]: cosines with its themes */
    bool *offered;      /* [fresh_k]: it may still be added */
    size_t spoken_for;  /* its themes that are mostly pinned, or outside the window */
    float usual_worth;  /* what it would lose without one of its themes, on average */
} Reshaping;

/* The groups that k-means works on, as it has left them. */
typedef struct {
    double objective;
    size_t count;    /* of those that are not pinned */
    uint32_t *sizes; /* [capacity] */
    float *losses;   /* [capacity]: to the objective, if its rows went to their second choices */
    float *fits;     /* [rows]: the cosine with its group */
} Standing;

/* An event is one story to those who follow it, so it is neither divided nor merged away. */
static bool is_kept_whole(const Group *group) {
    return group->pinned || group->lasting;
}

static bool is_movable(const Partition *partition, size_t row) {
    int32_t label = partition->labels[row];
    return !is_fixed(partition, row) && (label < 0 || !partition->groups[label].held);
}

static Status measure_cosines(const Run *run, Arena *arena, const IncrementalKmeans *kmeans, Matrix *cosines) {
    Matrix centers;
    TRY(matrix_copy(arena, &kmeans->sums, &centers));
    for (size_t row = 0; row < centers.rows; row++)
        for (size_t cluster = 0; cluster < kmeans->k; cluster++)
            matrix_row(&centers, row)[cluster] /= fmaxf(kmeans->lengths[cluster], 1e-6F);
    TRY(matrix_create(arena, kmeans->points->rows, centers.columns, cosines));
    return rows_times_table(run, kmeans->points, &centers, cosines);
}

static float second_choice_loss(const float *cosines, size_t k, size_t own) {
    float second = -1;
    for (size_t other = 0; other < k; other++)
        second = other != own && cosines[other] > second ? cosines[other] : second;
    return cosines[own] - second;
}

/* The rows and groups that are not held, numbered for k-means. */
typedef struct {
    size_t count, k;
    uint32_t *rows;  /* [count] */
    int32_t *labels; /* [count] */
    int32_t *groups; /* [k] */
    Matrix points;
} FreeRows;

static Status list_free_rows(Arena *arena, const Partition *partition, FreeRows *free_rows) {
    int32_t *numbers;
    *free_rows = (FreeRows){0};
    TRY(ALLOC(arena, free_rows->rows, partition->rows));
    TRY(ALLOC(arena, free_rows->labels, partition->rows));
    TRY(ALLOC(arena, free_rows->groups, partition->k));
    TRY(ALLOC(arena, numbers, partition->k));
    for (uint32_t row = 0; row < partition->rows; row++) {
        int32_t group = partition->labels[row];
        if (group >= 0 && partition->groups[group].held)
            continue;
        if (group >= 0 && !numbers[group]) {
            free_rows->groups[free_rows->k] = group;
            numbers[group] = (int32_t)++free_rows->k;
        }
        free_rows->labels[free_rows->count] = group >= 0 ? numbers[group] - 1 : CLUSTER_NONE;
        free_rows->rows[free_rows->count++] = row;
    }
    return matrix_select(arena, &partition->space.embedding.points, free_rows->rows, free_rows->count, &free_rows->points);
}

/* Runs k-means, which places the rows that have no group. */
static Status converge(Arena *arena, Partition *partition, Standing *standing) {
    SCOPED(arena_free) Arena scratch = {0};
    FreeRows moving;
    IncrementalKmeans kmeans;
    Matrix cosines;
    int32_t *before;
    *standing = (Standing){0};
    TRY(ALLOC(arena, standing->sizes, partition->capacity));
    TRY(ALLOC(arena, standing->losses, partition->capacity));
    TRY(ALLOC(arena, standing->fits, partition->rows));
    TRY(list_free_rows(&scratch, partition, &moving));
    if (!moving.k)
        return STATUS_OK;
    TRY(COPY(&scratch, before, moving.labels, moving.count));
    TRY(incremental_create(&scratch, &moving.points, moving.k, moving.labels, &kmeans));
    TRY(incremental_converge(partition->run, &kmeans, (size_t)TUNE("PASSES", PASSES)));
    for (size_t i = 0; i < moving.count; i++)
        moving.labels[i] = is_fixed(partition, moving.rows[i]) ? before[i] : moving.labels[i];
    TRY(incremental_create(&scratch, &moving.points, moving.k, moving.labels, &kmeans));
    TRY(measure_cosines(partition->run, &scratch, &kmeans, &cosines));
    standing->objective = incremental_objective(&kmeans) * (double)moving.count;
    for (size_t i = 0; i < moving.count; i++) {
        size_t label = (size_t)moving.labels[i];
        int32_t group = partition->labels[moving.rows[i]] = moving.groups[label];
        standing->count += !standing->sizes[group]++ && !is_kept_whole(&partition->groups[group]);
        standing->losses[group] += second_choice_loss(matrix_row(&cosines, i), moving.k, label);
        standing->fits[moving.rows[i]] = matrix_row(&cosines, i)[label];
    }
    return STATUS_OK;
}

static Status fit_afresh(Arena *arena, Reshaping *reshaping) {
    const Partition *partition = reshaping->partition;
    const Embedding *embedding = &partition->space.embedding;
    Run run = run_stage(partition->run, NULL, 0.45, 0.85);
    Fit fit = fit_blank(arena);
    IncrementalKmeans kmeans;
    fit.k = partition->space.most_k;
    TRY(ALLOC(arena, reshaping->fresh, partition->rows));
    TRY(themes_partition(&run, arena, embedding, !partition->input->given_k, &fit, reshaping->fresh));
    reshaping->fresh_k = fit.k;
    TRY(ALLOC(arena, reshaping->offered, fit.k));
    TRY(incremental_create(arena, &embedding->points, fit.k, reshaping->fresh, &kmeans));
    TRY(measure_cosines(partition->run, arena, &kmeans, &reshaping->offers));
    for (size_t row = 0; row < partition->rows; row++)
        if (reshaping->fresh[row] >= 0)
            reshaping->usual_worth += second_choice_loss(matrix_row(&reshaping->offers, row), fit.k,
                                                         (size_t)reshaping->fresh[row]) / (float)fit.k;
    return STATUS_OK;
}

/* Sets shown[k] for each group that is most of some theme of the fresh fit. */
static Status compare_with_fresh(Reshaping *reshaping, const int32_t *labels, bool *shown) {
    SCOPED(arena_free) Arena scratch = {0};
    const Partition *partition = reshaping->partition;
    uint32_t *overlaps, *sizes, *live;
    TRY(ALLOC(&scratch, sizes, reshaping->fresh_k));
    TRY(ALLOC(&scratch, live, reshaping->fresh_k));
    TRY(count_overlaps(&scratch, partition, true, reshaping->fresh, reshaping->fresh_k, labels, partition->k, &overlaps));
    for (size_t row = 0; row < partition->rows; row++)
        if (reshaping->fresh[row] >= 0) {
            sizes[reshaping->fresh[row]]++;
            live[reshaping->fresh[row]] += is_live(partition, row);
        }
    for (size_t theme = 0; theme < reshaping->fresh_k; theme++) {
        const uint32_t *shared = overlaps + theme * partition->k;
        int32_t group = commonest(shared, partition->k, 1);
        bool is_group = group >= 0 && 2 * shared[group] > live[theme];
        bool is_present = live[theme] >= TRACKING_LEAST_LIVE && 10 * live[theme] >= sizes[theme];
        if (is_group && is_present)
            shown[group] = true;
        reshaping->offered[theme] = is_present && !(is_group && is_kept_whole(&partition->groups[group]));
        reshaping->spoken_for += !reshaping->offered[theme];
    }
    return STATUS_OK;
}

static Status find_lasting(const Partition *partition, const Profiles *profiles, const int32_t *labels, size_t group, bool *lasting) {
    Burst burst;
 Kin kin = {0};
    size_t live = 0;
    for (size_t row = 0; row < partition->rows; row++)
        live += labels[row] == (int32_t)group && is_live(partition, row);
    TRY(burst_test(partition, labels, (int32_t)group, false, &burst, lasting));
    /* Once it is over, there is nothing to gain by redrawing it. */
 if (*lasting && 10 * (size_t)burst.end > 9 * partition->live)
 TRY(burst_find_kin(partition, profiles, labels, group, burst, &kin));
    /* One that is running out is left to fade. */
    *lasting = (*lasting && kin.nearness < BRANCH_NEARNESS) || (live < TRACKING_LEAST_LIVE && live < profiles->sizes[group]);
    return STATUS_OK;
}

/* A held group takes the rows that fit it, and lets go of those that do not. */
static Status hold_small_groups(Reshaping *reshaping) {
    SCOPED(arena_free) Arena scratch = {0};
    Partition *partition = reshaping->partition;
    Profiles profiles;
    int32_t *nearest, *labels;
    float *fits;
    bool *shown;
    TRY(ALLOC(&scratch, nearest, partition->rows));
    TRY(ALLOC(&scratch, fits, partition->rows));
    TRY(ALLOC(&scratch, shown, partition->k));
    TRY(COPY(&scratch, labels, partition->labels, partition->rows));
    TRY(profiles_create(&scratch, partition, partition->labels, partition->k, &profiles));
    TRY(profiles_find_nearest(partition->run, &profiles, nearest, fits));
    for (size_t row = 0; row < partition->rows; row++) {
        if (nearest[row] >= 0 && !profiles_admit(&profiles, (size_t)nearest[row], fits[row]))
            nearest[row] = CLUSTER_NONE;
        labels[row] = labels[row] < 0 ? nearest[row] : labels[row];
    }
    for (size_t group = 0; group < partition->k; group++) {
        TRY(find_lasting(partition, &profiles, labels, group, &partition->groups[group].lasting));
        partition->groups[group].lasting |= partition->groups[group].is_news;
    }
    TRY(compare_with_fresh(reshaping, labels, shown));
    for (size_t group = 0; group < partition->k; group++)
        partition->groups[group].held = !shown[group] && is_kept_whole(&partition->groups[group]);
    for (size_t row = 0; row < partition->rows; row++) {
        int32_t *label = &partition->labels[row];
        if (is_fixed(partition, row) || !is_live(partition, row))
            continue;
        if (nearest[row] >= 0 && partition->groups[nearest[row]].held && (*label < 0 || partition->groups[*label].held))
            *label = nearest[row];
        else if (*label >= 0 && partition->groups[*label].held)
            *label = CLUSTER_NONE;
    }
    return STATUS_OK;
}

/* The greatest likeness of this group to another. */
static Status find_likeness(const Partition *partition, const Profiles *profiles, size_t group, float *likeness, size_t *other) {
    SCOPED(arena_free) Arena scratch = {0};
    float *likenesses;
    TRY(profiles_compare(&scratch, profiles, group, &likenesses));
    *other = vector_greatest_index(likenesses, partition->k);
    *likeness = likenesses[*other];
    return STATUS_OK;
}

/* k-means will divide even one subject, and a fresh fit sometimes asks it to. */
static Status is_another_sample(Partition *partition, size_t group, bool *is_sample) {
    SCOPED(arena_free) Arena scratch = {0};
    Profiles profiles;
    float likeness;
    TRY(profiles_create(&scratch, partition, partition->labels, partition->k, &profiles));
    TRY(find_likeness(partition, &profiles, group, &likeness, &(size_t){0}));
    TRACE("  add likeness %.2f size %u\n", likeness, profiles.sizes[group]);
    *is_sample = likeness >= TUNE("ADDLIKE", 0.7) && !partition->input->given_k;
    return STATUS_OK;
}

/* Groups that have grown together are merged whatever their number. The smaller goes, unless it is pinned. */
static Status merge_alike(Partition *partition) {
    for (bool merged = !partition->input->given_k; merged;) {
        SCOPED(arena_free) Arena scratch = {0};
        Profiles profiles;
        TRY(profiles_create(&scratch, partition, partition->labels, partition->k, &profiles));
        merged = false;
        for (size_t group = 0, other; group < partition->k && !merged; group++) {
            float likeness;
            if (partition->groups[group].pinned || profiles.sizes[group] < LEAST_ISLAND)
                continue;
            TRY(find_likeness(partition, &profiles, group, &likeness, &other));
            merged = likeness >= TUNE("GROWN", GROWN_TOGETHER) && (partition->groups[other].pinned || profiles.sizes[other] >= profiles.sizes[group]);
            for (size_t row = 0; merged && row < partition->rows; row++)
                partition->labels[row] = partition->labels[row] == (int32_t)group ? (int32_t)other : partition->labels[row];
        }
    }
    return STATUS_OK;
}

/* The fresh theme that would add most; `*added` is false if there is none. */
static Status add_group(Arena *arena, Reshaping *reshaping, Standing *standing, bool *added) {
    Partition *partition = reshaping->partition;
    float *gains;
    TRY(ALLOC(arena, gains, reshaping->fresh_k));
    for (size_t row = 0; row < partition->rows; row++) {
        int32_t theme = reshaping->fresh[row];
        if (theme >= 0 && reshaping->offered[theme] && is_movable(partition, row))
            gains[theme] += fmaxf(matrix_row(&reshaping->offers, row)[theme] - standing->fits[row], 0);
    }
    size_t best = vector_greatest_index(gains, reshaping->fresh_k);
    if (!(*added = gains[best] > 0 && partition->k < partition->capacity))
        return STATUS_OK;
    reshaping->offered[best] = false;
    Standing before = *standing;
    int32_t *labels;
    bool is_sample;
    TRY(COPY(arena, labels, partition->labels, partition->rows));
    for (size_t row = 0; row < partition->rows; row++)
        if (reshaping->fresh[row] == (int32_t)best && is_movable(partition, row) &&
            matrix_row(&reshaping->offers, row)[best] > standing->fits[row])
            partition->labels[row] = (int32_t)partition->k;
    partition->groups[partition->k++] = (Group){0};
    TRY(converge(arena, partition, standing));
    TRY(is_another_sample(partition, partition->k - 1, &is_sample));
    if (is_sample) {
        memcpy(partition->labels, labels, partition->rows * sizeof *labels);
        *standing = before;
        *added = false;
    }
    return STATUS_OK;
}

/* The group that would be missed least; `*dropped` is false if all must stay. */
static Status drop_group(Arena *arena, Partition *partition, Standing *standing, bool *dropped) {
    int32_t least = CLUSTER_NONE;
    for (size_t group = 0; group < partition->k; group++) {
        uint32_t size = standing->sizes[group];
        bool is_island = size >= LEAST_ISLAND && standing->losses[group] >= ISLAND_LOSS * (float)size;
        if (size && !is_island && !is_kept_whole(&partition->groups[group]) &&
            (least < 0 || standing->losses[group] < standing->losses[least]))
            least = (int32_t)group;
    }
    if (!(*dropped = least >= 0))
        return STATUS_OK;
    for (size_t row = 0; row < partition->rows; row++)
        partition->labels[row] = partition->labels[row] == least ? CLUSTER_NONE : partition->labels[row];
    return converge(arena, partition, standing);
}

static Status swap_groups(Arena *arena, Reshaping *reshaping, Standing *standing, bool *swapped) {
    Partition *partition = reshaping->partition;
    Standing before = *standing;
    int32_t *labels;
    TRY(COPY(arena, labels, partition->labels, partition->rows));
    TRY(add_group(arena, reshaping, standing, swapped));
    if (*swapped)
        TRY(drop_group(arena, partition, standing, swapped));
    *swapped &= standing->objective > before.objective + TUNE("SWAP", 0.15) * reshaping->usual_worth;
    TRACE("  swap %d gain %.2f\n", *swapped, (standing->objective - before.objective) / reshaping->usual_worth);
    if (!*swapped) {
        memcpy(partition->labels, labels, partition->rows * sizeof *labels);
        *standing = before;
    }
    return STATUS_OK;
}

/* Undoes the moves between known themes that gain little. The classifier then learns the themes as users see
 * them, and shares out the documents to come in the same way. */
static Status undo_slight_moves(Partition *partition, const Standing *standing) {
    SCOPED(arena_free) Arena scratch = {0};
    IncrementalKmeans kmeans;
    Matrix cosines;
    TRY(incremental_create(&scratch, &partition->space.embedding.points, partition->k, partition->labels, &kmeans));
    TRY(measure_cosines(partition->run, &scratch, &kmeans, &cosines));
    float least = TUNE("MOVE", LEAST_MOVE);
    for (size_t row = 0; row < partition->rows; row++) {
        int32_t had = partition->previous[row], *label = &partition->labels[row];
        if (had >= 0 && standing->sizes[had] && *label >= 0 && (size_t)*label < partition->input->k && is_movable(partition, row) &&
            matrix_row(&cosines, row)[*label] - matrix_row(&cosines, row)[had] < least)
            *label = had;
    }
    return STATUS_OK;
}

static double share_of_rows(const Partition *partition, bool moved) {
    size_t count = 0;
    for (size_t row = 0; row < partition->rows; row++)
        count += moved ? partition->previous[row] >= 0 && partition->previous[row] != partition->labels[row]
                       : partition->roles[row] == ROLE_FRESH;
    return (double)count / (double)partition->rows;
}

Status reshape(Partition *partition, double *usual_k) {
    SCOPED(arena_free) Arena scratch = {0};
    const TrackingInput *input = partition->input;
    Reshaping reshaping = {partition};
    Standing standing;
    TRY(fit_afresh(&scratch, &reshaping));
    TRY(hold_small_groups(&reshaping));
    TRY(converge(&scratch, partition, &standing));

    double turnover = share_of_rows(partition, false), found = (double)reshaping.fresh_k;
    double weight = *usual_k > 0 ? fmin(fmax(TUNE("A3", 3) * turnover, TUNE("ALPHA", 0.15)), 1) : 1;
    *usual_k = input->given_k ? (double)input->given_k : *usual_k + weight * (found - *usual_k);
    double wanted = input->given_k ? found : fmin(*usual_k, (double)(input->max_k - input->max_k / 16));
    wanted *= 1 - (double)reshaping.spoken_for / found;
    double slack = input->given_k ? 0 : TUNE("SLACK", 0.7) + TUNE("SLACK2", 0.04) * wanted;
    double budget = share_of_rows(partition, true) + fmax(TUNE("BUDGET", 0.03), turnover * TUNE("TB", 0.25));
    TRACE("rows %zu fresh %zu wanted %.1f count %zu moved %.3f\n", partition->rows, reshaping.fresh_k, wanted, standing.count, share_of_rows(partition, true));
    bool stepped = true;
    for (size_t step = 0; stepped && step < MOST_STEPS && share_of_rows(partition, true) < budget; step++) {
        stepped = false;
        if ((double)standing.count < wanted - slack)
            TRY(add_group(&scratch, &reshaping, &standing, &stepped));
        else if ((double)standing.count > fmax(wanted + slack, 1) && !input->given_k)
            TRY(drop_group(&scratch, partition, &standing, &stepped));
        if (!stepped)
            TRY(swap_groups(&scratch, &reshaping, &standing, &stepped));
 }
 TRY(undo_slight_moves(partition, &standing));
 for (size_t row = 0; row < partition->rows; row++)
        if (!is_live(partition, row) && partition->labels[row] != partition->previous[row])
            partition->labels[row] = CLUSTER_NONE;
    TRY(separate_newcomers(partition));
 return merge_alike(partition);
}
