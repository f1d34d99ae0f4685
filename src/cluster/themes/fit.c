/* Runs the steps that themes.h lists. */
#include "classifier.h"

/* Among repeated answers, a vector decides only what the words leave open. */
static const float DECISIVE_EVIDENCE = 1e7F;

Status themes_fit(const Run *run, Arena *arena, const ThemeData *data, RowList repeats, size_t k,
                  size_t max_k, Themes *themes, Fit *fit) {
    SCOPED(arena_free) Arena scratch = {0};
    ThemeSpace space;
    Run projecting = run_stage(run, "embedding", 0, 0.45), partitioning = run_stage(run, NULL, 0.45, 0.95);
    TRY(theme_space_create(&projecting, &scratch, data, repeats, k, max_k, &space));
    int32_t *labels;
    TRY(ALLOC(&scratch, labels, space.sample.count));
    fit->k = space.most_k;
    TRY(themes_partition(&partitioning, arena, &space.embedding, !k && !repeats.count, fit, labels));
    if (data->vectors.columns == 0)
        TRY(warn_if_disconnected(run, &data->counts, space.sample, labels, fit->k));
    TRY(themes_learn(run, arena, data, &space, labels, fit->k, themes));
    if (repeats.count && data->from_text)
        themes->text_evidence = DECISIVE_EVIDENCE;
    /* A space with one point for each cluster has nothing to measure. */
    if (repeats.count)
        return STATUS_OK;

    TRY(matrix_copy(arena, &space.embedding.points, &fit->space));
    return COPY(arena, fit->space_rows, space.sample.rows, space.sample.count);
}
