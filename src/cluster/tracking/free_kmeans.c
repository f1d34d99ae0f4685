/* Spherical k-means in the embedding, on the rows that are free to move. */
#include "reshape.h"

#include "kindred/linalg/row_product.h"

/* Few, since the groups start near where they will end. */
enum { PASSES = 3 };

Status measure_cosines(Arena *arena, const Partition *partition, int32_t *labels, size_t k, Matrix *cosines) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *points = &partition->space.embedding.points;
    IncrementalKmeans kmeans;
    TRY(incremental_create(&scratch, points, k, labels, &kmeans));
    for (size_t row = 0; row < kmeans.sums.rows; row++)
        for (size_t cluster = 0; cluster < k; cluster++)
            matrix_row(&kmeans.sums, row)[cluster] /= fmaxf(kmeans.lengths[cluster], 1e-6F);
    TRY(matrix_create(arena, points->rows, kmeans.sums.columns, cosines));
    return rows_times_table(partition->run, points, &kmeans.sums, cosines);
}

float second_choice_loss(const float *cosines, size_t k, size_t own) {
    float second = -1;
    for (size_t other = 0; other < k; other++)
        second = other != own && cosines[other] > second ? cosines[other] : second;
    return cosines[own] - second;
}

/* The rows and groups that are not held, numbered for k-means. */
typedef struct {
    size_t count, k;
    uint32_t *rows;  /* [count] */
    int32_t *labels; /* [count] */
    int32_t *groups; /* [k] */
    Matrix points;
} FreeRows;

static Status list_free_rows(Arena *arena, const Partition *partition, FreeRows *free_rows) {
    int32_t *numbers;
    *free_rows = (FreeRows){0};
    TRY(ALLOC(arena, free_rows->rows, partition->rows));
    TRY(ALLOC(arena, free_rows->labels, partition->rows));
    TRY(ALLOC(arena, free_rows->groups, partition->k));
    TRY(ALLOC(arena, numbers, partition->k));
    for (uint32_t row = 0; row < partition->rows; row++) {
        int32_t group = partition->labels[row];
        if (group >= 0 && partition->groups[group].held)
            continue;
        if (group >= 0 && !numbers[group]) {
            free_rows->groups[free_rows->k] = group;
            numbers[group] = (int32_t)++free_rows->k;
        }
        free_rows->labels[free_rows->count] = group >= 0 ? numbers[group] - 1 : CLUSTER_NONE;
        free_rows->rows[free_rows->count++] = row;
    }
    return matrix_select(arena, &partition->space.embedding.points, free_rows->rows, free_rows->count,
                         &free_rows->points);
}

Status converge(Arena *arena, Partition *partition, Standing *standing) {
    SCOPED(arena_free) Arena scratch = {0};
    FreeRows moving;
    IncrementalKmeans kmeans;
    Matrix cosines;
    int32_t *labels;
    *standing = (Standing){0};
    TRY(ALLOC(arena, standing->sizes, partition->capacity));
    TRY(ALLOC(arena, standing->losses, partition->capacity));
    TRY(ALLOC(arena, standing->fits, partition->rows));
    TRY(list_free_rows(&scratch, partition, &moving));
    if (!moving.k)
        return STATUS_OK;
    TRY(COPY(&scratch, labels, moving.labels, moving.count));
    TRY(incremental_create(&scratch, &moving.points, moving.k, labels, &kmeans));
    TRY(incremental_converge(partition->run, &kmeans, PASSES));
    int32_t *by_row;
    TRY(ALLOC(&scratch, by_row, partition->rows));
    memset(by_row, CLUSTER_NONE, partition->rows * sizeof *by_row);
    for (size_t i = 0; i < moving.count; i++)
        by_row[moving.rows[i]] = is_fixed(partition, moving.rows[i]) ? moving.labels[i] : labels[i];
    TRY(measure_cosines(&scratch, partition, by_row, moving.k, &cosines));
    for (const uint32_t *row = moving.rows; row < moving.rows + moving.count; row++) {
        size_t label = (size_t)by_row[*row];
        int32_t group = partition->labels[*row] = moving.groups[label];
        standing->count += !standing->sizes[group]++ && !is_kept_whole(&partition->groups[group]);
        standing->losses[group] += second_choice_loss(matrix_row(&cosines, *row), moving.k, label);
        standing->objective += standing->fits[*row] = matrix_row(&cosines, *row)[label];
    }
    return STATUS_OK;
}
