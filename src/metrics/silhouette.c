/* The sample is put in order of cluster. A panel of its rows then meets every row in that order, one vector
 * lane to each row of the panel, so a cluster's sums are complete before the next cluster begins and no
 * distance is kept. */
#include "kindred/metrics/silhouette.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/centers.h"

#include <math.h>

enum { PANEL = 128, SAMPLE_STREAM = 0x5111 };

typedef struct {
    const Run *run;
    Matrix points;         /* the sample, by cluster */
    const int32_t *labels; /* of the sample, by row */
    Grouping groups;
    float *values;
} Work;

/* What is known so far of each row of a panel. */
typedef struct {
    int32_t labels[PANEL];
    double sums[PANEL];  /* of the distances to the cluster being passed */
    double own[PANEL];   /* the same for its own cluster */
    double other[PANEL]; /* the least mean distance to another */
} Panel;

KERNEL static void add_distances(Panel *panel, const float *squared, size_t count) {
    float sums[PANEL] = {0};
    for (size_t i = 0; i < count; i++)
#pragma omp simd
        for (size_t lane = 0; lane < PANEL; lane++)
            sums[lane] += sqrtf(squared[i * PANEL + lane]);
    for (size_t lane = 0; lane < PANEL; lane++)
        panel->sums[lane] += sums[lane];
}

KERNEL static void close_cluster(Panel *panel, int32_t cluster, size_t size) {
    for (size_t lane = 0; lane < PANEL; lane++) {
        double mean = panel->sums[lane] / (double)size;
        bool own = panel->labels[lane] == cluster;
        panel->own[lane] = own ? panel->sums[lane] : panel->own[lane];
        panel->other[lane] = !own && mean < panel->other[lane] ? mean : panel->other[lane];
        panel->sums[lane] = 0;
    }
}

/* Takes in the distances to the points [begin, end). */
static void pass_block(const Work *work, Panel *panel, const float *squared, size_t begin, size_t end) {
    for (size_t at = begin, until; at < end; at = until) {
        int32_t cluster = work->labels[work->groups.members[at]];
        until = min_size(end, work->groups.starts[cluster + 1]);
        add_distances(panel, squared + (at - begin) * PANEL, until - at);
        if (until == work->groups.starts[cluster + 1])
            close_cluster(panel, cluster, group_size(&work->groups, cluster));
    }
}

/* A panel of sparse rows needs only the columns that they use. Column 0 stands for all the others. */
static Status narrow_to_panel(Arena *arena, const Matrix *points, Chunk chunk, Matrix *narrowed) {
    *narrowed = *points;
    if (!matrix_is_sparse(points))
        return STATUS_OK;
    uint32_t *numbers;
    TRY(ALLOC(arena, numbers, points->columns));
    TRY(ALLOC(arena, narrowed->indices, matrix_stored(points)));
    narrowed->columns = 1;
    for (size_t entry = points->starts[chunk.begin]; entry < points->starts[chunk.end]; entry++)
        if (!numbers[points->indices[entry]])
            numbers[points->indices[entry]] = (uint32_t)narrowed->columns++;
    for (size_t entry = 0; entry < matrix_stored(points); entry++)
        narrowed->indices[entry] = numbers[points->indices[entry]];
    return STATUS_OK;
}

static Status measure_panel(void *context, Chunk chunk) {
    const Work *work = context;
    SCOPED(arena_free) Arena scratch = {0};
    Matrix points;
    Centers centers;
    float *squared;
    uint32_t rows[PANEL];
    TRY(narrow_to_panel(&scratch, &work->points, chunk, &points));
    TRY(centers_create(&scratch, &points, PANEL, &centers));
    TRY(ALLOC(&scratch, squared, centers_block_size(&centers)));
    size_t width = chunk.end - chunk.begin;
    for (size_t lane = 0; lane < PANEL; lane++)
        rows[lane] = (uint32_t)(chunk.begin + lane);
    centers_set_rows(&centers, &points, rows, width);

    const uint32_t *members = work->groups.members + chunk.begin;
    Panel panel = {0};
    for (size_t lane = 0; lane < width; lane++) {
        panel.labels[lane] = work->labels[members[lane]];
        panel.other[lane] = INFINITY;
    }
    for (size_t begin = 0; begin < points.rows; begin += CENTERS_BLOCK) {
        size_t end = min_size(begin + CENTERS_BLOCK, points.rows);
        TRY(run_check(work->run));
        centers_range_distances(&centers, &points, begin, end - begin, squared);
        pass_block(work, &panel, squared, begin, end);
    }
    for (size_t lane = 0; lane < width; lane++) {
        size_t mates = group_size(&work->groups, panel.labels[lane]) - 1;
        double own = mates ? panel.own[lane] / (double)mates : 0, larger = fmax(own, panel.other[lane]);
        work->values[members[lane]] = mates && larger > 0 ? (float)((panel.other[lane] - own) / larger) : 0;
    }
    run_progress(work->run, (double)chunk.end / (double)points.rows);
    return STATUS_OK;
}

static Status draw_sample(const Run *run, Arena *arena, const int32_t *labels, size_t rows, size_t sample,
                          Silhouettes *silhouettes) {
    size_t assigned = 0;
    for (size_t row = 0; row < rows; row++)
        assigned += labels[row] >= 0;
    size_t count = silhouettes->count = min_size(sample, assigned);
    TRY(ALLOC(arena, silhouettes->rows, count));
    Random random = random_stream(run->seed, SAMPLE_STREAM);
    random_sample(&random, assigned, count, silhouettes->rows);
    for (size_t row = 0, rank = 0, taken = 0; taken < count; row++)
        if (labels[row] >= 0 && rank++ == silhouettes->rows[taken])
            silhouettes->rows[taken++] = (uint32_t)row;
    return STATUS_OK;
}

Status silhouettes_measure(const Run *run, Arena *arena, const Matrix *matrix, const int32_t *labels,
                           size_t k, size_t sample, Silhouettes *silhouettes) {
    SCOPED(arena_free) Arena scratch = {0};
    *silhouettes = (Silhouettes){.mean = NAN};
    TRY(draw_sample(run, arena, labels, matrix->rows, sample, silhouettes));
    size_t count = silhouettes->count;
    int32_t *sample_labels;
    TRY(ALLOC(&scratch, sample_labels, count));
    bool several = false;
    for (size_t i = 0; i < count; i++) {
        sample_labels[i] = labels[silhouettes->rows[i]];
        several |= sample_labels[i] != sample_labels[0];
    }
    if (!several) {
        silhouettes->count = 0;
        return STATUS_OK;
    }

    Work work = {.run = run, .labels = sample_labels};
    uint32_t *ordered;
    TRY(group_by_label(&scratch, sample_labels, count, k, &work.groups));
    TRY(ALLOC(&scratch, ordered, count));
    for (size_t i = 0; i < count; i++)
        ordered[i] = silhouettes->rows[work.groups.members[i]];
    TRY(matrix_select(&scratch, matrix, ordered, count, &work.points));
    TRY(ALLOC(arena, work.values, count));
    TRY(parallel_for(run, count, PANEL, measure_panel, &work));

    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += work.values[i];
    silhouettes->values = work.values;
    silhouettes->mean = sum / (double)count;
    return STATUS_OK;
}
