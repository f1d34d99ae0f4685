/* Runs the steps that guided.h lists. */
#include "guided_rows.h"

#include "kindred/base/numbers.h"

/* Where the data shows far fewer themes than the list has, what it leaves out is sought in this many. */
static size_t finer_than(size_t given) {
    return 2 * given;
}

Status partition_unguided(const Run *run, Arena *arena, const ThemeSpace *space, size_t given, bool choose,
                          Fit *fit, int32_t *labels) {
    size_t least = min_size(finer_than(given), space->most_k);
    fit->k = space->most_k;
    TRY(themes_partition(run, arena, &space->embedding, choose && least < space->most_k, fit, labels));
    if (!choose || fit->k == space->most_k || 4 * fit->k >= 3 * given)
        return STATUS_OK;
    Run again = run_stage(run, NULL, 1, 1);
    fit->k = least;
    return themes_partition(&again, arena, &space->embedding, false, fit, labels);
}

Status guided_fit(const Run *run, Arena *arena, const ThemeData *data, const Guides *guides, size_t k,
                  size_t max_k, Themes *themes, Fit *fit) {
    SCOPED(arena_free) Arena scratch = {0};
    Run projecting = run_stage(run, "embedding", 0, 0.4), partitioning = run_stage(run, NULL, 0.4, 0.8);
    Run guiding = run_stage(run, "clustering", 0.8, 0.95);
    size_t finer = finer_than(guides->given), total = guides->closed ? 0 : k;
    ThemeSpace space;
    Fit unguided = *fit;
    int32_t *found, *labels;
    TRY(theme_space_create(&projecting, &scratch, data, (RowList){0}, total > guides->given ? total : 0,
                           max_size(max_k, finer), &space));
    TRY(ALLOC(&scratch, found, space.sample.count));
    TRY(ALLOC(&scratch, labels, space.sample.count));
    TRY(partition_unguided(&partitioning, &scratch, &space, guides->given, total <= guides->given, &unguided,
                           found));
    TRY(guided_partition(&guiding, data, &space, guides, found, unguided.k, NULL, max_k, &total, labels));
    TRY(guided_learn(&guiding, arena, data, &space, guides, labels, total, themes));
    fit->k = total;
    TRY(matrix_copy(arena, &space.embedding.points, &fit->space));
    return COPY(arena, fit->space_rows, space.sample.rows, space.sample.count);
}

size_t guided_fit_memory(const Shape *shape) {
    enum { MOST_SAMPLE = 30000, TABLES = 7, COPIES = 3 };
    Shape largest = *shape;
    largest.k = max_size(shape->k, finer_than(shape->given));
    size_t row_bytes = TABLES * shape->given * sizeof(float) + COPIES * shape_row_bytes(shape);
    return themes_fit_memory(&largest) + min_size(shape->rows, MOST_SAMPLE) * row_bytes +
           min_size(shape->rows * shape_row_bytes(shape), MOST_COPIED_BYTES);
}
