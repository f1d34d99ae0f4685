/* From an algorithm's own cluster numbers to the public ones. */
#include "clustering_steps.h"

#include "kindred/base/sort.h"

static const char NUMBERS[] = "clustering.numbers";

/* Rewrites a row of weights, [count], as [kept] at `target`, which may overlap it. Returns the heaviest. */
static int32_t renumber_weights(const float *weights, const int32_t *numbers, size_t count, size_t kept,
                                float *spare, float *target) {
    float total = 0;
    for (size_t cluster = 0; cluster < count; cluster++)
        if (numbers[cluster] >= 0)
            total += spare[numbers[cluster]] = weights[cluster];
    int32_t heaviest = CLUSTER_NONE;
    for (size_t cluster = 0; cluster < kept; cluster++) {
        target[cluster] = kept < count && total > 0 ? spare[cluster] / total : spare[cluster];
        if (spare[cluster] > (heaviest < 0 ? 0 : spare[heaviest]))
            heaviest = (int32_t)cluster;
    }
    return heaviest;
}

static Status renumber_rows(Arena *arena, const int32_t *numbers, size_t count, size_t rows,
                            Assignments *assignments) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t kept = 0;
    for (size_t cluster = 0; cluster < count; cluster++)
        kept += numbers[cluster] >= 0;
    float *spare, *weights = assignments->weights;
    TRY(ALLOC(&scratch, spare, kept));
    for (size_t row = 0; row < rows; row++) {
        int32_t heaviest = CLUSTER_NONE, *label = &assignments->labels[row];
        if (weights)
            heaviest =
                renumber_weights(weights + row * count, numbers, count, kept, spare, weights + row * kept);
        if (*label < 0)
            continue;
        *label = numbers[*label] >= 0 ? numbers[*label] : heaviest;
        if (*label >= 0)
            continue;
        if (!assignments->reasons)
            TRY(ALLOC(arena, assignments->reasons, rows));
        assignments->reasons[row] = REASON_POOR_FIT;
        assignments->scores[row] = 0;
    }
    return STATUS_OK;
}

/* A copy of the items at order[count], or NULL on failure. */
static void *reorder(Arena *arena, const void *items, size_t size, const uint32_t *order, size_t count) {
    char *copy = arena_alloc(arena, count, size);
    for (size_t i = 0; copy && i < count; i++)
        memcpy(copy + i * size, (const char *)items + order[i] * size, size);
    return copy;
}

Status clustering_renumber(Arena *arena, const Features *features, Clustering *clustering) {
    SCOPED(arena_free) Arena scratch = {0};
    Fit *fit = &clustering->fit;
    size_t count = fit->k, kept = 0;
    uint64_t *outsiders;
    uint32_t *order;
    int32_t *numbers;
    TRY(ALLOC(&scratch, outsiders, count));
    TRY(ALLOC(&scratch, order, count));
    TRY(ALLOC(arena, numbers, count));
    TRY(ALLOC(arena, clustering->sizes, count));
    for (size_t cluster = 0; cluster < count; cluster++)
        outsiders[cluster] = features->rows;
    for (size_t row = 0; row < features->rows; row++)
        if (fit->assignments.labels[row] >= 0)
            outsiders[fit->assignments.labels[row]]--;
    TRY(sort_by_key(outsiders, count, order));
    for (size_t place = 0; place < count; place++) {
        clustering->sizes[place] = (uint32_t)(features->rows - outsiders[order[place]]);
        bool stays = clustering->sizes[place] || (fit->given && fit->given[order[place]]);
        numbers[order[place]] = stays ? (int32_t)kept : CLUSTER_NONE;
        if (stays)
            order[kept++] = order[place];
    }

    fit->k = kept;
    if (fit->names && !(fit->names = reorder(arena, fit->names, sizeof(Str), order, kept)))
        return STATUS_NO_MEMORY;
    if (fit->given && !(fit->given = reorder(arena, fit->given, sizeof(bool), order, kept)))
        return STATUS_NO_MEMORY;
    size_t line = features->vocabulary.count * sizeof(float);
    if (fit->term_probabilities &&
        !(fit->term_probabilities = reorder(arena, fit->term_probabilities, line, order, kept)))
        return STATUS_NO_MEMORY;
    TRY(renumber_rows(arena, numbers, count, features->rows, &fit->assignments));
    return BUNDLE_PUT(&fit->state, NUMBERS, numbers, count);
}

Status clustering_predict(const Run *run, Arena *arena, const Algorithm *algorithm, const void *params,
                          const Bundle *state, const Features *features, Assignments *assignments) {
    const NamedArray *stored = bundle_find(state, NUMBERS);
    size_t count = stored ? stored->count : 0;
    const int32_t *numbers;
    TRY(BUNDLE_GET(state, NUMBERS, numbers, count));
    *assignments = (Assignments){0};
    if (features->rows == 0)
        return STATUS_OK;
    TRY(algorithm->predict(run, arena, params, state, features, assignments));
    for (size_t row = 0; row < features->rows; row++)
        if (assignments->labels[row] >= (int32_t)count)
            return FAIL(STATUS_DAMAGED, "damaged", "The stored model names a cluster that it does not have.");
    return renumber_rows(arena, numbers, count, features->rows, assignments);
}
