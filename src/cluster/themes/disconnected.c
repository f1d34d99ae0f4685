#include "themes.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/spanning_tree.h"

enum { WARN_FROM_ONE_IN = 4, PARTS = 8 };

typedef struct {
    const Matrix *counts;
    RowList sample;
    Grouping clusters;
    uint32_t *parents, *sizes; /* by place in `clusters` */
    uint32_t *holders;         /* [parts][terms]: one past the place of the last text that held it */
    size_t *largest;           /* [k]: the texts in each cluster's main part */
} Linking;

static Status link_clusters(void *context, Chunk chunk) {
    const Linking *job = context;
    uint32_t *parents = job->parents, *sizes = job->sizes,
             *holders = job->holders + chunk.index * job->counts->columns;
    for (size_t cluster = chunk.begin; cluster < chunk.end; cluster++) {
        size_t first = job->clusters.starts[cluster], largest = 0;
        for (uint32_t place = (uint32_t)first; place < job->clusters.starts[cluster + 1]; place++) {
            Entries terms = sparse_entries(job->counts, job->sample.rows[job->clusters.members[place]]);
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
        job->largest[cluster] = largest;
    }
    return STATUS_OK;
}

Status warn_if_disconnected(const Run *run, const Matrix *counts, RowList sample, const int32_t *labels,
                            size_t k) {
    SCOPED(arena_free) Arena scratch = {0};
    Linking job = {counts, sample};
    TRY(group_by_label(&scratch, labels, sample.count, k, &job.clusters));
    TRY(ALLOC(&scratch, job.parents, sample.count));
    TRY(ALLOC(&scratch, job.sizes, sample.count));
    TRY(ALLOC(&scratch, job.holders, PARTS * counts->columns));
    TRY(ALLOC(&scratch, job.largest, k));
    TRY(parallel_for(run, k, k / PARTS + 1, link_clusters, &job));
    size_t disconnected = sample.count;
    for (size_t cluster = 0; cluster < k; cluster++)
        disconnected -= job.largest[cluster];
    if (disconnected * WARN_FROM_ONE_IN >= sample.count)
        run_warn(
            run,
            "%zu of the %zu texts that were clustered share no term with the main part of their cluster, so "
            "some clusters join unrelated texts. Give a larger `k`, or more documents.",
            disconnected, sample.count);
    return STATUS_OK;
}
