/* The sample is put in order of cluster and cut into panels, and a panel's rows of one cluster are a segment.
 * Each pair of panels is measured once and leaves only sums: from each row of one to each segment of the
 * other. No sum has two writers, so threads change nothing. Where the sums would take much memory, the rows
 * are taken a band at a time, and a pair that is in two bands is measured in each. */
#include "kindred/metrics/silhouette.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/centers.h"
#include "kindred/linalg/vector.h"

#include <math.h>

enum { PANEL = CENTERS_BLOCK };

/* A band is as wide as 16 MB of sums allow, but has enough panels to share among threads. */
enum { BAND_SUMS = 1 << 22, LEAST_BAND = 8 * PANEL };

/* Any number that keeps the sample's draws apart from the fit's. */
enum { SAMPLE_STREAM = 0x5111 };

/* A panel uses most of so few columns, as with categories, so narrowing would gain nothing. */
enum { FEW_COLUMNS = 512 };

typedef struct {
    const Run *run;
    Matrix points;         /* the sample, by cluster */
    const int32_t *labels; /* of the sample, by row */
    Grouping groups;
    size_t *starts;   /* by segment, and one more: its first point */
    size_t *segments; /* by panel, and one more: its first segment */
    size_t band_begin, band_end, band_width;
    float *sums; /* [segments][band_width]: of the distances from a point of the band */
    float *values;
} Work;

static int32_t cluster_at(const Work *work, size_t point) {
    return work->labels[work->groups.members[point]];
}

static Status cut_segments(Arena *arena, Work *work, size_t *count) {
    size_t points = work->points.rows, panels = chunk_count(points, PANEL);
    TRY(ALLOC(arena, work->starts, points + 1));
    TRY(ALLOC(arena, work->segments, panels + 1));
    *count = 0;
    for (size_t point = 0; point < points; point++) {
        if (point % PANEL == 0)
            work->segments[point / PANEL] = *count;
        if (point % PANEL == 0 || cluster_at(work, point) != cluster_at(work, point - 1))
            work->starts[(*count)++] = point;
    }
    work->starts[*count] = points;
    work->segments[panels] = *count;
    return STATUS_OK;
}

static float *sums_of(const Work *work, size_t segment, size_t panel) {
    return work->sums + segment * work->band_width + (panel * PANEL - work->band_begin);
}

/* `block` has a line for each point of `other` and a lane for each of `panel`. Takes roots in place. */
KERNEL static void sum_lines(const Work *work, size_t panel, size_t other, float *block) {
    for (size_t segment = work->segments[other]; segment < work->segments[other + 1]; segment++) {
        float sums[PANEL] = {0};
        for (size_t point = work->starts[segment]; point < work->starts[segment + 1]; point++, block += PANEL)
#pragma omp simd
            for (size_t lane = 0; lane < PANEL; lane++) {
                block[lane] = sqrtf(block[lane]);
                sums[lane] += block[lane];
            }
        memcpy(sums_of(work, segment, panel), sums, sizeof sums);
    }
}

/* `other` comes before `panel`, so it is full. */
static void sum_lanes(const Work *work, size_t panel, size_t other, const float *block) {
    float ones[PANEL];
    for (size_t lane = 0; lane < PANEL; lane++)
        ones[lane] = 1;
    for (size_t segment = work->segments[panel]; segment < work->segments[panel + 1]; segment++) {
        size_t begin = work->starts[segment] % PANEL,
               width = work->starts[segment + 1] - work->starts[segment];
        float *sums = sums_of(work, segment, other);
        for (size_t line = 0; line < PANEL; line++)
            sums[line] = vector_dot(block + line * PANEL + begin, ones, width);
    }
}

