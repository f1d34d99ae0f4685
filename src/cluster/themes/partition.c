/* Divides an embedding into themes. */
#include "themes.h"

#include "relatives.h"

Status themes_partition(const Run *run, Arena *arena, const Embedding *embedding, bool choose, Fit *fit,
                        int32_t *labels) {
    size_t rows = embedding->points.rows, max_k = fit->k;
    choose = choose && fit->k > 1;
    if (choose) {
        Run choosing = run_stage(run, "choosing k", 0, 0.5);
        TRY(themes_choose_k(&choosing, arena, embedding, max_k, fit));
    }
    if (fit->k == 1 || fit->k == rows) {
        for (size_t row = 0; row < rows; row++)
            labels[row] = (int32_t)(row % fit->k);
        return STATUS_OK;
    }
    Run clustering = run_stage(run, "clustering", choose ? 0.5 : 0, 1);
    TRY(consensus_find(&clustering, embedding, fit->k, labels));
    if (!choose || !words_count(embedding) || embedding->terms.columns == 0)
        return STATUS_OK;
    size_t broad = fit->k;
    TRY(small_themes_separate(run, embedding, max_k, labels, &fit->k));
    TRY(relatives_merge(run, &embedding->points, broad, labels, &fit->k));
    return phrasings_merge(run, &embedding->terms, labels, &fit->k);
}
