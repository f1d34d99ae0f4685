/* Trains, applies and stores the two classifiers as one. */
#include "classifier.h"

#include "kindred/base/kernel.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/vector.h"

#include <math.h>
#include <string.h>

enum { ROWS_A_CHUNK = 512 };

/* What a text's cosine with a theme is worth beside its vector's log likelihood. */
static const float TEXT_EVIDENCE = 100;
static const float LEAST_TYPICAL_COSINE = 0.01F;

typedef struct {
    const Themes *themes;
    const ThemeData *data;
    const uint32_t *rows; /* NULL for all */
    int32_t *labels;
    float *cosines;
} Matching;

static Status match_chunk(void *context, Chunk chunk) {
    const Matching *job = context;
    const Themes *themes = job->themes;
    const Matrix *counts = &job->data->counts, *vectors = &job->data->vectors;
    SCOPED(arena_free) Arena scratch = {0};
    float *cosines, *evidence, *direction;
    TRY(ALLOC(&scratch, cosines, themes->k));
    TRY(ALLOC(&scratch, evidence, round_up_to_lanes(themes->k)));
    TRY(ALLOC(&scratch, direction, vectors->columns));
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        size_t row = job->rows ? job->rows[i] : i;
        if (counts->columns > 0)
            rocchio_match(&themes->rocchio, sparse_entries(counts, row), cosines);
        if (vectors->columns > 0) {
            discriminant_match(&themes->discriminant, matrix_row(vectors, row), direction, evidence);
            vector_add_scaled(evidence, TEXT_EVIDENCE, cosines, themes->k);
        }
        size_t best = vector_greatest_index(vectors->columns > 0 ? evidence : cosines, themes->k);
        float cosine =
            vectors->columns > 0 ? row_dot(&themes->discriminant.centers, best, direction) : cosines[best];
        job->labels[i] = vectors->columns > 0 || cosine > 0 ? (int32_t)best : CLUSTER_NONE;
        job->cosines[i] = fmaxf(cosine, 0);
    }
    return STATUS_OK;
}

static Status match(const Run *run, Arena *arena, size_t count, Matching *job) {
    TRY(ALLOC(arena, job->labels, count));
    TRY(ALLOC(arena, job->cosines, count));
    return parallel_for(run, count, ROWS_A_CHUNK, match_chunk, job);
}

Status themes_learn(const Run *run, Arena *arena, const ThemeData *data, RowList distinct,
                    const Embedding *embedding, const int32_t *labels, Themes *themes) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *counts = &data->counts;
    RowList sample = {embedding->points.rows, distinct.rows};
    bool extended = data->vectors.columns == 0 && distinct.count > sample.count;
    Matching job = {themes, data, distinct.rows};
    if (data->vectors.columns > 0)
        TRY(discriminant_learn(run, arena, embedding, labels, themes->k, &themes->discriminant));
    if (counts->columns > 0)
        TRY(rocchio_learn(run, extended ? &scratch : arena, counts, sample, labels, themes->k,
                          &themes->rocchio));
    if (extended) {
        TRY(match(run, &scratch, distinct.count, &job));
        memcpy(job.labels, labels, sample.count * sizeof *labels);
        TRY(rocchio_learn(run, arena, counts, distinct, job.labels, themes->k, &themes->rocchio));
    }
    TRY(match(run, &scratch, sample.count, &job));
    double total = 0;
    for (size_t i = 0; i < sample.count; i++)
        total += job.cosines[i];
    themes->typical_cosine = fmaxf((float)(total / (double)sample.count), LEAST_TYPICAL_COSINE);
    return STATUS_OK;
}

Status themes_assign(const Run *run, Arena *arena, const Themes *themes, const ThemeData *data,
                     Assignments *assignments) {
    size_t rows = theme_data_rows(data);
    Matching job = {themes, data};
    TRY(match(run, arena, rows, &job));
    *assignments = (Assignments){.labels = job.labels, .scores = job.cosines};
    TRY(ALLOC(arena, assignments->reasons, rows));
    for (size_t row = 0; row < rows; row++) {
        assignments->scores[row] = job.cosines[row] / (job.cosines[row] + themes->typical_cosine);
        assignments->reasons[row] = job.labels[row] == CLUSTER_NONE ? REASON_NO_TERMS : REASON_NONE;
    }
    return STATUS_OK;
}

Status themes_save(const Themes *themes, const ThemeData *data, Bundle *bundle) {
    TRY(bundle_put_size(bundle, "k", themes->k));
    TRY(bundle_put_copy(bundle, "typical_cosine", ARRAY_F32, &themes->typical_cosine, 1));
    if (data->counts.columns > 0)
        TRY(rocchio_save(&themes->rocchio, bundle));
    return data->vectors.columns > 0 ? discriminant_save(&themes->discriminant, bundle) : STATUS_OK;
}

Status themes_load(const Bundle *bundle, const ThemeData *data, Themes *themes) {
    float *typical_cosine;
    *themes = (Themes){0};
    TRY(bundle_get_size(bundle, "k", &themes->k));
    TRY(BUNDLE_GET(bundle, "typical_cosine", typical_cosine, 1));
    themes->typical_cosine = *typical_cosine;
    if (data->counts.columns > 0)
        TRY(rocchio_load(bundle, data->counts.columns, themes->k, &themes->rocchio));
    size_t dimensions = data->vectors.columns;
    return dimensions > 0 ? discriminant_load(bundle, dimensions, themes->k, &themes->discriminant)
                          : STATUS_OK;
}
