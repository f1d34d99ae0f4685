/* A start cuts the rows across the line from their mean to one of them, drawn by its squared distance. Then
 * they settle by Hartigan's moves. One side's sum is the total less the other's, so one dot product prices a
 * row's move. Many rows take their start from the split of a sample. */
#include "bisect.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/linalg/vector.h"
#include "objective.h"

/* Starts are compared on about this many rows. Each larger sample is GROWTH times the last. */
enum { DENSE_SEARCH = 768, SPARSE_SEARCH = 4096, GROWTH = 6 };

/* A block has a bit for each row in a uint32_t. */
enum { BLOCK = 32, ROWS_A_CHECK = 256 * BLOCK };

/* Sparse rows with fewer entries than this for each column are copied without their empty columns. */
enum { ENTRIES_A_COLUMN = 16 };

/* Rows have settled when a pass adds less than this share to the split's gain. */
static const double TOLERANCE = 0.01;

/* In many dimensions a row stands far out along its own direction, so a first cut is near the mean, unless
 * it is to take a far group. */
static const double NEAR_CUT = 0.125, FAR_CUT = 0.5;

/* Rows whose product with the normal is above the threshold are taken. */
typedef struct {
    double *normal, threshold;
    double gain; /* 0 when none was found */
} Plane;

typedef struct {
    const Run *run;
    const BisectParams *plan;
    const uint32_t *rows;
    size_t count;
    bool *taken;
    double *total, total_square; /* [columns]: the sum of all the rows */
    double *norms, *with_total;  /* [count]: each row's product with itself, and with that sum */
    double *direction;           /* [columns], working space */
    double *sum;                 /* [columns], of the rows taken */
    double sizes[2], squares[2]; /* of those left and those taken; squared norms of their sums */
} Halves;

static Status halves_create(Arena *arena, Halves *halves) {
    const Matrix *matrix = halves->plan->matrix;
    TRY(ALLOC(arena, halves->taken, halves->count));
    TRY(ALLOC(arena, halves->total, matrix->columns));
    TRY(ALLOC(arena, halves->sum, matrix->columns));
    TRY(ALLOC(arena, halves->direction, matrix->columns));
    TRY(ALLOC(arena, halves->norms, halves->count));
    TRY(ALLOC(arena, halves->with_total, halves->count));
    rows_accumulate(matrix, halves->rows, halves->count, halves->total);
    halves->total_square = vector_dot_double(halves->total, halves->total, matrix->columns);
    rows_dots_double(matrix, halves->rows, halves->count, halves->total, halves->with_total, halves->norms);
    return run_check(halves->run);
}

static void measure_sides(Halves *halves, size_t taken) {
    size_t columns = halves->plan->matrix->columns;
    halves->sizes[0] = (double)(halves->count - taken);
    halves->sizes[1] = (double)taken;
    halves->squares[1] = vector_dot_double(halves->sum, halves->sum, columns);
    halves->squares[0] = halves->total_square + halves->squares[1] -
                         2 * vector_dot_double(halves->sum, halves->total, columns);
}

static void cross(Halves *halves, size_t i) {
    row_accumulate(halves->plan->matrix, halves->rows[i], halves->taken[i] ? -1 : 1, halves->sum);
    halves->taken[i] = !halves->taken[i];
}

static void cut(Halves *halves, const Plane *plane) {
    size_t taken = 0;
    for (size_t first = 0; first < halves->count; first += BLOCK) {
        size_t count = min_size(BLOCK, halves->count - first);
        uint32_t crossing = 0;
        double products[BLOCK];
        rows_dots_double(halves->plan->matrix, halves->rows + first, count, plane->normal, products, NULL);
        for (size_t i = 0; i < count; i++) {
            crossing |= (uint32_t)((products[i] > plane->threshold) != halves->taken[first + i]) << i;
            taken += products[i] > plane->threshold;
        }
        for (; crossing; crossing &= crossing - 1)
            cross(halves, first + (size_t)__builtin_ctz(crossing));
    }
    measure_sides(halves, taken);
}

typedef struct {
    double gain;
    double left_step, taken_step; /* what it adds to the squares */
} Crossing;

/* `sign` is 1 if the row would be taken, and -1 if it would be given back. */
KERNEL_INLINE Crossing price_crossing(const Halves *halves, bool angular, size_t i, double sign,
                                      double with_sum) {
    double left = halves->norms[i] - 2 * sign * (halves->with_total[i] - with_sum);
    double taken = halves->norms[i] + 2 * sign * with_sum;
    double gain = explained_ss_change(angular, halves->squares[0], halves->sizes[0], left, -sign) +
                  explained_ss_change(angular, halves->squares[1], halves->sizes[1], taken, sign);
    return (Crossing){gain - GAIN_NOISE * halves->norms[i], left, taken};
}

