/* Whether rows have groups at all, which no criterion that compares one k with another can say.
 *
 * Any of three signs shows groups: rows too far out for one cloud, a valley of low density between two
 * k-means centres, or a tighter k-means than a uniform box allows (as in the gap statistic of Tibshirani,
 * Walther and Hastie, 2001). The last two are sought in a sample, on its principal axes. */
#include "clustering_steps.h"

#include "kindred/base/numbers.h"
#include "kindred/base/random.h"
#include "kindred/cluster/kmeans.h"
#include "kindred/features/near_duplicates.h"
#include "kindred/linalg/svd.h"
#include "kindred/linalg/vector.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    LEAST_ROWS = 50, /* fewer, or fewer distinct ones, are too few to judge by */
    LEAST_DISTINCT = 30,
    SAMPLE_ROWS = 4000, /* with the next two, bounds the work */
    AXES = 16,
    MOST_K = 64,
    ROWS_A_CLUSTER = 4, /* the fewest distinct ones, on average, in a k-means */
};
/* Rounding is fine if a standard deviation is this many steps. */
enum { FINE_STEPS = 4 };
enum {
    FAR_ROWS = 5,           /* fewer may be mere outliers */
    WINDOWS = 5,            /* in which rows are counted, from one centre to another */
    ROWS_A_COORDINATE = 40, /* so many cannot be overfitted; see has_valley() */
    BOXES = 16,             /* uniform samples that the rows are compared with */
    BOX_ROWS = 1000,
};

/* In standard errors, for a single try. */
static const double VALLEY_DEPTH = 2.8, BOX_LEAD = 2.3;

/* The squared radius of a tube, in mean squared distances from a centre. */
static const float TUBE_SPREADS = 2;

/* In the logarithm of the sum of squares: less may be the luck of k-means' starts. */
static const double LEAST_BOX_LEAD = 0.05;

static size_t next_k(size_t k) {
    return k + k / 2;
}

/* The standard errors that the best of several tries reaches about as seldom as one try reaches `single`. */
static double corrected_threshold(double single, size_t tries) {
    return sqrt(single * single + 2 * log((double)tries));
}

/* A Gaussian row is t deviations of the longest axis beyond the mean distance with a chance of at most
 * exp(-t^2 / 2). All rows are read, since a sample can miss a small group. */
static bool has_far_rows(const Matrix *matrix, const float *mean, double deviation) {
    double rows = (double)matrix->rows, total = 0;
    for (size_t row = 0; row < matrix->rows; row++)
        total += sqrtf(row_squared_distance(matrix, row, mean, 0));
    double limit = total / rows + deviation * sqrt(2 * log(rows));
    size_t far = 0;
    for (size_t row = 0; row < matrix->rows; row++)
        far += row_squared_distance(matrix, row, mean, 0) > limit * limit;
    return far >= FAR_ROWS;
}

/* Anscombe's transform, which gives a count a standard error of one. */
static double anscombe(double count) {
    return 2 * sqrt(count + 0.375);
}

/* Counts are of equal windows, from one centre to another. */
static bool dips(const uint32_t counts[WINDOWS], double bar) {
    for (size_t width = 1; width < WINDOWS - 1; width++)
        for (size_t first = 1; first + width < WINDOWS; first++) {
            double within = 0, before = 0, after = 0;
            for (size_t i = 0; i < WINDOWS; i++)
                if (i < first)
                    before = fmax(before, counts[i]);
                else if (i < first + width)
                    within += counts[i] / (double)width;
                else
                    after = fmax(after, counts[i]);
            if (anscombe(fmin(before, after)) - anscombe(within) > bar * sqrt(1 + 1 / (double)width))
                return true;
        }
    return false;
}

/* Of the rows in a tube from centre a to centre b, given squares[rows][k] to each centre. Along any tube, one
 * convex cloud rises and falls only once. */
