/* Puts an algorithm's clusters in the place of the themes that no user has edited. */
#include "tracking_steps.h"

static Status adopt_clusters(Partition *partition, const int32_t *clusters, size_t k) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t known = partition->k;
    Profiles profiles;
    int32_t *claims, *groups;
    uint32_t *overlaps, *sizes;
    float *fits;
    TRY(ALLOC(&scratch, claims, partition->rows));
    TRY(ALLOC(&scratch, fits, partition->rows));
    TRY(ALLOC(&scratch, sizes, k));
    TRY(ALLOC(&scratch, groups, k));
    TRY(profiles_create(&scratch, partition, partition->labels, known, &profiles));
    TRY(profiles_find_nearest(partition->run, &profiles, claims, fits));
    for (size_t row = 0; row < partition->rows; row++) {
        int32_t near = claims[row];
        bool claimed =
            near >= 0 && partition->groups[near].pinned && profiles_admit(&profiles, (size_t)near, fits[row]);
        claims[row] = is_fixed(partition, row) ? partition->previous[row] : claimed ? near : CLUSTER_NONE;
        if (clusters[row] >= 0)
            sizes[clusters[row]]++;
    }
    /* A cluster that is mostly a pinned theme is that theme again. */
    TRY(count_overlaps(&scratch, partition, false, clusters, k, claims, known, &overlaps));
    for (size_t cluster = 0; cluster < k; cluster++) {
        int32_t pinned = commonest(overlaps + cluster * known, known, 1);
        bool is_mostly_pinned =
            pinned >= 0 && 2 * overlaps[cluster * known + (size_t)pinned] > sizes[cluster];
        groups[cluster] = is_mostly_pinned ? pinned : (int32_t)partition->k++;
    }
    for (size_t row = 0; row < partition->rows; row++)
        if (!is_fixed(partition, row))
            partition->labels[row] = clusters[row] < 0 ? CLUSTER_NONE : groups[clusters[row]];
    return STATUS_OK;
}

/* An anchor has no cluster, but its copies may. */
static int32_t proposed_cluster(const Partition *partition, size_t first) {
    const int32_t *labels = partition->input->proposed->assignments.labels;
    size_t row = first, rows = partition->input->features->rows;
    while (labels[row] < 0 && row + 1 < rows && is_copy(&partition->data, first, row + 1))
        row++;
    return labels[row];
}

Status adopt_proposal(Partition *partition) {
    SCOPED(arena_free) Arena scratch = {0};
    const Fit *proposed = partition->input->proposed;
    int32_t *clusters;
    TRY(ALLOC(&scratch, clusters, partition->rows));
    for (size_t place = 0; place < partition->rows; place++)
        clusters[place] =
            proposed ? proposed_cluster(partition, partition->space.sample.rows[place]) : (int32_t)place;
    return adopt_clusters(partition, clusters, proposed ? proposed->k : partition->rows);
}