static double try_move(Halves *halves, size_t i, double sign) {
    double with_sum = row_dot_double(halves->plan->matrix, halves->rows[i], halves->sum);
    Crossing crossing = price_crossing(halves, halves->plan->angular, i, sign, with_sum);
    if (halves->sizes[halves->taken[i]] < 2 || !(crossing.gain > 0))
        return 0;
    cross(halves, i);
    halves->sizes[0] -= sign;
    halves->sizes[1] += sign;
    halves->squares[0] += crossing.left_step;
    halves->squares[1] += crossing.taken_step;
    return crossing.gain;
}

/* A block is priced at once, against sums that hold still, and then its hopeful rows one by one. */
KERNEL static double move_block(Halves *halves, size_t first, size_t count) {
    double products[BLOCK], signs[BLOCK], gains[BLOCK], gain = 0;
    rows_dots_double(halves->plan->matrix, halves->rows + first, count, halves->sum, products, NULL);
    for (size_t i = 0; i < count; i++)
        signs[i] = 1 - 2 * halves->taken[first + i];
    const Halves still = *halves;
    if (halves->plan->angular)
        for (size_t i = 0; i < count; i++)
            gains[i] = price_crossing(&still, true, first + i, signs[i], products[i]).gain;
    else
        for (size_t i = 0; i < count; i++)
            gains[i] = price_crossing(&still, false, first + i, signs[i], products[i]).gain;
    for (size_t i = 0; i < count; i++)
        if (gains[i] > 0)
            gain += try_move(halves, first + i, signs[i]);
    return gain;
}

/* Dense rows may lie so far from the origin that explained_ss() cancels, so their gain is summed by column.
 */
KERNEL static double gain_by(const Halves *halves, bool angular) {
    double left = halves->sizes[0], taken = halves->sizes[1], share = taken / (left + taken), apart = 0;
    if (angular || matrix_is_sparse(halves->plan->matrix))
        return explained_ss(angular, halves->squares[0], left) +
               explained_ss(angular, halves->squares[1], taken) -
               explained_ss(angular, halves->total_square, left + taken);
#pragma omp simd reduction(+ : apart)
    for (size_t column = 0; column < halves->plan->matrix->columns; column++) {
        double excess = halves->sum[column] - share * halves->total[column];
        apart += excess * excess;
    }
    return apart / (share * left);
}

/* The plane midway between the two centres. */
KERNEL static void keep_if_better(const Halves *halves, Plane *best) {
    double gain = gain_by(halves, halves->plan->angular), scales[2], threshold = 0;
    if (!(gain > best->gain))
        return;
    for (size_t side = 0; side < 2; side++) {
        double divisor = halves->plan->angular ? root_of(halves->squares[side]) : halves->sizes[side];
        scales[side] = divisor > 0 ? 1 / divisor : 0;
    }
#pragma omp simd reduction(+ : threshold)
    for (size_t column = 0; column < halves->plan->matrix->columns; column++) {
        double taken = scales[1] * halves->sum[column];
        double left = scales[0] * (halves->total[column] - halves->sum[column]);
        best->normal[column] = taken - left;
        threshold += (taken - left) * (taken + left) / 2;
    }
    *best = (Plane){best->normal, threshold, gain};
}

static Status converge(Halves *halves, Plane *best) {
    if (halves->sizes[0] == 0 || halves->sizes[1] == 0)
        return STATUS_OK;
    for (size_t pass = 0; pass < halves->plan->passes; pass++) {
        double gain = 0;
        for (size_t first = 0; first < halves->count; first += BLOCK) {
            if (first % ROWS_A_CHECK == ROWS_A_CHECK - BLOCK)
                TRY(run_check(halves->run));
            gain += move_block(halves, first, min_size(BLOCK, halves->count - first));
        }
        if (!(gain > TOLERANCE * gain_by(halves, halves->plan->angular)))
            break;
    }
    keep_if_better(halves, best);
    return run_check(halves->run);
}

/* The squared distance from the mean, or 0 if that is within `reach`. */
static double beyond(const Halves *halves, size_t i, double reach) {
    double share = 1 / (double)halves->count;
    double distance = halves->norms[i] + (halves->total_square * share - 2 * halves->with_total[i]) * share;
    return distance > reach ? distance : 0;
}

