/* Assigns documents to finished themes, and stores those themes. */
#include "kindred/base/parallel.h"
#include "kindred/linalg/row_product.h"
#include "kindred/linalg/vector.h"
#include "tracking_steps.h"

enum { ROWS_A_CHUNK = 1024 };

/* In spreads: how much better another theme must be for a settled document to move. */
static const float HYSTERESIS = 1.5F;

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

Status tracks_points(const Run *run, Arena *arena, const Features *features, Matrix *points) {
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

int32_t tracks_choose(const Tracks *tracks, const float *cosines, const float *priors, int32_t settled) {
    int32_t best = CLUSTER_NONE;
    float best_merit = -INFINITY;
    for (size_t theme = 0; theme < tracks->k; theme++) {
        float cosine = cosines[theme], merit = cosine + (priors ? priors[theme] : 0);
        if (merit > best_merit && cosine > 0 && cosine > tracks->floor[theme] && tracks->spread[theme] > 0) {
            best = (int32_t)theme;
            best_merit = merit;
        }
    }
    if (settled < 0 || tracks->spread[settled] <= 0)
        return best;
    return best >= 0 && cosines[best] > cosines[settled] + HYSTERESIS * tracks->spread[settled] ? best
                                                                                                : settled;
}

typedef struct {
    const Tracks *tracks;
    const Features *features;
    const int32_t *settled;
    Assignments *assignments;
    Matrix points;
} Assigning;

static Status assign_chunk(void *context, Chunk chunk) {
    const Assigning *job = context;
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *centers = &job->tracks->centers;
    float *cosines;
    TRY(ALLOC(&scratch, cosines, centers->columns));
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        (matrix_is_sparse(centers) ? row_times_sparse_table
                                   : row_times_table)(matrix_entries(&job->points, row), centers, cosines);
        int32_t settled = job->settled ? job->settled[job->features->row_documents[row]] : CLUSTER_NONE;
        int32_t theme = job->assignments->labels[row] = tracks_choose(job->tracks, cosines, NULL, settled);
        if (theme != CLUSTER_NONE)
            job->assignments->scores[row] = tracks_score(job->tracks, (size_t)theme, cosines[theme]);
    }
    return STATUS_OK;
}

Status tracks_assign(const Run *run, Arena *arena, const Tracks *tracks, const Features *features,
                     const int32_t *settled, Assignments *assignments) {
    *assignments = (Assignments){0};
    if (!features->rows)
        return STATUS_OK;
    TRY(ALLOC(arena, assignments->labels, features->rows));
    TRY(ALLOC(arena, assignments->scores, features->rows));
    SCOPED(arena_free) Arena scratch = {0};
    Assigning job = {tracks, features, settled, assignments};
    TRY(tracks_points(run, &scratch, features, &job.points));
    if (job.points.columns != tracks->centers.rows)
        return FAIL(STATUS_DAMAGED, "damaged", "The stored themes do not match their features.");
    return parallel_for(run, features->rows, ROWS_A_CHUNK, assign_chunk, &job);
}

Status tracks_save(const Tracks *tracks, Bundle *bundle) {
    TRY(bundle_put_size(bundle, "tracks.k", tracks->k));
    TRY(BUNDLE_PUT(bundle, "tracks.typical", tracks->typical, tracks->k));
    TRY(BUNDLE_PUT(bundle, "tracks.spread", tracks->spread, tracks->k));
    TRY(BUNDLE_PUT(bundle, "tracks.floor", tracks->floor, tracks->k));
    return matrix_save(&tracks->centers, "tracks.centers", bundle);
}

Status tracks_load(const Bundle *bundle, Tracks *tracks) {
    TRY(bundle_get_size(bundle, "tracks.k", &tracks->k));
    TRY(BUNDLE_GET(bundle, "tracks.typical", tracks->typical, tracks->k));
    TRY(BUNDLE_GET(bundle, "tracks.spread", tracks->spread, tracks->k));
    TRY(BUNDLE_GET(bundle, "tracks.floor", tracks->floor, tracks->k));
    TRY(matrix_load(bundle, "tracks.centers", &tracks->centers));
    return tracks->centers.columns >= tracks->k
               ? STATUS_OK
               : FAIL(STATUS_DAMAGED, "damaged", "Some of the stored themes have no centre.");
}
