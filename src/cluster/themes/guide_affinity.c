/* Compares the sample with the guides by whole vectors and words, which keep what the embedding blurs. */
#include "guided_rows.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/top_k.h"
#include "term_weights.h"

#include <math.h>

enum { MOST_NEIGHBOURS = 10, ROWS_A_NEIGHBOUR = 4 };

/* The squared length of a row's words beside its unit vector, for a share of 1. */
static const float WORDS_BESIDE_VECTOR = 0.6F;

/* Of the soft maximum. */
static const float SHARPNESS = 13;

typedef struct {
    const Run *run;
    const Guides *guides;
    size_t rows, neighbours;
    Matrix vectors, terms; /* the sample's rows, then the guides'; side by side they are at most 1 long */
    Matrix by_term;        /* the sample's `terms`, transposed */
    Grouping by_theme;     /* of the guides */
    Affinity *affinity;
} Comparison;

static void scale(Matrix *matrix, float factor) {
    for (size_t i = 0; i < matrix_stored(matrix); i++)
        matrix->values[i] *= factor;
}

static float square_of(const Comparison *comparison, size_t row) {
    return (comparison->vectors.columns ? row_squared_norm(&comparison->vectors, row) : 0) +
           (comparison->terms.columns ? row_squared_norm(&comparison->terms, row) : 0);
}

/* A sum of rows is an array of this many floats: the vector, then the terms. */
static size_t width_of(const Comparison *comparison) {
    return comparison->vectors.columns + comparison->terms.columns;
}

static void sum_add(const Comparison *comparison, size_t row, float weight, float *sum) {
    if (comparison->vectors.columns)
        row_add_scaled(&comparison->vectors, row, weight, sum);
    if (comparison->terms.columns)
        row_add_scaled(&comparison->terms, row, weight, sum + comparison->vectors.columns);
}

static float sum_dot(const Comparison *comparison, size_t row, const float *sum) {
    size_t dimensions = comparison->vectors.columns;
    return (dimensions ? row_dot(&comparison->vectors, row, sum) : 0) +
           (comparison->terms.columns ? row_dot(&comparison->terms, row, sum + dimensions) : 0);
}

/* Fills cosines[rows] from a sum that is at most 1 long, and leaves it empty. */
static void sum_match(const Comparison *comparison, float *sum, float *cosines) {
    size_t dimensions = comparison->vectors.columns;
    for (size_t row = 0; row < comparison->rows; row++)
        cosines[row] = dimensions ? row_dot(&comparison->vectors, row, sum) : 0;
    for (size_t term = 0; term < comparison->terms.columns; term++)
        if (sum[dimensions + term] != 0)
            row_add_scaled(&comparison->by_term, term, sum[dimensions + term], cosines);
    memset(sum, 0, width_of(comparison) * sizeof *sum);
}

/* Fills nearest[neighbours] with rows whose cosine is above zero, negated as a distance. Returns how many. */
static size_t find_nearest(const Comparison *comparison, const float *cosines, Neighbour *nearest) {
    size_t count = 0;
    memset(nearest, 0, comparison->neighbours * sizeof *nearest);
    for (uint32_t row = 0; row < comparison->rows; row++)
        top_k_insert(nearest, comparison->neighbours, (Neighbour){-cosines[row], row});
    while (count < comparison->neighbours && nearest[count].distance < 0)
        count++;
    return count;
}

/* Beside examples, a label counts as far as it resembles them, since it may be a code or a pet name. */
static void weigh_guides(const Comparison *comparison, const uint32_t *guides, size_t count, float *sum,
                         float *weights) {
    const uint8_t *kinds = comparison->guides->kinds;
    size_t examples = 0;
    for (size_t i = 0; i < count; i++)
        if (kinds[guides[i]] == GUIDE_EXAMPLE && ++examples)
            sum_add(comparison, comparison->rows + guides[i], 1, sum);
    vector_normalize(sum, width_of(comparison));
    for (size_t i = 0; i < count; i++)
        weights[i] = examples && kinds[guides[i]] == GUIDE_NAME
                         ? fminf(fmaxf(2 * sum_dot(comparison, comparison->rows + guides[i], sum), 0), 1)
                         : 1;
    memset(sum, 0, width_of(comparison) * sizeof *sum);
}

