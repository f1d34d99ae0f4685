/* Trains, applies and stores the two classifiers as one. */
#include "classifier.h"

#include "kindred/base/kernel.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/vector.h"

#include <math.h>
#include <string.h>

enum { ROWS_A_CHUNK = 512 };

/* The text's evidence is this times the square of the words' share. */
static const float MOST_TEXT_EVIDENCE = 4000;

/* What it was for themes that were stored without it. */
static const float FIXED_TEXT_EVIDENCE = 100;

/* Keeps a score defined where nothing fits. */
static const float LEAST_TYPICAL_COSINE = 0.01F;

typedef struct {
    Themes themes;
    const ThemeData *data;
    const uint32_t *rows;   /* NULL for all */
    const Loyalty *loyalty; /* or NULL */
    const bool *accepted;   /* [rows of the data]: those known not to be novel; or NULL */
    int32_t *labels;
    float *cosines;
    uint8_t *reasons;
} Matching;

static bool goes_by_vector(const Themes *themes, const ThemeData *data, size_t row) {
    return data->vectors.columns > 0 && (themes->typical_text_cosine == 0 || has_vector(&data->vectors, row));
}

static Status match_chunk(void *context, Chunk chunk) {
    const Matching *job = context;
    const Themes *themes = &job->themes;
    const Matrix *counts = &job->data->counts, *vectors = &job->data->vectors;
    SCOPED(arena_free) Arena scratch = {0};
    float *cosines, *evidence, *direction;
    TRY(ALLOC(&scratch, cosines, themes->k));
    TRY(ALLOC(&scratch, evidence, round_up_to_lanes(themes->k)));
    TRY(ALLOC(&scratch, direction, vectors->columns));
    /* In a loop of its own, whose scattered reads can overlap. */
    for (size_t i = chunk.begin; i < chunk.end; i++)
        job->cosines[i] = novelty_discount(&themes->novelty, job->data, job->rows ? job->rows[i] : i);
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        size_t row = job->rows ? job->rows[i] : i;
        if (counts->columns > 0)
            rocchio_match(&themes->rocchio, sparse_entries(counts, row), cosines);
        bool by_vector = goes_by_vector(themes, job->data, row);
        if (by_vector) {
            discriminant_match(&themes->discriminant, matrix_row(vectors, row), direction, evidence);
            vector_add_scaled(evidence, themes->text_evidence, cosines, themes->k);
        }
        float *merits = by_vector ? evidence : cosines;
        size_t best = vector_greatest_index(merits, themes->k);
        int32_t had = job->loyalty ? job->loyalty->labels[row] : CLUSTER_NONE;
        if (had >= 0 &&
            merits[best] - merits[had] <
                (by_vector ? job->loyalty->evidence : job->loyalty->cosine * themes->typical_cosine))
            best = (size_t)had;
        float cosine = by_vector ? row_dot(&themes->discriminant.centers, best, direction) : cosines[best];
        job->labels[i] = by_vector || cosine > 0 ? (int32_t)best : CLUSTER_NONE;
        job->reasons[i] = job->labels[i] == CLUSTER_NONE ? REASON_NO_TERMS : REASON_NONE;
        job->cosines[i] *= fmaxf(cosine, 0);
        bool settled = job->reasons[i] || (job->accepted && job->accepted[row]);
        if (!settled && is_novel(&themes->novelty, job->data, row, had >= 0, evidence)) {
            job->labels[i] = CLUSTER_NONE;
            job->reasons[i] = REASON_POOR_FIT;
            job->cosines[i] = 0;
        }
    }
    return STATUS_OK;
}

static Status match(const Run *run, Arena *arena, size_t count, Matching *job) {
    SCOPED(arena_free) Arena scratch = {0};
    TRY(rocchio_prepare(&scratch, count, &job->themes.rocchio));
    TRY(ALLOC(arena, job->labels, count));
    TRY(ALLOC(arena, job->cosines, count));
    TRY(ALLOC(arena, job->reasons, count));
    return parallel_for(run, count, ROWS_A_CHUNK, match_chunk, job);
}

static Status find_typical_cosine(const Run *run, const Themes *themes, const ThemeData *data, RowList rows,
                                  float *typical) {
    SCOPED(arena_free) Arena scratch = {0};
    Matching job = {*themes, data, rows.rows, .accepted = themes->novelty.accepted};
    TRY(match(run, &scratch, rows.count, &job));
    double total = 0, assigned = 0;
    for (size_t i = 0; i < rows.count; i++) {
        total += job.cosines[i];
        assigned += job.labels[i] >= 0;
    }
    *typical = fmaxf((float)(total / fmax(assigned, 1)), LEAST_TYPICAL_COSINE);
    return STATUS_OK;
}

/* Labels the distinct rows beyond the sample. If the sample has rows in no theme then so may they, and what
 * fits nothing must not teach a theme its words. */
static Status extend_labels(const Run *run, Arena *arena, const ThemeData *data, const ThemeSpace *space,
                            Themes themes, const int32_t **labels) {
    size_t strays = 0;
    for (size_t i = 0; i < space->sample.count; i++)
        strays += (*labels)[i] < 0;
    if (strays)
        TRY(novelty_learn(run, arena, data, space->sample, *labels, themes.k, &themes.novelty));
    size_t known = space->sample.count, others = space->distinct.count - known;
    Matching job = {themes, data, space->distinct.rows + known, .accepted = themes.novelty.accepted};
    int32_t *all;
    TRY(match(run, arena, others, &job));
    TRY(ALLOC(arena, all, known + others));
    memcpy(all + known, job.labels, others * sizeof *all);
    *labels = memcpy(all, *labels, known * sizeof *all);
    return STATUS_OK;
}

