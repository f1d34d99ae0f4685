#include "kindred/linalg/point_index.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/top_k.h"

#include <math.h>

enum { MIDDLE_SAMPLE = 63, SPLIT_SAMPLE = 128, SHARED_SPLIT_FROM = 4096, FAMILY = LANE_COUNT * LANE_COUNT };

/* Leaves room in a float for squares summed over columns and weighted by rows. */
static const float LARGEST_VALUE = 1e13F;

typedef struct {
    const Run *run;
    const Matrix *matrix;
    Neighbour *items; /* rows, each with its value in the column that splits them */
    size_t count;
} Part;

/* The column that varies most in a sample of the part, and its mean there. */
KERNEL static size_t widest_column(const Part *part, float *mean) {
    enum { BAND = 64 };
    size_t stride = chunk_count(part->count, SPLIT_SAMPLE), widest = 0;
    float taken = (float)chunk_count(part->count, stride), most = -1;
    for (size_t begin = 0; begin < part->matrix->columns; begin += BAND) {
        size_t width = min_size(BAND, part->matrix->columns - begin);
        const float *origin = matrix_row(part->matrix, part->items[0].point) + begin;
        float sums[BAND] = {0}, squares[BAND] = {0};
        for (size_t i = stride; i < part->count; i += stride) {
            const float *values = matrix_row(part->matrix, part->items[i].point) + begin;
            for (size_t c = 0; c < width; c++) {
                float offset = values[c] - origin[c];
                sums[c] += offset;
                squares[c] += offset * offset;
            }
        }
        for (size_t c = 0; c < width; c++) {
            float spread = squares[c] - sums[c] * sums[c] / taken;
            if (spread > most) {
                most = spread;
                widest = begin + c;
                *mean = origin[c] + sums[c] / taken;
            }
        }
    }
    return widest;
}

static Status arrange(const Part *part);

static Status arrange_half(void *halves, Chunk chunk) {
    return arrange((const Part *)halves + chunk.index);
}

/* Splits near the mean, which tends to fall between clusters, but always between two panels or families. */
static Status arrange(const Part *part) {
    if (part->count <= LANE_COUNT)
        return STATUS_OK;
    float mean = 0;
    size_t column = widest_column(part, &mean), below = 0;
    for (size_t i = 0; i < part->count; i++) {
        part->items[i].distance = matrix_row(part->matrix, part->items[i].point)[column];
        below += part->items[i].distance < mean;
    }
    size_t unit = part->count > FAMILY ? FAMILY : LANE_COUNT, units = chunk_count(part->count, unit);
    size_t margin = max_size(1, units / 8);
    size_t left = unit * min_size(max_size((below + unit / 2) / unit, margin), units - margin);
    quickselect(part->items, part->count, left);

    Part halves[] = {{part->run, part->matrix, part->items, left},
                     {part->run, part->matrix, part->items + left, part->count - left}};
    if (part->count >= SHARED_SPLIT_FROM)
        return parallel_for(part->run, 2, 1, arrange_half, halves);
    TRY(arrange(&halves[0]));
    return arrange(&halves[1]);
}

static Status order_points(const Run *run, const Matrix *matrix, PointIndex *index) {
    SCOPED(arena_free) Arena scratch = {0};
    Part whole = {run, matrix, NULL, index->count};
    TRY(ALLOC(&scratch, whole.items, index->count));
    for (size_t i = 0; i < index->count; i++)
        whole.items[i].point = index->rows[i];
    TRY(arrange(&whole));
    for (size_t i = 0; i < index->count; i++)
        index->rows[i] = whole.items[i].point;
    return STATUS_OK;
}

/* Returns the number of boxes, padding included. */
static size_t plan_levels(PointIndex *index) {
    size_t boxes = index->count;
    do {
        boxes = panel_count(boxes);
        index->level_starts[index->levels + 1] =
            index->level_starts[index->levels] + round_up_to_lanes(boxes);
        index->levels++;
    } while (boxes > LANE_COUNT);
    return index->level_starts[index->levels];
}

/* Grows a box around `count` neighbouring lanes of `lows` and `highs`. */
static void grow_box(PointIndex *index, size_t box, const float *lows, const float *highs, size_t count) {
    float *low = panels_row(&index->lows, box), *high = panels_row(&index->highs, box);
    for (size_t at = 0; at < index->columns * LANE_COUNT; at += LANE_COUNT) {
        float least = low[at], greatest = high[at];
        for (size_t i = at; i < at + count; i++) {
            least = lows[i] < least ? lows[i] : least;
            greatest = highs[i] > greatest ? highs[i] : greatest;
        }
        low[at] = least;
        high[at] = greatest;
    }
}

static Status build_boxes(Arena *arena, PointIndex *index) {
    size_t boxes = plan_levels(index);
    index->lows = index->highs = (Panels){boxes, index->columns};
    TRY(ALLOC(arena, index->lows.values, boxes * index->columns));
    TRY(ALLOC(arena, index->highs.values, boxes * index->columns));
    for (size_t i = 0; i < boxes * index->columns; i++) {
        index->lows.values[i] = INFINITY;
        index->highs.values[i] = -INFINITY;
    }
    for (size_t first = 0; first < index->count; first += LANE_COUNT) {
        const float *panel = panels_row(&index->points, first);
        grow_box(index, first / LANE_COUNT, panel, panel, min_size(LANE_COUNT, index->count - first));
    }
    for (size_t level = 1; level < index->levels; level++) {
        size_t parent = index->level_starts[level];
        for (size_t box = index->level_starts[level - 1]; box < index->level_starts[level]; box += LANE_COUNT)
            grow_box(index, parent++, panels_row(&index->lows, box), panels_row(&index->highs, box),
                     LANE_COUNT);
    }
    return STATUS_OK;
}

