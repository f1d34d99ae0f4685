/* Ward's linkage on sparse rows in linear memory. Centres would fill in, so none is stored. A cluster's
 * profile is the product of its centre with every leaf, and summing that by cluster gives its product with
 * every other centre. A profile costs a walk down each column that the cluster holds, but that of a merged
 * cluster is the weighted mean of its parts', so a fixed number of them are kept. All sums are in double
 * precision. */
#include "linkage.h"

#include <math.h>

enum { PROFILE_LIMIT = 64 };

/* Rounding leaves about this share of the squared norms between two centres that are the same. */
static const double ROUNDING = 1e-13;

typedef struct {
    double *products; /* by leaf */
    uint32_t cluster;
    size_t last_use; /* 0 when free */
} Profile;

typedef struct {
    const Leaves *leaves;
    const double *sizes;
    PointIndex index;
    uint32_t *owners;      /* by leaf: its cluster */
    uint32_t *next_leaves; /* a ring through each cluster's leaves */
    double *shares;        /* by leaf: its part of its cluster */
    double *norms;         /* by cluster: its centre's, squared; infinite once merged away */
    float *inverse_sizes;
    double *center;   /* [columns], zero between uses */
    double *products; /* by cluster, zero between uses */
    float *costs;
    Profile profiles[PROFILE_LIMIT];
    size_t clock;
} Sums;

KERNEL static void compute_profile(Sums *sums, uint32_t cluster, double *products) {
    const Matrix *points = sums->leaves->points, *by_column = &sums->index.by_column;
    memset(products, 0, points->rows * sizeof *products);
    uint32_t leaf = cluster;
    do {
        for (size_t entry = points->starts[leaf]; entry < points->starts[leaf + 1]; entry++)
            sums->center[points->indices[entry]] += sums->shares[leaf] * points->values[entry];
    } while ((leaf = sums->next_leaves[leaf]) != cluster);
    do {
        for (size_t entry = points->starts[leaf]; entry < points->starts[leaf + 1]; entry++) {
            uint32_t column = points->indices[entry];
            double value = sums->center[column];
            sums->center[column] = 0;
            size_t end = value == 0 ? 0 : by_column->starts[column + 1];
            for (size_t i = by_column->starts[column]; i < end; i++)
                products[by_column->indices[i]] += value * by_column->values[i];
        }
    } while ((leaf = sums->next_leaves[leaf]) != cluster);
}

static Profile *profile_of(Sums *sums, uint32_t cluster) {
    Profile *profile = sums->profiles, *stalest = profile;
    for (; profile < sums->profiles + PROFILE_LIMIT; profile++) {
        if (profile->last_use && profile->cluster == cluster)
            break;
        stalest = profile->last_use < stalest->last_use ? profile : stalest;
    }
    if (profile == sums->profiles + PROFILE_LIMIT) {
        profile = stalest;
        profile->cluster = cluster;
        compute_profile(sums, cluster, profile->products);
    }
    profile->last_use = ++sums->clock;
    return profile;
}

KERNEL static Status improve(void *clusters, uint32_t cluster, Partner *best) {
    Sums *sums = clusters;
    size_t count = sums->index.count;
    const double *profile = profile_of(sums, cluster)->products;
    double *products = sums->products, norm = sums->norms[cluster];
    float inverse_size = sums->inverse_sizes[cluster];
    for (size_t leaf = 0; leaf < count; leaf++)
        products[sums->owners[leaf]] += sums->shares[leaf] * profile[leaf];
#pragma omp simd
    for (size_t other = 0; other < count; other++) {
        float squared = (float)((1 - ROUNDING) * (norm + sums->norms[other]) - 2 * products[other]);
        sums->costs[other] = (squared > 0 ? squared : 0) / (inverse_size + sums->inverse_sizes[other]);
        products[other] = 0;
    }
    sums->costs[cluster] = INFINITY;
    partner_improve(sums->costs, count, best);
    return STATUS_OK;
}

/* Hands a cluster's leaves to `owner`, of which they make up `share`. Returns the product of the cluster's
 * centre with the one whose profile is given. */
static double hand_over(Sums *sums, uint32_t cluster, uint32_t owner, double share, const double *profile) {
    double product = 0;
    uint32_t leaf = cluster;
    do {
        product += sums->shares[leaf] * profile[leaf];
        sums->shares[leaf] *= share;
        sums->owners[leaf] = owner;
    } while ((leaf = sums->next_leaves[leaf]) != cluster);
    return product;
}

KERNEL static Status merge(void *clusters, uint32_t kept, uint32_t dropped, double cost, double *height) {
    Sums *sums = clusters;
    double *profile = profile_of(sums, kept)->products;
    Profile *other = profile_of(sums, dropped);
    double size = sums->sizes[kept] + sums->sizes[dropped];
    double a = sums->sizes[kept] / size, b = sums->sizes[dropped] / size;
    double norm = hand_over(sums, kept, kept, a, profile),
           product = hand_over(sums, dropped, kept, b, profile);
    sums->norms[kept] = a * a * norm + 2 * a * b * product + b * b * sums->norms[dropped];
    sums->norms[dropped] = INFINITY;
    sums->inverse_sizes[kept] = (float)(1 / size);
    for (size_t leaf = 0; leaf < sums->index.count; leaf++)
        profile[leaf] += b * (other->products[leaf] - profile[leaf]);
    other->last_use = 0;
    uint32_t next = sums->next_leaves[kept];
    sums->next_leaves[kept] = sums->next_leaves[dropped];
    sums->next_leaves[dropped] = next;
    *height = sqrt(2 * cost);
    return STATUS_OK;
}

size_t ward_sparse_memory(size_t leaves, size_t columns) {
    return (PROFILE_LIMIT * leaves + columns) * sizeof(double);
}

Status link_ward_sparse(const Run *run, const Leaves *leaves, double *sizes, Edge *edges) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t count = leaves->points->rows;
    Sums sums = {.leaves = leaves, .sizes = sizes};
    TRY(point_index_build(run, &scratch, leaves->points, NULL, count, &sums.index));
    sums.norms = sums.index.norms;
    TRY(all_rows(&scratch, count, &sums.owners));
    TRY(all_rows(&scratch, count, &sums.next_leaves));
    TRY(ALLOC(&scratch, sums.shares, count));
    TRY(ALLOC(&scratch, sums.inverse_sizes, count));
    TRY(ALLOC(&scratch, sums.center, leaves->points->columns));
    TRY(ALLOC(&scratch, sums.products, count));
    TRY(ALLOC(&scratch, sums.costs, count));
    for (size_t i = 0; i < PROFILE_LIMIT; i++)
        TRY(ALLOC(&scratch, sums.profiles[i].products, count));
    for (uint32_t leaf = 0; leaf < count; leaf++) {
        sums.shares[leaf] = 1;
        sums.inverse_sizes[leaf] = (float)(1 / sizes[leaf]);
    }
    return nn_chain(run, &(Agglomeration){&sums, count, sizes, improve, merge}, edges);
}
