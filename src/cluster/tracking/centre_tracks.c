/* Assigns documents by a refit that was stored in formats 4 to 7, until the monitor's next one. Its themes
 * are centres, and a document joins the nearest whose floor its cosine exceeds. */
#include "kindred/base/parallel.h"
#include "kindred/linalg/row_product.h"
#include "kindred/linalg/vector.h"
#include "tracking_steps.h"

enum { ROWS_A_CHUNK = 1024 };

static void weigh_row(const Features *features, size_t row, float rarest, float *values) {
    Entries counts = matrix_entries(&features->term_counts, row);
    float square = (float)features->unknown_terms[features->row_documents[row]] * rarest * rarest;
    for (size_t i = 0; i < counts.count; i++) {
        values[i] = sublinear_tf(counts.values[i]) * features->vocabulary.idf[counts.indices[i]];
        square += values[i] * values[i];
    }
    for (size_t i = 0; square > 0 && i < counts.count; i++)
        values[i] /= sqrtf(square);
}

/* Without the direction of their mean, unrelated texts' vectors are at right angles, as their terms are. The
 * two count alike: vectors alone would miss a new event that is of the same kind as an old one. */
static void append_meaning(const Features *features, size_t row, Matrix *points) {
    size_t columns = features->matrix.columns, terms = features->vocabulary.count;
    size_t start = points->starts[row], end = points->starts[row + 1] - columns;
    float *vector = points->values + end;
    for (size_t column = 0; column < columns; column++)
        points->indices[end + column] = (uint32_t)(terms + column);
    if (row_squared_norm(&features->matrix, row) == 0)
        return;
    memcpy(vector, matrix_row(&features->matrix, row), columns * sizeof *vector);
    const float *mean = features->mean_vector;
    float common = vector_dot(mean, mean, columns), scale = 1 / sqrtf(fmaxf(1 - common, 0.01F));
    /* The map makes a text on an unknown subject look like the known ones, by the words that it does know. */
    if (features->mapped && features->unknown_terms[features->row_documents[row]])
        scale *= sqrtf(vector_dot(points->values + start, points->values + start, end - start));
    vector_add_scaled(vector, -vector_dot(vector, mean, columns) / fmaxf(common, 1e-6F), mean, columns);
    for (size_t column = 0; column < columns; column++)
        vector[column] *= scale;
    for (size_t at = start; at < end + columns; at++)
        points->values[at] *= (float)M_SQRT1_2;
}

static Status make_points(const Run *run, Arena *arena, const Features *features, Matrix *points) {
    if (!matrix_is_sparse(&features->matrix) && !features->mean_vector)
        return matrix_unit_rows(run, arena, &features->matrix, points);
    const Matrix *counts = &features->term_counts;
    size_t added = features->mean_vector ? features->matrix.columns : 0;
    float rarest = 0;
    for (size_t term = 0; term < features->vocabulary.count; term++)
        rarest = features->vocabulary.idf[term] > rarest ? features->vocabulary.idf[term] : rarest;
    TRY(matrix_create_sparse(arena, counts->rows, counts->columns + added,
                             matrix_stored(counts) + counts->rows * added, points));
    for (size_t row = 0; row < points->rows; row++) {
        Entries entries = sparse_entries(counts, row);
        points->starts[row + 1] = points->starts[row] + entries.count + added;
        memcpy(points->indices + points->starts[row], entries.indices,
               entries.count * sizeof *entries.indices);
        weigh_row(features, row, rarest, points->values + points->starts[row]);
        if (added)
            append_meaning(features, row, points);
    }
    return STATUS_OK;
}

typedef struct {
    size_t k;
    Matrix centers, points;
    float *typical, *spread, *floor;
    Assignments *assignments;
} Assigning;

static Status assign_chunk(void *context, Chunk chunk) {
    const Assigning *job = context;
    SCOPED(arena_free) Arena scratch = {0};
    float *cosines;
    TRY(ALLOC(&scratch, cosines, job->centers.columns));
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        (matrix_is_sparse(&job->centers) ? row_times_sparse_table : row_times_table)(
            matrix_entries(&job->points, row), &job->centers, cosines);
        float best = 0;
        job->assignments->labels[row] = CLUSTER_NONE;
        for (size_t theme = 0; theme < job->k; theme++)
            if (cosines[theme] > best && cosines[theme] > job->floor[theme] && job->spread[theme] > 0) {
                best = cosines[theme];
                job->assignments->labels[row] = (int32_t)theme;
                job->assignments->scores[row] = best / (best + fmaxf(job->typical[theme], 0));
            }
    }
    return STATUS_OK;
}

Status centre_tracks_assign(const Run *run, Arena *arena, const Tracks *tracks, const Features *features,
                            Assignments *assignments) {
    SCOPED(arena_free) Arena scratch = {0};
    Assigning job = {tracks->k, .assignments = assignments};
    TRY(BUNDLE_GET(&tracks->state, "typical", job.typical, job.k));
    TRY(BUNDLE_GET(&tracks->state, "spread", job.spread, job.k));
    TRY(BUNDLE_GET(&tracks->state, "floor", job.floor, job.k));
    TRY(matrix_load(&tracks->state, "centers", &job.centers));
    if (job.centers.columns < job.k)
        return FAIL(STATUS_DAMAGED, "damaged", "Some of the stored themes have no centre.");
    TRY(ALLOC(arena, assignments->labels, features->rows));
    TRY(ALLOC(arena, assignments->scores, features->rows));
    TRY(make_points(run, &scratch, features, &job.points));
    return parallel_for(run, features->rows, ROWS_A_CHUNK, assign_chunk, &job);
}
