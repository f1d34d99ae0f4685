/* One side starts as a single row, drawn by its squared distance from the mean, and grows by Hartigan's
 * moves. The other side's sum is the total less this one's, so one dot product prices a row's move. Many rows
 * take their start from the split of a sample. */
#include "split.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/linalg/vector.h"
#include "merit.h"

enum { DENSE_SEARCH = 768, SPARSE_SEARCH = 4096, GROWTH = 6, BLOCK = 32, ROWS_A_CHECK = 256 * BLOCK };

/* Rows have settled when a pass adds less than this share to the split's gain. */
static const double TOLERANCE = 0.01;

/* Rows whose product with the normal is above the threshold are taken. */
typedef struct {
    double *normal, threshold;
    double gain; /* 0 when none was found */
} Plane;

typedef struct {
    const Run *run;
    const SplitPlan *plan;
    const uint32_t *rows;
    size_t count;
    bool *taken;
    double *total, total_square; /* [columns]: the sum of all the rows */
    double *norms, *with_total;  /* [count]: each row's product with itself, and with that sum */
    double *sum;                 /* [columns], of the rows taken */
    double sizes[2], squares[2]; /* of those left and those taken; squared norms of their sums */
} Halves;

static Status halves_create(Arena *arena, Halves *halves) {
    const Matrix *matrix = halves->plan->matrix;
    TRY(ALLOC(arena, halves->taken, halves->count));
    TRY(ALLOC(arena, halves->total, matrix->columns));
    TRY(ALLOC(arena, halves->sum, matrix->columns));
    TRY(ALLOC(arena, halves->norms, halves->count));
    TRY(ALLOC(arena, halves->with_total, halves->count));
    rows_accumulate(matrix, halves->rows, halves->count, halves->total);
    halves->total_square = vector_precise_dot(halves->total, halves->total, matrix->columns);
    rows_precise_dots(matrix, halves->rows, halves->count, halves->total, halves->with_total, halves->norms);
    return run_check(halves->run);
}

static void measure_sides(Halves *halves, size_t taken) {
    size_t columns = halves->plan->matrix->columns;
    halves->sizes[0] = (double)(halves->count - taken);
    halves->sizes[1] = (double)taken;
    halves->squares[1] = vector_precise_dot(halves->sum, halves->sum, columns);
    halves->squares[0] = halves->total_square + halves->squares[1] -
                         2 * vector_precise_dot(halves->sum, halves->total, columns);
}

static void take_none(Halves *halves) {
    memset(halves->taken, false, halves->count * sizeof *halves->taken);
    memset(halves->sum, 0, halves->plan->matrix->columns * sizeof *halves->sum);
}

static void cross(Halves *halves, size_t i) {
    row_accumulate(halves->plan->matrix, halves->rows[i], halves->taken[i] ? -1 : 1, halves->sum);
    halves->taken[i] = !halves->taken[i];
}

static void cut(Halves *halves, const Plane *plane) {
    size_t taken = 0;
    for (size_t first = 0; first < halves->count; first += BLOCK) {
        size_t count = min_size(BLOCK, halves->count - first), crossing[BLOCK], crossed = 0;
        double products[BLOCK];
        rows_precise_dots(halves->plan->matrix, halves->rows + first, count, plane->normal, products, NULL);
        for (size_t i = 0; i < count; i++) {
            crossing[crossed] = first + i;
            crossed += (products[i] > plane->threshold) != halves->taken[first + i];
            taken += products[i] > plane->threshold;
        }
        for (size_t i = 0; i < crossed; i++)
            cross(halves, crossing[i]);
    }
    measure_sides(halves, taken);
}

/* What a row's crossing would gain, and in steps[2] what it would add to the squares. */
KERNEL_INLINE double price_move(const Halves *halves, bool angular, size_t i, double with_sum,
                                double *steps) {
    double sign = 1 - 2 * (double)((const uint8_t *)halves->taken)[i];
    steps[0] = halves->norms[i] - 2 * sign * (halves->with_total[i] - with_sum);
    steps[1] = halves->norms[i] + 2 * sign * with_sum;
    return merit_change(angular, halves->squares[0], halves->sizes[0], steps[0], -sign) +
           merit_change(angular, halves->squares[1], halves->sizes[1], steps[1], sign) -
           MERIT_NOISE * halves->norms[i];
}

static double try_move(Halves *halves, size_t i) {
    bool side = halves->taken[i];
    double steps[2], with_sum = row_precise_dot(halves->plan->matrix, halves->rows[i], halves->sum);
    double gain = price_move(halves, halves->plan->angular, i, with_sum, steps);
    if (halves->sizes[side] < 2 || !(gain > 0))
        return 0;
    cross(halves, i);
    halves->sizes[side]--;
    halves->sizes[!side]++;
    halves->squares[0] += steps[0];
    halves->squares[1] += steps[1];
    return gain;
}

/* A block is priced at once, against sums that hold still, and then its hopeful rows one by one. */
KERNEL static double move_block(Halves *halves, size_t first, size_t count) {
    double prices[BLOCK], steps[2], gain = 0;
    rows_precise_dots(halves->plan->matrix, halves->rows + first, count, halves->sum, prices, NULL);
    const Halves still = *halves;
    bool angular = halves->plan->angular;
    for (size_t i = 0; i < count; i++)
        prices[i] = price_move(&still, angular, first + i, prices[i], steps);
    for (size_t i = 0; i < count; i++)
        if (prices[i] > 0)
            gain += try_move(halves, first + i);
    return gain;
}

KERNEL static double gain_by(const Halves *halves, bool angular) {
    double left = halves->sizes[0], taken = halves->sizes[1], share = taken / (left + taken), apart = 0;
    if (angular || matrix_is_sparse(halves->plan->matrix))
        return cluster_merit(angular, halves->squares[0], left) +
               cluster_merit(angular, halves->squares[1], taken) -
               cluster_merit(angular, halves->total_square, left + taken);
        /* Dense rows may lie so far from the origin that their merits cancel. */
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

static Status settle(Halves *halves, Plane *best) {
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
    take_none(halves);
    cross(halves, drawn);
    measure_sides(halves, 1);
    return settle(halves, best);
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
        TRY(settle(halves, best));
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

Status split_rows(const Run *run, const SplitPlan *plan, const uint32_t *rows, size_t count, Random random,
                  bool *taken, Split *split) {
    SCOPED(arena_free) Arena scratch = {0};
    Halves halves = {run, plan, rows, count};
    Plane plane = {0};
    *split = (Split){0};
    if (count < 2)
        return STATUS_OK;
    TRY(ALLOC(&scratch, plane.normal, plan->matrix->columns));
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

size_t split_memory(size_t rows, size_t columns) {
    enum { LEVELS = 8 };
    return 3 * rows * sizeof(double) + (2 * LEVELS + 1) * columns * sizeof(double);
}
