/* Prediction for clusters that have no useful centre: a new row joins the nearest row of the fit.
 *
 * The state is a PointIndex and, by its points, exemplars.labels (i32) and exemplars.scores (f32), with
 * exemplars.k and exemplars.radii (f32 [k]). A fit too large to keep whole is kept as a sample of each
 * cluster. */
#include "hierarchy.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"

#include <math.h>

/* Rows beyond this size are sampled, but even a small cluster keeps a few. */
enum { KEPT_BYTES = 32 << 20, KEPT_OF_ANY_CLUSTER = 8 };

/* Rows are in the order of a hash, so evenly spaced members are a fair sample. */
static Status index_sample(const Run *run, Arena *arena, const Matrix *space, const Fit *fit, size_t stride,
                           PointIndex *index) {
    SCOPED(arena_free) Arena scratch = {0};
    Grouping clusters;
    uint32_t *rows;
    TRY(group_by_label(&scratch, fit->assignments.labels, space->rows, fit->k, &clusters));
    TRY(ALLOC(&scratch, rows, space->rows));
    size_t count = 0;
    for (size_t cluster = 0; cluster <= fit->k; cluster++) {
        size_t size = group_size(&clusters, cluster);
        size_t kept = min_size(size, max_size(size / stride, KEPT_OF_ANY_CLUSTER));
        for (size_t i = 0; i < kept; i++)
            rows[count++] = clusters.members[clusters.starts[cluster] + i * size / kept];
    }
    return point_index_build(run, arena, space, rows, count, index);
}

Status exemplars_learn(const Run *run, Arena *arena, const Matrix *space, const PointIndex *index,
                       const float *radii, Fit *fit) {
    size_t entry_size = sizeof(float) + (matrix_is_sparse(space) ? sizeof(uint32_t) : 0);
    size_t stride = matrix_stored(space) * entry_size / KEPT_BYTES + 1;
    PointIndex own;
    if (!index || stride > 1) {
        TRY(index_sample(run, arena, space, fit, stride, &own));
        index = &own;
    }
    int32_t *labels;
    float *scores;
    TRY(ALLOC(arena, labels, index->count));
    TRY(ALLOC(arena, scores, index->count));
    for (size_t point = 0; point < index->count; point++) {
        labels[point] = fit->assignments.labels[index->rows[point]];
        scores[point] = fit->assignments.scores[index->rows[point]];
    }
    TRY(BUNDLE_PUT(&fit->state, "exemplars.labels", labels, index->count));
    TRY(BUNDLE_PUT(&fit->state, "exemplars.scores", scores, index->count));
    TRY(bundle_put_size(&fit->state, "exemplars.k", fit->k));
    TRY(bundle_put_copy(&fit->state, "exemplars.radii", ARRAY_F32, radii, fit->k));
    return point_index_save(index, &fit->state);
}

typedef struct {
    const Matrix *space;
    bool bounded;
    Assignments *assignments;
    PointSearch *searches;
    size_t k;
    const int32_t *labels;
    const float *scores, *radii;
} Lookup;

static Status assign_rows(void *context, Chunk chunk) {
    const Lookup *lookup = context;
    PointSearch *search = &lookup->searches[chunk.worker];
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        float least = INFINITY;
        size_t nearest = 0;
        point_search_start(search, lookup->space, row);
        while (point_search_next(search, least))
            while (search->found) {
                size_t lane = take_lane(&search->found);
                if (search->squared[lane] < least) {
                    least = search->squared[lane];
                    nearest = search->first + lane;
                }
            }
        int32_t label = lookup->labels[nearest];
        bool known = label >= 0 && (size_t)label < lookup->k;
        float radii_away = known && least > 0 ? sqrtf(least) / lookup->radii[label] : 0;
        bool member = known && !(lookup->bounded && radii_away > 1);
        lookup->assignments->labels[row] = member ? label : CLUSTER_NONE;
        lookup->assignments->reasons[row] = member ? REASON_NONE : REASON_NOISE;
        lookup->assignments->scores[row] =
            member ? lookup->scores[nearest] / (1 + radii_away * radii_away) : 0;
    }
    return STATUS_OK;
}

Status exemplars_assign(const Run *run, Arena *arena, const Bundle *state, const Matrix *space, bool bounded,
                        Assignments *assignments) {
    SCOPED(arena_free) Arena scratch = {0};
    Lookup lookup = {space, bounded, assignments};
    PointIndex index;
    TRY(point_index_load(state, &index));
    if (index.columns != space->columns || (index.norms != NULL) != matrix_is_sparse(space))
        return FAIL(STATUS_DAMAGED, "damaged", "The stored rows do not have the model's columns.");
    TRY(bundle_get_size(state, "exemplars.k", &lookup.k));
    TRY(BUNDLE_GET(state, "exemplars.labels", lookup.labels, index.count));
    TRY(BUNDLE_GET(state, "exemplars.scores", lookup.scores, index.count));
    TRY(BUNDLE_GET(state, "exemplars.radii", lookup.radii, lookup.k));
    TRY(point_searches_create(run, &scratch, &index, &lookup.searches));
    TRY(ALLOC(arena, assignments->labels, space->rows));
    TRY(ALLOC(arena, assignments->reasons, space->rows));
    TRY(ALLOC(arena, assignments->scores, space->rows));
    return parallel_for(run, space->rows, 64, assign_rows, &lookup);
}