static bool tube_dips(const Matrix *squares, size_t a, size_t b, float squared_length, float squared_radius) {
    uint32_t counts[WINDOWS] = {0};
    for (size_t row = 0; row < squares->rows; row++) {
        const float *to = matrix_row(squares, row);
        float along = (1 + (to[a] - to[b]) / squared_length) / 2, window = along * (WINDOWS - 1) + 0.5F;
        if (window >= 0 && window < WINDOWS && to[a] - along * along * squared_length <= squared_radius)
            counts[(size_t)window]++;
    }
    return dips(counts, corrected_threshold(VALLEY_DEPTH, squares->columns * (squares->columns - 1) / 2));
}

/* The centres come from half of the rows and the counts from the rest, since in many dimensions k-means finds
 * a gap in whatever rows it is given. Where rows far outnumber the centres' coordinates, all can count. */
static Status has_valley(const Run *run, const Matrix *points, size_t k, bool *found) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix half = {points->rows / 2, points->columns, points->values}, centers, squares;
    KmeansParams params = kmeans_quick();
    Kmeans kmeans;
    TRY(kmeans_fit(run, &scratch, &half, k, false, &params, &kmeans));
    TRY(matrix_create(&scratch, k, points->columns, &centers));
    size_t first = points->rows >= ROWS_A_COORDINATE * k * points->columns ? 0 : half.rows;
    TRY(matrix_create(&scratch, points->rows - first, k, &squares));
    float squared_radius = TUBE_SPREADS * (float)kmeans.objective / (float)half.rows;
    for (size_t a = 0; a < k && !*found; a++) {
        float *center = matrix_row(&centers, a);
        centers_get(&kmeans.centers, a, center);
        for (size_t row = 0; row < squares.rows; row++)
            matrix_row(&squares, row)[a] = row_squared_distance(points, first + row, center, 0);
        for (size_t b = 0; b < a; b++) {
            float squared_length = row_squared_distance(&centers, b, center, 0);
            *found |= squared_length > 0 && tube_dips(&squares, a, b, squared_length, squared_radius);
        }
    }
    return STATUS_OK;
}

static Status log_within_ss(const Run *run, const Matrix *points, size_t k, double *value) {
    SCOPED(arena_free) Arena scratch = {0};
    KmeansParams params = kmeans_quick();
    Kmeans kmeans;
    TRY(kmeans_fit(run, &scratch, points, k, false, &params, &kmeans));
    *value = log(kmeans.objective);
    return STATUS_OK;
}

static double column_variance(const Matrix *points, size_t column) {
    double sum = 0, squares = 0, rows = (double)points->rows;
    for (size_t row = 0; row < points->rows; row++) {
        double value = matrix_row(points, row)[column];
        sum += value;
        squares += value * value;
    }
    return fmax(squares / rows - (sum / rows) * (sum / rows), 0);
}

/* Uniform rows with exactly the variances of `points`. K-means is tighter on these than on Gaussian ones. */
static Status draw_box(Arena *arena, const Matrix *points, Random random, Matrix *box) {
    TRY(matrix_create(arena, points->rows, points->columns, box));
    for (size_t at = 0; at < matrix_stored(box); at++)
        box->values[at] = (float)random_uniform(&random);
    for (size_t column = 0; column < box->columns; column++) {
        float scale = (float)sqrt(column_variance(points, column) / column_variance(box, column));
        for (size_t row = 0; row < box->rows; row++)
            matrix_row(box, row)[column] *= scale;
    }
    return STATUS_OK;
}

/* On the first `axes` columns, since groups along one or two are lost in the noise of many. */
static Status gap_statistic_test(const Run *run, const Matrix *all, size_t axes, size_t most_k, bool *found) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix points, boxes[BOXES];
    TRY(matrix_create(&scratch, min_size(all->rows, BOX_ROWS), axes, &points));
    for (size_t row = 0; row < points.rows; row++)
        memcpy(matrix_row(&points, row), matrix_row(all, row), axes * sizeof(float));
    for (size_t i = 0; i < BOXES; i++)
        TRY(draw_box(&scratch, &points, random_stream(run->seed, i), &boxes[i]));
    for (size_t k = 2; k <= most_k && !*found; k = next_k(k)) {
        double own, value, sum = 0, squares = 0;
        TRY(log_within_ss(run, &points, k, &own));
        /* Most rows are seen not to lead after a box or two. */
        size_t drawn = 0;
        for (; drawn < BOXES && sum >= (double)drawn * LEAST_BOX_LEAD; drawn++) {
            TRY(log_within_ss(run, &boxes[drawn], k, &value));
            sum += value - own;
            squares += (value - own) * (value - own);
        }
        double lead = sum / BOXES, deviation = sqrt(fmax(squares - sum * lead, 0) / (BOXES - 1));
        *found = drawn == BOXES &&
                 lead > LEAST_BOX_LEAD + corrected_threshold(BOX_LEAD, axes * (k - 1)) * deviation;
    }
    return STATUS_OK;
}

