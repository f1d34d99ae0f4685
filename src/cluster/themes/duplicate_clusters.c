/* Copies do not shape the themes, so a much-copied text lands in whichever theme is nearest, which may be
 * about something else. Where such copies outnumber the rest of a theme, or fit none, each text gets a
 * cluster of its own. */
#include "themes.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"
#include "kindred/features/near_duplicates.h"

/* A much-copied text is looked for among evenly spaced rows, of which it must be one in fifty. */
enum { PROBES = 1000, ONE_IN = 50, FEWEST_COPIES = 30, ROWS_A_CHUNK = 4096 };

typedef struct {
    uint32_t row, keys[MINHASH_KEYS];
    size_t hits;   /* among the probes */
    size_t copies; /* in its cluster, if they are at least FEWEST_COPIES */
} Leader;

/* Texts too short to be near-copies can still be exact ones. */
static bool are_alike(Entries a, Entries b) {
    return entries_are_equal(a, b) || are_near_duplicates(a, b);
}

static bool follows(const Matrix *counts, const Leader *probe, const Leader *leader) {
    bool candidate = false;
    for (size_t i = 0; i < MINHASH_KEYS; i++)
        candidate |= probe->keys[i] == leader->keys[i];
    return candidate && are_alike(sparse_entries(counts, probe->row), sparse_entries(counts, leader->row));
}

static size_t find_leaders(const Matrix *counts, const int32_t *homes, size_t probes, Leader *leaders) {
    size_t count = 0;
    for (size_t i = 0; i < probes; i++) {
        Leader probe = {(uint32_t)(i * counts->rows / probes)}, *leader = leaders;
        if (homes[probe.row] < 0 || sparse_entries(counts, probe.row).count == 0)
            continue;
        minhash_keys(counts, probe.row, probe.keys);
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

Status duplicate_clusters_find(const Run *run, Arena *arena, const Matrix *counts, const int32_t *labels,
                               const bool *exempt, size_t k, size_t most, Matrix *originals) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t probes = min_size(PROBES, counts->rows), found = 0;
    Leader *leaders;
    Grouping clusters;
    int32_t *homes;         /* by row: its cluster, or k if it has none */
    size_t *copied, *taken; /* by home */
    uint32_t rows[ONE_IN];
    TRY(ALLOC(&scratch, leaders, probes));
    TRY(ALLOC(&scratch, copied, k + 1));
    TRY(ALLOC(&scratch, taken, k + 1));
    TRY(ALLOC(&scratch, homes, counts->rows));
    for (size_t row = 0; row < counts->rows; row++)
        homes[row] = exempt && exempt[row] ? CLUSTER_NONE : labels[row] < 0 ? (int32_t)k : labels[row];
    TRY(group_by_label(&scratch, homes, counts->rows, k + 1, &clusters));
    size_t count = find_leaders(counts, homes, probes, leaders);
    for (Leader *leader = leaders; leader < leaders + count; leader++) {
        int32_t cluster = homes[leader->row];
        if (leader->hits * ONE_IN < probes)
            continue;
        TRY(run_check(run));
        size_t copies = count_copies(counts, leader->row, &clusters, (size_t)cluster);
        copied[cluster] += leader->copies = copies >= FEWEST_COPIES ? copies : 0;
    }
    for (const Leader *leader = leaders; leader < leaders + count && found < most; leader++) {
        if (leader->copies == 0)
            continue;
        size_t cluster = (size_t)homes[leader->row], size = group_size(&clusters, cluster);
        taken[cluster] += leader->copies;
        /* If a cluster holds nothing but copies, the last of its texts stays, so that it is not left empty.
         */
        if (cluster == k || (2 * copied[cluster] > size && taken[cluster] < size))
            rows[found++] = leader->row;
    }
    return matrix_select(arena, counts, rows, found, originals);
}

typedef struct {
    const Matrix *originals, *counts;
    size_t k;
    Assignments *assignments;
} Claiming;

static Status claim_rows(void *context, Chunk chunk) {
    const Claiming *job = context;
    for (size_t row = chunk.begin; row < chunk.end; row++)
        for (size_t original = 0; original < job->originals->rows; original++)
            if (are_alike(sparse_entries(job->originals, original), sparse_entries(job->counts, row))) {
                job->assignments->labels[row] = (int32_t)(job->k + original);
                job->assignments->reasons[row] = REASON_NONE;
                job->assignments->scores[row] = 1;
            }
    return STATUS_OK;
}

Status duplicate_clusters_assign(const Run *run, const Matrix *originals, const Matrix *counts, size_t k,
                                 Assignments *assignments) {
    return parallel_for(run, counts->rows, ROWS_A_CHUNK, claim_rows,
                        &(Claiming){originals, counts, k, assignments});
}
