#include "themes.h"

#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/spanning_tree.h"

enum { WARN_FROM_ONE_IN = 4 };

Status warn_if_disconnected(const Run *run, const Matrix *counts, RowList sample, const int32_t *labels,
                            size_t k) {
    SCOPED(arena_free) Arena scratch = {0};
    Grouping clusters;
    uint32_t *parents, *sizes;
    uint32_t *holders; /* by term: one past the place, in `clusters`, of the last text that held it */
    TRY(group_by_label(&scratch, labels, sample.count, k, &clusters));
    TRY(ALLOC(&scratch, parents, sample.count));
    TRY(ALLOC(&scratch, sizes, sample.count));
    TRY(ALLOC(&scratch, holders, counts->columns));
    size_t disconnected = sample.count;
    for (size_t cluster = 0; cluster < k; cluster++) {
        size_t first = clusters.starts[cluster], largest = 0;
        for (uint32_t place = (uint32_t)first; place < clusters.starts[cluster + 1]; place++) {
            Entries terms = sparse_entries(counts, sample.rows[clusters.members[place]]);
            parents[place] = place;
            sizes[place] = 1;
            for (size_t i = 0; i < terms.count; i++) {
                uint32_t *holder = &holders[terms.indices[i]];
                uint32_t root = *holder > first ? find_root(parents, *holder - 1) : place;
                sizes[place] += root == place ? 0 : sizes[root];
                parents[root] = place;
                *holder = place + 1;
            }
            largest = max_size(largest, sizes[place]);
        }
        disconnected -= largest;
    }
    if (disconnected * WARN_FROM_ONE_IN >= sample.count)
        run_warn(
            run,
            "%zu of the %zu texts that were clustered share no term with the main part of their cluster, so "
            "some clusters join unrelated texts. Give a larger `k`, or more documents.",
            disconnected, sample.count);
    return STATUS_OK;
}
