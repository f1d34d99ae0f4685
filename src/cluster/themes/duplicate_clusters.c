#include "duplicate_clusters.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"
#include "kindred/features/copies.h"

/* A storm is looked for among evenly spaced rows, of which it must be one in fifty. */
enum { PROBES = 1000, ONE_IN = 50, FEWEST_COPIES = 30, ROWS_A_CHUNK = 4096 };

typedef struct {
    uint32_t row, keys[COPY_KEYS];
    size_t hits;   /* among the probes */
    size_t copies; /* in its cluster, if they are enough for a storm */
} Leader;

/* Texts too short to be near-copies can still be exact ones. */
static bool are_alike(Entries a, Entries b) {
    return entries_are_equal(a, b) || are_near_copies(a, b);
}

static bool follows(const Matrix *counts, const Leader *probe, const Leader *leader) {
    bool candidate = false;
    for (size_t i = 0; i < COPY_KEYS; i++)
        candidate |= probe->keys[i] == leader->keys[i];
    return candidate && are_alike(sparse_entries(counts, probe->row), sparse_entries(counts, leader->row));
}

static size_t find_leaders(const Matrix *counts, size_t probes, Leader *leaders) {
    size_t count = 0;
    for (size_t i = 0; i < probes; i++) {
        Leader probe = {(uint32_t)(i * counts->rows / probes)}, *leader = leaders;
        copy_keys(counts, probe.row, probe.keys);
        while (leader < leaders + count && !follows(counts, &probe, leader))
            leader++;
        if (leader == leaders + count)
            leaders[count++] = probe;
        leader->hits++;
    }
    return count;
}

static size_t count_copies(const Matrix *counts, uint32_t row, const Grouping *clusters, size_t cluster) {
    size_t copies = 0;
    for (size_t i = clusters->starts[cluster]; i < clusters->starts[cluster + 1]; i++)
        copies += are_alike(sparse_entries(counts, row), sparse_entries(counts, clusters->members[i]));
    return copies;
}

Status storms_find(const Run *run, Arena *arena, const Matrix *counts, const int32_t *labels, size_t k,
                   size_t most, Matrix *storms) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t probes = min_size(PROBES, counts->rows), found = 0;
    Leader *leaders;
    Grouping clusters;
    size_t *copied, *taken; /* by cluster */
    uint32_t rows[ONE_IN];
    TRY(ALLOC(&scratch, leaders, probes));
    TRY(ALLOC(&scratch, copied, k));
    TRY(ALLOC(&scratch, taken, k));
    TRY(group_by_label(&scratch, labels, counts->rows, k, &clusters));
    size_t count = find_leaders(counts, probes, leaders);
    for (Leader *leader = leaders; leader < leaders + count; leader++) {
        int32_t cluster = labels[leader->row];
        if (leader->hits * ONE_IN < probes || cluster < 0)
            continue;
        TRY(run_check(run));
        size_t copies = count_copies(counts, leader->row, &clusters, (size_t)cluster);
        copied[cluster] += leader->copies = copies >= FEWEST_COPIES ? copies : 0;
    }
    for (const Leader *leader = leaders; leader < leaders + count && found < most; leader++) {
        if (leader->copies == 0)
            continue;
        size_t cluster = (size_t)labels[leader->row], size = group_size(&clusters, cluster);
        taken[cluster] += leader->copies;
        /* The last storm of a cluster that holds nothing else keeps it. */
        if (2 * copied[cluster] > size && taken[cluster] < size)
            rows[found++] = leader->row;
    }
    return matrix_select(arena, counts, rows, found, storms);
}

typedef struct {
    const Matrix *storms, *counts;
    size_t k;
    Assignments *assignments;
} Claiming;

static Status claim_rows(void *context, Chunk chunk) {
    const Claiming *job = context;
    for (size_t row = chunk.begin; row < chunk.end; row++)
        for (size_t storm = 0; storm < job->storms->rows; storm++)
            if (are_alike(sparse_entries(job->storms, storm), sparse_entries(job->counts, row))) {
                job->assignments->labels[row] = (int32_t)(job->k + storm);
                job->assignments->reasons[row] = REASON_NONE;
                job->assignments->scores[row] = 1;
            }
    return STATUS_OK;
}

Status storms_assign(const Run *run, const Matrix *storms, const Matrix *counts, size_t k,
                     Assignments *assignments) {
    return parallel_for(run, counts->rows, ROWS_A_CHUNK, claim_rows,
                        &(Claiming){storms, counts, k, assignments});
}
