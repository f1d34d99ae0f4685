/* A long list of themes that is mostly shades of a few subjects reads better as those subjects, with the
 * shades as their sub-themes. A list of unrelated themes stays as long as it is. */
#include "relatives.h"

#include "kindred/linalg/vector.h"

#include <math.h>
#include <string.h>

/* A list that is only a little too long gains less than its merges lose. */
enum { READABLE_THEMES = 25, LONGEST_KEPT = 30 };

/* Between the means of two themes' points, which are centred. */
static const float RELATED_COSINE = 0.35F;

typedef struct {
    size_t first, second; /* the first is the lower */
    float cosine;
} Pair;

/* A row of zeros has no cosine, and so is in no pair. */
static Pair closest_pair(const Matrix *sums, float *lengths) {
    Pair best = {.cosine = -1};
    for (size_t second = 0; second < sums->rows; second++) {
        lengths[second] = sqrtf(row_squared_norm(sums, second));
        for (size_t first = 0; first < second; first++) {
            float product = row_dot(sums, first, matrix_row(sums, second));
            if (product > 0 && product > best.cosine * lengths[first] * lengths[second])
                best = (Pair){first, second, product / (lengths[first] * lengths[second])};
        }
    }
    return best;
}

Status relatives_merge(const Run *run, const Matrix *points, size_t broad, int32_t *labels, size_t *k) {
    if (*k <= LONGEST_KEPT)
        return STATUS_OK;
    SCOPED(arena_free) Arena scratch = {0};
    Matrix sums;
    float *lengths;
    uint32_t *parents, *numbers, count = 0;
    TRY(matrix_create(&scratch, *k, points->columns, &sums));
    TRY(ALLOC(&scratch, lengths, *k));
    TRY(ALLOC(&scratch, numbers, *k));
    TRY(all_rows(&scratch, *k, &parents));
    for (size_t row = 0; row < points->rows; row++)
        if ((size_t)labels[row] < broad)
            row_add_scaled(points, row, 1, matrix_row(&sums, (size_t)labels[row]));
    for (size_t left = *k; left > READABLE_THEMES; left--) {
        TRY(run_check(run));
        Pair pair = closest_pair(&sums, lengths);
        if (pair.cosine < RELATED_COSINE)
            return STATUS_OK;
        row_add_scaled(&sums, pair.second, 1, matrix_row(&sums, pair.first));
        memset(matrix_row(&sums, pair.second), 0, sums.columns * sizeof(float));
        parents[pair.second] = (uint32_t)pair.first;
    }
    for (size_t theme = 0; theme < *k; theme++)
        numbers[theme] = parents[theme] == theme ? count++ : numbers[parents[theme]];
    for (size_t row = 0; row < points->rows; row++)
        labels[row] = (int32_t)numbers[labels[row]];
    *k = count;
    return STATUS_OK;
}