Status themes_learn(const Run *run, Arena *arena, const ThemeData *data, const ThemeSpace *space,
                    const int32_t *labels, size_t k, Themes *themes) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *counts = &data->counts;
    const Embedding *embedding = &space->embedding;
    RowList sample = space->sample, distinct = space->distinct;
    *themes = (Themes){k};
    if (counts->columns > 0)
        TRY(COPY(arena, themes->rocchio.term_weights, space->term_weights, counts->columns));
    bool extended = counts->columns > 0 && distinct.count > sample.count;
    if (data->vectors.columns > 0)
        TRY(discriminant_learn(run, arena, embedding, labels, themes->k, &themes->discriminant));
    if (counts->columns > 0)
        TRY(rocchio_learn(run, extended ? &scratch : arena, counts, sample, labels, themes->k,
                          &themes->rocchio));
    if (data->vectors.columns > 0 && counts->columns > 0) {
        themes->text_evidence = MOST_TEXT_EVIDENCE * embedding->word_share * embedding->word_share;
        TRY(find_typical_cosine(run, themes, &(ThemeData){*counts}, sample, &themes->typical_text_cosine));
    }
    if (extended) {
        TRY(extend_labels(run, &scratch, data, space, *themes, &labels));
        TRY(rocchio_learn(run, arena, counts, distinct, labels, themes->k, &themes->rocchio));
    }
    TRY(novelty_learn(run, arena, data, extended ? distinct : sample, labels, k, &themes->novelty));
    return find_typical_cosine(run, themes, data, sample, &themes->typical_cosine);
}

static Status assign(const Run *run, Arena *arena, Matching job, Assignments *assignments) {
    const Themes *themes = &job.themes;
    const ThemeData *data = job.data;
    size_t rows = theme_data_rows(data);
    TRY(match(run, arena, rows, &job));
    *assignments = (Assignments){.labels = job.labels, .reasons = job.reasons, .scores = job.cosines};
    for (size_t row = 0; row < rows; row++) {
        bool lacks_vector = data->vectors.columns > 0 && !goes_by_vector(themes, data, row);
        float typical = lacks_vector ? themes->typical_text_cosine : themes->typical_cosine;
        assignments->scores[row] = job.cosines[row] / (job.cosines[row] + typical);
    }
    return STATUS_OK;
}

Status themes_assign(const Run *run, Arena *arena, const Themes *themes, const ThemeData *data,
                     const Loyalty *loyalty, Assignments *assignments) {
    return assign(run, arena, (Matching){*themes, data, .loyalty = loyalty}, assignments);
}

Status themes_assign_own(const Run *run, Arena *arena, const Themes *themes, const ThemeData *data,
                         Assignments *assignments) {
    return assign(run, arena, (Matching){*themes, data, .accepted = themes->novelty.accepted}, assignments);
}

Status themes_save(const Themes *themes, const ThemeData *data, Bundle *bundle) {
    TRY(bundle_put_size(bundle, "k", themes->k));
    TRY(bundle_put_copy(bundle, "typical_cosine", ARRAY_F32, &themes->typical_cosine, 1));
    if (data->counts.columns > 0 && data->vectors.columns > 0) {
        TRY(bundle_put_copy(bundle, "text_evidence", ARRAY_F32, &themes->text_evidence, 1));
        TRY(bundle_put_copy(bundle, "typical_text_cosine", ARRAY_F32, &themes->typical_text_cosine, 1));
    }
    if (data->counts.columns > 0)
        TRY(rocchio_save(&themes->rocchio, bundle));
    TRY(novelty_save(&themes->novelty, bundle));
    return data->vectors.columns > 0 ? discriminant_save(&themes->discriminant, bundle) : STATUS_OK;
}

static Status get_float(const Bundle *bundle, const char *name, float *value) {
    float *stored;
    TRY(BUNDLE_GET(bundle, name, stored, 1));
    *value = *stored;
    return STATUS_OK;
}

Status themes_load(const Bundle *bundle, const ThemeData *data, Themes *themes) {
    *themes = (Themes){.text_evidence = FIXED_TEXT_EVIDENCE};
    TRY(bundle_get_size(bundle, "k", &themes->k));
    TRY(get_float(bundle, "typical_cosine", &themes->typical_cosine));
    if (bundle_find(bundle, "text_evidence")) {
        TRY(get_float(bundle, "text_evidence", &themes->text_evidence));
        TRY(get_float(bundle, "typical_text_cosine", &themes->typical_text_cosine));
    }
    if (data->counts.columns > 0)
        TRY(rocchio_load(bundle, data->counts.columns, themes->k, &themes->rocchio));
    TRY(novelty_load(bundle, data, themes->k, &themes->novelty));
    size_t dimensions = data->vectors.columns;
    return dimensions > 0 ? discriminant_load(bundle, dimensions, themes->k, &themes->discriminant)
                          : STATUS_OK;
}
