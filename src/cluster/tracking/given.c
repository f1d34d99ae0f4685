/* Lets the given themes take their rows from the groups, as in a model, but with a leaning to what users have
 * seen so far. */
#include "../themes/guided.h"
#include "kindred/cluster/clustering.h"
#include "kindred/linalg/row_product.h"
#include "tracking_steps.h"

/* Added to the claim on a theme all of whose rows were in given ones, and taken from that on one with none.
 */
static const float LEANING = 0.25F;

/* The cosine that a row must gain to enter or leave a given theme that has not changed. */
static const float LEAST_CROSSING = 0.1F;

/* The themes that there would be with no list: the groups, and then those of a fresh fit. */
typedef struct {
    size_t k;
    int32_t *labels; /* [rows] */
} Unguided;

static bool is_given(const Partition *partition, int32_t group) {
    return group >= 0 && (size_t)group < partition->input->steering.guides.given;
}

static bool is_revised(const Partition *partition, int32_t group) {
    return is_given(partition, group) && partition->input->steering.revised[group];
}

bool guides_start_afresh(const TrackingInput *input) {
    const Guides *guides = &input->steering.guides;
    return guides->count && (guides->closed || (input->proposed && !input->given_k));
}

static bool needs_fresh_theme(const Partition *partition, size_t row) {
    int32_t label = partition->labels[row];
    return label < 0 ? guides_start_afresh(partition->input) : is_given(partition, label);
}

/* The rows of given themes go by a fresh fit, so that a subject which has grown up among them can be found.
 * Where one of its themes is mostly a group, they join that. */
static Status set_list_aside(Arena *arena, const Partition *partition, Unguided *unguided) {
    size_t given = partition->input->steering.guides.given, k = partition->k, wanting = 0;
    Run run = run_stage(partition->run, NULL, 0.85, 0.95);
    Fit fit = fit_blank(arena);
    int32_t *fresh, *hosts;
    uint32_t *overlaps, *needy;
    unguided->k = k;
    TRY(COPY(arena, unguided->labels, partition->labels, partition->rows));
    for (size_t row = 0; row < partition->rows; row++)
        wanting += needs_fresh_theme(partition, row);
    if (!wanting)
        return STATUS_OK;
    TRY(ALLOC(arena, fresh, partition->rows));
    TRY(partition_unguided(&run, arena, &partition->space, given, !partition->input->given_k, &fit, fresh));
    TRY(count_overlaps(arena, partition, false, fresh, fit.k, partition->labels, k, &overlaps));
    TRY(ALLOC(arena, needy, fit.k));
    TRY(ALLOC(arena, hosts, fit.k));
    for (size_t row = 0; row < partition->rows; row++)
        if (fresh[row] >= 0)
            needy[fresh[row]] += needs_fresh_theme(partition, row);
    for (size_t theme = 0; theme < fit.k; theme++) {
        const uint32_t *found = overlaps + theme * k + given;
        int32_t host = commonest(found, k - given, 1);
        hosts[theme] =
            host >= 0 && found[host] >= needy[theme] ? (int32_t)given + host : (int32_t)(k + theme);
    }
    for (size_t row = 0; row < partition->rows; row++)
        if (needs_fresh_theme(partition, row))
            unguided->labels[row] = fresh[row] < 0 ? CLUSTER_NONE : hosts[fresh[row]];
    unguided->k += fit.k;
    return STATUS_OK;
}

static Status find_leanings(Arena *arena, const Partition *partition, const Unguided *unguided,
                            Matrix *leanings) {
    float *sizes, *balances;
    TRY(matrix_create(arena, unguided->k, partition->input->steering.guides.given, leanings));
    TRY(ALLOC(arena, sizes, unguided->k));
    TRY(ALLOC(arena, balances, unguided->k));
    for (size_t row = 0; row < partition->rows; row++) {
        int32_t theme = unguided->labels[row];
        if (theme < 0)
            continue;
        sizes[theme]++;
        if (partition->roles[row] != ROLE_FRESH)
            balances[theme] += is_given(partition, partition->previous[row]) ? 1 : -1;
    }
    for (size_t theme = 0; theme < unguided->k; theme++)
        for (size_t given = 0; given < leanings->columns; given++)
            matrix_row(leanings, theme)[given] =
                theme < partition->k && partition->groups[theme].pinned ? -INFINITY
                : is_revised(partition, (int32_t)given)                 ? 0
                                                        : LEANING * balances[theme] / fmaxf(sizes[theme], 1);
    return STATUS_OK;
}

/* A fresh theme that nothing has claimed becomes a group, while there is room. */
static Status take_labels(Arena *arena, Partition *partition, const Unguided *unguided,
                          const int32_t *guided) {
    int32_t *groups;
    TRY(ALLOC(arena, groups, unguided->k));
    for (size_t theme = 0; theme < unguided->k; theme++)
        groups[theme] = theme < partition->k ? (int32_t)theme : CLUSTER_NONE;
    for (size_t row = 0; row < partition->rows; row++) {
        if (guided[row] < 0 || is_given(partition, guided[row])) {
            partition->labels[row] = guided[row];
            continue;
        }
        int32_t *group = &groups[unguided->labels[row]];
        if (*group < 0 && partition->k < partition->capacity) {
            *group = (int32_t)partition->k++;
            partition->groups[*group] = (Group){0};
        }
        partition->labels[row] = *group;
    }
    return STATUS_OK;
}

static Status undo_slight_crossings(Arena *arena, Partition *partition) {
    const Matrix *points = &partition->space.embedding.points;
    IncrementalKmeans centers;
    float *dots;
    TRY(incremental_create(arena, points, partition->k, partition->labels, &centers));
    TRY(ALLOC(arena, dots, centers.sums.columns));
    for (size_t row = 0; row < partition->rows; row++) {
        int32_t had = partition->previous[row], has = partition->labels[row];
        if (had < 0 || has < 0 || had == has || !(is_given(partition, had) || is_given(partition, has)) ||
            is_revised(partition, had) || is_revised(partition, has) || centers.lengths[had] <= 0)
            continue;
        row_times_table(matrix_entries(points, row), &centers.sums, dots);
        if (dots[has] / centers.lengths[has] - dots[had] / centers.lengths[had] < LEAST_CROSSING)
            partition->labels[row] = had;
    }
    return STATUS_OK;
}

Status follow_guides(Partition *partition) {
    SCOPED(arena_free) Arena scratch = {0};
    const Guides *guides = &partition->input->steering.guides;
    Unguided unguided;
    Matrix leanings;
    int32_t *guided;
    for (size_t row = 0; guides_start_afresh(partition->input) && row < partition->rows; row++)
        partition->labels[row] = is_fixed(partition, row) ? partition->previous[row] : CLUSTER_NONE;
    TRY(set_list_aside(&scratch, partition, &unguided));
    TRY(find_leanings(&scratch, partition, &unguided, &leanings));
    TRY(ALLOC(&scratch, guided, partition->rows));
    TRY(guided_partition(partition->run, &partition->data, &partition->space, guides, unguided.labels,
                         unguided.k, &leanings, unguided.k, &(size_t){0}, guided));
    TRY(take_labels(&scratch, partition, &unguided, guided));
    return undo_slight_crossings(&scratch, partition);
}
