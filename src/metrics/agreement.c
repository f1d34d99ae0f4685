#include "kindred/metrics/agreement.h"

#include "kindred/base/sort.h"

#include <math.h>

static Status tabulate(Arena *arena, const int32_t *clusters, const int32_t *labels, size_t rows,
                       Agreement *agreement) {
    SCOPED(arena_free) Arena scratch = {0};
    uint64_t *pairs;
    uint32_t *order;
    TRY(ALLOC(&scratch, pairs, rows));
    TRY(ALLOC(&scratch, order, rows));
    size_t count = 0, distinct = 0;
    for (size_t row = 0; row < rows; row++)
        if (clusters[row] >= 0 && labels[row] >= 0)
            pairs[count++] = (uint64_t)clusters[row] << 32 | (uint64_t)labels[row];
    TRY(sort_by_key(pairs, count, order));
    for (size_t i = 0; i < count; i++)
        distinct += i == 0 || pairs[order[i]] != pairs[order[i - 1]];
    TRY(ALLOC(arena, agreement->cells, distinct));
    for (size_t i = 0; i < count; i++) {
        uint64_t pair = pairs[order[i]];
        if (i == 0 || pair != pairs[order[i - 1]])
            agreement->cells[agreement->cell_count++] =
                (ContingencyCell){(uint32_t)(pair >> 32), (uint32_t)pair};
        agreement->cells[agreement->cell_count - 1].count++;
    }
    agreement->rows = count;
    return STATUS_OK;
}

static double pairs_among(double count) {
    return count * (count - 1) / 2;
}

typedef struct {
    double entropy, pairs;
} Margin;

static Margin summarize(const double *sizes, size_t count, double total) {
    Margin margin = {0};
    for (size_t i = 0; i < count; i++)
        if (sizes[i] > 0) {
            margin.entropy += sizes[i] / total * log(total / sizes[i]);
            margin.pairs += pairs_among(sizes[i]);
        }
    return margin;
}

Status agreement_measure(Arena *arena, const int32_t *clusters, size_t cluster_count, const int32_t *labels,
                         size_t label_count, size_t rows, Agreement *agreement) {
    SCOPED(arena_free) Arena scratch = {0};
    *agreement = (Agreement){0, NAN, NAN, NAN, NAN, NAN, NAN};
    TRY(tabulate(arena, clusters, labels, rows, agreement));
    if (agreement->rows == 0)
        return STATUS_OK;

    double *cluster_sizes, *label_sizes, *majorities;
    TRY(ALLOC(&scratch, cluster_sizes, cluster_count));
    TRY(ALLOC(&scratch, majorities, cluster_count));
    TRY(ALLOC(&scratch, label_sizes, label_count));
    const ContingencyCell *end = agreement->cells + agreement->cell_count;
    for (const ContingencyCell *cell = agreement->cells; cell < end; cell++) {
        cluster_sizes[cell->cluster] += cell->count;
        label_sizes[cell->label] += cell->count;
        majorities[cell->cluster] = fmax(majorities[cell->cluster], cell->count);
    }
    double total = (double)agreement->rows, information = 0, together = 0, pure = 0;
    for (const ContingencyCell *cell = agreement->cells; cell < end; cell++) {
        double independent = cluster_sizes[cell->cluster] * label_sizes[cell->label] / total;
        information += cell->count / total * log(cell->count / independent);
        together += pairs_among(cell->count);
    }
    for (size_t cluster = 0; cluster < cluster_count; cluster++)
        pure += majorities[cluster];

    Margin by_cluster = summarize(cluster_sizes, cluster_count, total);
    Margin by_label = summarize(label_sizes, label_count, total);
    double entropy = (by_cluster.entropy + by_label.entropy) / 2;
    double most = (by_cluster.pairs + by_label.pairs) / 2;
    double by_chance = by_cluster.pairs * by_label.pairs / pairs_among(total);
    agreement->mutual_information = fmax(information, 0);
    /* The same partition twice scores 1 even where the ratios are 0 / 0, as it does in scikit-learn. */
    agreement->nmi = together == most ? 1 : agreement->mutual_information / entropy;
    agreement->ari = together == most ? 1 : (together - by_chance) / (most - by_chance);
    agreement->purity = pure / total;
    agreement->cluster_entropy = by_cluster.entropy;
    agreement->label_entropy = by_label.entropy;
    return STATUS_OK;
}