static Status compare_theme(void *context, Chunk chunk) {
    SCOPED(arena_free) Arena scratch = {0};
    const Comparison *comparison = context;
    Affinity *affinity = comparison->affinity;
    size_t theme = chunk.begin, rows = comparison->rows, count = group_size(&comparison->by_theme, theme);
    const uint32_t *guides = comparison->by_theme.members + comparison->by_theme.starts[theme];
    float *sum, *weights, *cosines, *kernels, total = 1e-9F, landed = 1e-9F;
    Neighbour nearest[MOST_NEIGHBOURS];
    TRY(ALLOC(&scratch, sum, width_of(comparison)));
    TRY(ALLOC(&scratch, weights, count));
    TRY(ALLOC(&scratch, cosines, rows));
    TRY(ALLOC(&scratch, kernels, rows));
    weigh_guides(comparison, guides, count, sum, weights);
    for (size_t i = 0; i < count; total += weights[i++]) {
        TRY(run_check(comparison->run));
        sum_add(comparison, rows + guides[i], 1, sum);
        sum_match(comparison, sum, cosines);
        for (size_t row = 0; row < rows; row++)
            kernels[row] += weights[i] * expf(SHARPNESS * cosines[row]);
        for (size_t place = find_nearest(comparison, cosines, nearest); place-- > 0; landed += weights[i])
            matrix_row(&affinity->landings, nearest[place].point)[theme] += weights[i];
    }
    /* Their mean is made as long as they are on average. */
    float length = 0;
    for (size_t i = 0; i < count; i++) {
        sum_add(comparison, rows + guides[i], weights[i], sum);
        length += weights[i] / total * sqrtf(square_of(comparison, rows + guides[i]));
    }
    vector_normalize(sum, width_of(comparison));
    scale(&(Matrix){1, width_of(comparison), sum}, length);
    sum_match(comparison, sum, cosines);
    for (size_t row = 0; row < rows; row++) {
        matrix_row(&affinity->to_center, row)[theme] = cosines[row];
        matrix_row(&affinity->to_nearest, row)[theme] = count ? logf(kernels[row] / total) / SHARPNESS : 0;
        matrix_row(&affinity->landings, row)[theme] /= landed;
    }
    for (size_t found = find_nearest(comparison, cosines, nearest), place = 0; place < found; place++)
        affinity->closest[theme] -= nearest[place].distance / (float)found;
    return STATUS_OK;
}

static void compare_unguided(const Comparison *comparison, const uint32_t *rows, size_t count, float *sum,
                             float *of_theme) {
    Affinity *affinity = comparison->affinity;
    memset(sum, 0, width_of(comparison) * sizeof *sum);
    for (size_t i = 0; i < count; i++)
        sum_add(comparison, rows[i], 1, sum);
    float square = vector_dot(sum, sum, width_of(comparison));
    for (size_t i = 0; i < count && square > 0; i++) {
        float own = square_of(comparison, rows[i]);
        float dot = sum_dot(comparison, rows[i], sum);
        affinity->to_own[rows[i]] = (dot - own) / sqrtf(fmaxf(square - 2 * dot + own, 1e-3F));
        row_add_scaled(&affinity->to_center, rows[i], 1 / sqrtf(square), of_theme);
    }
}

/* A text on another subject has nothing of the corpus's mean. Taking that away all the same would make it
 * like every unusual document, so a guide loses only what it has. What an encoded one had outside the
 * corpus's axes still counts in its length. */