/* Across the line from the mean to a row, at this share of the way. */
static void cut_towards(Halves *halves, size_t i, double share) {
    const Matrix *matrix = halves->plan->matrix;
    double *normal = halves->direction, scale = 1 / (double)halves->count;
    for (size_t column = 0; column < matrix->columns; column++)
        normal[column] = -scale * halves->total[column];
    row_accumulate(matrix, halves->rows[i], 1, normal);
    cut(halves, &(Plane){normal, scale * vector_dot_double(normal, halves->total, matrix->columns) +
                                     share * vector_dot_double(normal, normal, matrix->columns)});
}

/* Starts from a row beyond `reach`, unless all such rows together could not beat the best so far. */
static Status start_from_row(Halves *halves, double reach, Random *random, Plane *best) {
    double left = 0;
    for (size_t i = 0; i < halves->count; i++)
        left += beyond(halves, i, reach);
    if (!(left > best->gain))
        return STATUS_OK;
    left *= random_uniform(random);
    size_t drawn = 0;
    while (drawn + 1 < halves->count && (left -= beyond(halves, drawn, reach)) >= 0)
        drawn++;
    cut_towards(halves, drawn, reach > 0 ? FAR_CUT : NEAR_CUT);
    return converge(halves, best);
}

static Status find_plane(Arena *arena, Halves *halves, Random *random, Plane *best);

static Status start_from_sample(Halves *halves, size_t count, Random *random, Plane *best) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *rows;
    double reach = 0;
    TRY(ALLOC(&scratch, rows, count));
    for (size_t i = 0, step = halves->count / count; i < count; i++) {
        size_t place = i * halves->count / count + random_below(random, step);
        double distance = beyond(halves, place, reach);
        rows[i] = halves->rows[place];
        reach = distance > 0 ? distance : reach;
    }
    TRY(find_plane(&scratch, &(Halves){halves->run, halves->plan, rows, count}, random, best));
    if (best->gain > 0) {
        best->gain = 0;
        cut(halves, best);
        TRY(converge(halves, best));
    }
    /* A sample can miss a small group that lies far from the rest. */
    return start_from_row(halves, reach, random, best);
}

static Status find_plane(Arena *arena, Halves *halves, Random *random, Plane *best) {
    size_t searched = matrix_is_sparse(halves->plan->matrix) ? SPARSE_SEARCH : DENSE_SEARCH;
    TRY(halves_create(arena, halves));
    if (halves->count >= 2 * searched)
        return start_from_sample(halves, max_size(searched, halves->count / GROWTH), random, best);
    for (size_t start = 0; start < halves->plan->starts; start++)
        TRY(start_from_row(halves, 0, random, best));
    return STATUS_OK;
}

/* So few rows would pay dearly for the whole vocabulary. A copy of more would cost much memory. */
static bool has_few_entries(const Matrix *matrix, const uint32_t *rows, size_t count) {
    size_t entries = 0;
    for (size_t i = 0; i < count; i++)
        entries += matrix->starts[rows[i] + 1] - matrix->starts[rows[i]];
    return entries < ENTRIES_A_COLUMN * matrix->columns;
}

Status bisect_rows(const Run *run, const BisectParams *plan, const uint32_t *rows, size_t count,
                   Random random, bool *taken, Split *split) {
    SCOPED(arena_free) Arena scratch = {0};
    BisectParams own = *plan;
    Halves halves = {run, &own, rows, count};
    Plane plane = {0};
    Matrix narrowed;
    uint32_t *narrowed_rows;
    *split = (Split){0};
    if (count < 2)
        return STATUS_OK;
    if (matrix_is_sparse(own.matrix) && has_few_entries(own.matrix, rows, count)) {
        TRY(matrix_select(&scratch, own.matrix, rows, count, &narrowed));
        TRY(matrix_drop_empty_columns(&narrowed));
        TRY(all_rows(&scratch, count, &narrowed_rows));
        own.matrix = &narrowed;
        halves.rows = narrowed_rows;
    }
    TRY(ALLOC(&scratch, plane.normal, own.matrix->columns));
    TRY(find_plane(&scratch, &halves, &random, &plane));
    if (plane.gain == 0)
        return STATUS_OK;
    /* Moves that were stopped short may have parted equal rows, which a plane cannot. */
    cut(&halves, &plane);
    memcpy(taken, halves.taken, count * sizeof *taken);
    if (halves.sizes[0] > 0 && halves.sizes[1] > 0)
        *split = (Split){(size_t)halves.sizes[1], gain_by(&halves, plan->angular), gain_by(&halves, false)};
    return STATUS_OK;
}

size_t bisect_memory(size_t rows, size_t columns) {
    /* Of samples within samples, each with three vectors. */
    enum { LEVELS = 8 };
    return 3 * rows * sizeof(double) + (3 * LEVELS + 1) * columns * sizeof(double);
}