/* A panel of sparse rows needs only the columns that they use. Column 0 stands for all the others. */
static Status narrow_to_panel(Arena *arena, const Matrix *points, Chunk chunk, Matrix *narrowed) {
    *narrowed = *points;
    if (!matrix_is_sparse(points) || points->columns <= FEW_COLUMNS)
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

static Status measure_panel(void *context, Chunk of_band) {
    const Work *work = context;
    SCOPED(arena_free) Arena scratch = {0};
    /* The last panel has the most to do, so it goes first. */
    size_t panel = chunk_count(work->band_end, PANEL) - 1 - of_band.index;
    Chunk own = {panel * PANEL, min_size((panel + 1) * PANEL, work->band_end)};
    Matrix points;
    Centers centers;
    float *block;
    uint32_t rows[PANEL];
    TRY(narrow_to_panel(&scratch, &work->points, own, &points));
    TRY(centers_create(&scratch, &points, PANEL, &centers));
    TRY(ALLOC(&scratch, block, centers_block_size(&centers)));
    for (size_t lane = 0; lane < PANEL; lane++)
        rows[lane] = (uint32_t)(own.begin + lane);
    centers_set_rows(&centers, &points, rows, own.end - own.begin);
    for (size_t begin = 0; begin < points.rows; begin += PANEL) {
        if (begin > own.begin && begin < work->band_end)
            continue;
        TRY(run_check(work->run));
        centers_range_distances(&centers, &points, begin, min_size(PANEL, points.rows - begin), block);
        sum_lines(work, panel, begin / PANEL, block);
        if (begin < own.begin && begin >= work->band_begin)
            sum_lanes(work, panel, begin / PANEL, block);
    }
    return STATUS_OK;
}

KERNEL static Status conclude_panel(void *context, Chunk of_band) {
    const Work *work = context;
    size_t first = work->band_begin + of_band.begin, count = of_band.end - of_band.begin;
    double totals[PANEL] = {0}, own[PANEL] = {0}, other[PANEL];
    int32_t labels[PANEL];
    for (size_t lane = 0; lane < PANEL; lane++) {
        labels[lane] = cluster_at(work, first + min_size(lane, count - 1));
        other[lane] = INFINITY;
    }
    for (size_t segment = 0; work->starts[segment] < work->points.rows; segment++) {
        const float *sums = sums_of(work, segment, first / PANEL);
        for (size_t lane = 0; lane < PANEL; lane++)
            totals[lane] += sums[lane];
        int32_t cluster = cluster_at(work, work->starts[segment]);
        if (work->starts[segment + 1] < work->groups.starts[cluster + 1])
            continue;
        double size = (double)group_size(&work->groups, cluster);
        for (size_t lane = 0; lane < PANEL; lane++) {
            double mean = totals[lane] / size;
            own[lane] = labels[lane] == cluster ? totals[lane] : own[lane];
            other[lane] = labels[lane] != cluster && mean < other[lane] ? mean : other[lane];
            totals[lane] = 0;
        }
    }
    for (size_t lane = 0; lane < count; lane++) {
        size_t mates = group_size(&work->groups, labels[lane]) - 1;
        double inside = mates ? own[lane] / (double)mates : 0, larger = fmax(inside, other[lane]);
        work->values[work->groups.members[first + lane]] =
            mates && larger > 0 ? (float)((other[lane] - inside) / larger) : 0;
    }
    return STATUS_OK;
}

static size_t band_width(size_t points, size_t segments) {
    size_t affordable = max_size(BAND_SUMS / max_size(segments, 1), LEAST_BAND);
    return chunk_count(min_size(affordable, points), PANEL) * PANEL;
}

size_t silhouettes_memory(size_t sample, size_t k) {
    size_t segments = min_size(chunk_count(sample, PANEL) + k, sample);
    return segments * band_width(sample, segments) * sizeof(float);
}

static Status measure_bands(Arena *arena, Work *work) {
    size_t segments, points = work->points.rows;
    TRY(cut_segments(arena, work, &segments));
    work->band_width = band_width(points, segments);
    TRY(ALLOC(arena, work->sums, segments * work->band_width));
    for (; work->band_begin < points; work->band_begin = work->band_end) {
        work->band_end = min_size(work->band_begin + work->band_width, points);
        TRY(parallel_for(work->run, work->band_end - work->band_begin, PANEL, measure_panel, work));
        TRY(parallel_for(work->run, work->band_end - work->band_begin, PANEL, conclude_panel, work));
        run_progress(work->run, (double)work->band_end / (double)points);
    }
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
    TRY(measure_bands(&scratch, &work));

    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += work.values[i];
    silhouettes->values = work.values;
    silhouettes->mean = sum / (double)count;
    return STATUS_OK;
}