static void center_guide(const float *vector, bool was_unit, const float *mean, size_t dimensions,
                         float *direction) {
    float square = vector_dot(vector, vector, dimensions), whole = was_unit ? fmaxf(square, 1) : square;
    float along = vector_dot(vector, mean, dimensions) / fmaxf(vector_dot(mean, mean, dimensions), 1e-9F);
    memcpy(direction, vector, dimensions * sizeof *vector);
    vector_add_scaled(direction, -fminf(fmaxf(along, 0), sqrtf(whole)), mean, dimensions);
    float length = sqrtf(fmaxf(vector_dot(direction, direction, dimensions) + whole - square, 1e-12F));
    for (size_t i = 0; i < dimensions; i++)
        direction[i] /= length;
}

static Status place_rows(Arena *arena, const ThemeData *joined, const ThemeSpace *space,
                         Comparison *comparison) {
    RowList all = {theme_data_rows(joined)};
    WeightedRows weighted = {0};
    float words = WORDS_BESIDE_VECTOR * space->embedding.word_share;
    TRY(all_rows(arena, all.count, &all.rows));
    if (joined->counts.columns > 0)
        TRY(term_weights_apply(comparison->run, arena, &joined->counts, all, space->term_weights, &weighted));
    comparison->terms = weighted.matrix;
    if (joined->vectors.columns > 0) {
        TRY(guided_rows_center(arena, &joined->vectors, all, &space->embedding, &comparison->vectors));
        for (size_t row = comparison->rows; row < all.count; row++)
            center_guide(matrix_row(&joined->vectors, row), joined->from_text && joined->mapped,
                         space->embedding.vector_mean, joined->vectors.columns,
                         matrix_row(&comparison->vectors, row));
        scale(&comparison->vectors, sqrtf(1 / (1 + words)));
        for (size_t row = 0; weighted.matrix.starts && row < all.count; row++)
            for (size_t at = weighted.matrix.starts[row]; at < weighted.matrix.starts[row + 1]; at++)
                comparison->terms.values[at] *=
                    has_vector(&joined->vectors, row) ? sqrtf(words / (1 + words)) : 1;
    }
    Matrix sample = comparison->terms;
    sample.rows = comparison->rows;
    return sample.columns ? matrix_transpose(arena, &sample, &comparison->by_term) : STATUS_OK;
}

Status affinity_measure(const Run *run, Arena *arena, const ThemeData *joined, const ThemeSpace *space,
                        const Guides *guides, const int32_t *unguided, size_t unguided_k,
                        Affinity *affinity) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = space->sample.count, given = guides->given;
    size_t neighbours = rows / (ROWS_A_NEIGHBOUR * max_size(given, unguided_k));
    Comparison comparison = {run, guides, rows, min_size(MOST_NEIGHBOURS, max_size(1, neighbours)),
                             .affinity = affinity};
    Grouping members;
    float *sum;
    TRY(matrix_create(arena, rows, given, &affinity->to_center));
    TRY(matrix_create(arena, rows, given, &affinity->to_nearest));
    TRY(matrix_create(arena, rows, given, &affinity->landings));
    TRY(matrix_create(arena, unguided_k, given, &affinity->of_themes));
    TRY(ALLOC(arena, affinity->closest, given));
    TRY(ALLOC(arena, affinity->to_own, rows));
    TRY(place_rows(&scratch, joined, space, &comparison));
    TRY(group_by_label(&scratch, guides->themes, guides->count, given, &comparison.by_theme));
    TRY(parallel_for(run, given, 1, compare_theme, &comparison));
    TRY(group_by_label(&scratch, unguided, rows, unguided_k, &members));
    TRY(ALLOC(&scratch, sum, width_of(&comparison)));
    for (size_t theme = 0; theme < unguided_k; theme++)
        compare_unguided(&comparison, members.members + members.starts[theme], group_size(&members, theme),
                         sum, matrix_row(&affinity->of_themes, theme));
    return STATUS_OK;
}