/* Divides by the largest magnitude, which it returns, so that no sum of squares overflows or vanishes. */
static float rescale(Matrix *sample) {
    float largest = FLT_MIN, *end = sample->values + matrix_stored(sample);
    for (float *value = sample->values; value < end; value++)
        largest = fabsf(*value) > largest ? fabsf(*value) : largest;
    for (float *value = sample->values; value < end; value++)
        *value /= largest;
    return largest;
}

/* Undoes rounding, whose steps would pass for valleys. Coarse steps, as of a flag, are real. */
static void dither(Matrix *sample, size_t column, Random *random) {
    float step = INFINITY;
    for (size_t row = 1; row < sample->rows; row++) {
        float difference = fabsf(matrix_row(sample, row)[column] - matrix_row(sample, row - 1)[column]);
        step = difference > 0 && difference < step ? difference : step;
    }
    if (FINE_STEPS * step > sqrt(column_variance(sample, column)))
        return;
    for (size_t row = 0; row < sample->rows; row++)
        matrix_row(sample, row)[column] += step * (float)(random_uniform(random) - 0.5);
}

/* Evenly spaced rows, shuffled, since copies are neighbours. */
static Status sample_of(Arena *arena, const Matrix *matrix, Matrix *sample, size_t *distinct) {
    size_t count = min_size(matrix->rows, SAMPLE_ROWS);
    uint32_t *rows;
    TRY(ALLOC(arena, rows, count));
    *distinct = 0;
    for (size_t i = 0; i < count; i++) {
        rows[i] = (uint32_t)(i * matrix->rows / count);
        *distinct += i == 0 || !rows_are_equal(matrix, rows[i - 1], rows[i]);
    }
    random_shuffle(&(Random){0}, rows, count);
    return matrix_select(arena, matrix, rows, count, sample);
}

Status is_one_cloud(const Run *run, const Matrix *matrix, bool *one_cloud) {
    SCOPED(arena_free) Arena scratch = {0};
    Run quiet = run_stage(run, NULL, 0, 0);
    Matrix sample, points;
    float *mean;
    size_t distinct;
    *one_cloud = false;
    TRY(sample_of(&scratch, matrix, &sample, &distinct));
    if (sample.rows < LEAST_ROWS || distinct < LEAST_DISTINCT)
        return STATUS_OK;
    TRY(ALLOC(&scratch, mean, sample.columns));
    TRY(matrix_center(&sample, mean));
    float unit = rescale(&sample);
    Random random = {run->seed};
    for (size_t column = 0; column < sample.columns && sample.columns <= AXES; column++)
        dither(&sample, column, &random);
    TRY(svd_reduce(&quiet, &scratch, &sample, min_size(AXES, sample.columns), 2, &points));
    bool found = has_far_rows(matrix, mean, unit * sqrt(column_variance(&points, 0)));
    size_t most_k = min_size(distinct / ROWS_A_CLUSTER, MOST_K);
    for (size_t k = 2; k <= most_k && !found; k = next_k(k))
        TRY(has_valley(&quiet, &points, k, &found));
    for (size_t axes = 1; axes < 2 * points.columns && !found; axes *= 2)
        TRY(gap_statistic_test(&quiet, &points, min_size(axes, points.columns), most_k, &found));
    *one_cloud = !found;
    return STATUS_OK;
}
