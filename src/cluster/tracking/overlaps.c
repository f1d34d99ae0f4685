/* How two labellings of a refit's sample overlap. */
#include "tracking_steps.h"

int32_t commonest(const uint32_t *counts, size_t count, size_t stride) {
    int32_t best = CLUSTER_NONE;
    for (size_t i = 0; i < count; i++)
        if (counts[i * stride] > (best < 0 ? 0 : counts[(size_t)best * stride]))
            best = (int32_t)i;
    return best;
}

Status count_overlaps(Arena *arena, const Partition *partition, bool only_live, const int32_t *labels,
                      size_t k, const int32_t *others, size_t other_k, uint32_t **overlaps) {
    TRY(ALLOC(arena, *overlaps, k * other_k));
    for (size_t row = 0; row < partition->rows; row++)
        if (labels[row] >= 0 && others[row] >= 0 && (!only_live || is_live(partition, row)))
            (*overlaps)[(size_t)labels[row] * other_k + (size_t)others[row]]++;
    return STATUS_OK;
}