static Status build_sparse(Arena *arena, const Matrix *matrix, bool whole, PointIndex *index) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix points = *matrix;
    if (!whole)
        TRY(matrix_select(&scratch, matrix, index->rows, index->count, &points));
    TRY(matrix_transpose(arena, &points, &index->by_column));
    TRY(ALLOC(arena, index->norms, index->count));
    for (size_t point = 0; point < index->count; point++)
        for (size_t entry = points.starts[point]; entry < points.starts[point + 1]; entry++)
            index->norms[point] += (double)points.values[entry] * points.values[entry];
    return STATUS_OK;
}

Status points_check_range(const Matrix *matrix) {
    size_t stored = matrix_stored(matrix);
    unsigned fits = 1;
    for (size_t i = 0; i < stored; i++)
        fits &= fabsf(matrix->values[i]) <= LARGEST_VALUE;
    if (fits)
        return STATUS_OK;
    return FAIL_FIELD(STATUS_INVALID, "values_too_large", "features.standardize",
                      "Distances cannot be taken between values beyond %g. Set features.standardize to true.",
                      (double)LARGEST_VALUE);
}

void sample_medians(const Matrix *matrix, float *middle) {
    Neighbour sample[MIDDLE_SAMPLE];
    size_t count = min_size(matrix->rows, MIDDLE_SAMPLE);
    for (size_t column = 0; column < matrix->columns; column++) {
        for (size_t i = 0; i < count; i++)
            sample[i] = (Neighbour){matrix_row(matrix, i * matrix->rows / count)[column]};
        middle[column] = kth_nearest_trim(&(KthNearest){sample, (count + 1) / 2, count});
    }
}

Status point_index_build(const Run *run, Arena *arena, const Matrix *matrix, const uint32_t *rows,
                         size_t count, PointIndex *index) {
    TRY(points_check_range(matrix));
    *index = (PointIndex){.count = count, .columns = matrix->columns};
    TRY(rows ? COPY(arena, index->rows, rows, count) : all_rows(arena, count, &index->rows));
    if (matrix_is_sparse(matrix))
        return build_sparse(arena, matrix, !rows, index);
    TRY(order_points(run, matrix, index));
    TRY(panels_create(arena, matrix, index->rows, count, INFINITY, &index->points));
    return build_boxes(arena, index);
}

size_t point_index_memory(size_t rows, size_t columns, size_t stored, bool sparse) {
    if (sparse)
        return 16 * stored + 16 * columns + 64 * rows;
    return (5 * rows + 512) * columns + 16 * rows;
}

void point_index_move(PointIndex *index, size_t point, const float *values) {
    float *target = panels_row(&index->points, point);
    for (size_t column = 0; column < index->columns; column++)
        target[column * LANE_COUNT] = values[column];
    for (size_t level = 0, box = point / LANE_COUNT; level < index->levels; level++, box /= LANE_COUNT)
        grow_box(index, index->level_starts[level] + box, target, target, 1);
}

void point_index_remove(PointIndex *index, size_t point) {
    *panels_row(&index->points, point) = INFINITY;
}

Status point_index_save(const PointIndex *index, Bundle *bundle) {
    TRY(bundle_put_size(bundle, "index.count", index->count));
    TRY(bundle_put_size(bundle, "index.columns", index->columns));
    if (index->norms) {
        TRY(matrix_save(&index->by_column, "index.by_column", bundle));
        return BUNDLE_PUT(bundle, "index.norms", index->norms, index->count);
    }
    size_t bounds = index->lows.rows * index->columns;
    TRY(BUNDLE_PUT(bundle, "index.lows", index->lows.values, bounds));
    TRY(BUNDLE_PUT(bundle, "index.highs", index->highs.values, bounds));
    return BUNDLE_PUT(bundle, "index.points", index->points.values,
                      round_up_to_lanes(index->count) * index->columns);
}

Status point_index_load(const Bundle *bundle, PointIndex *index) {
    *index = (PointIndex){0};
    TRY(bundle_get_size(bundle, "index.count", &index->count));
    TRY(bundle_get_size(bundle, "index.columns", &index->columns));
    if (index->count > UINT32_MAX)
        return FAIL(STATUS_DAMAGED, "damaged", "The stored index claims %zu points.", index->count);
    if (bundle_find(bundle, "index.norms")) {
        TRY(matrix_load(bundle, "index.by_column", &index->by_column));
        return BUNDLE_GET(bundle, "index.norms", index->norms, index->count);
    }
    index->points = (Panels){index->count, index->columns};
    index->lows = index->highs = (Panels){plan_levels(index), index->columns};
    size_t bounds = index->lows.rows * index->columns;
    TRY(BUNDLE_GET(bundle, "index.lows", index->lows.values, bounds));
    TRY(BUNDLE_GET(bundle, "index.highs", index->highs.values, bounds));
    return BUNDLE_GET(bundle, "index.points", index->points.values,
                      round_up_to_lanes(index->count) * index->columns);
}
