/* Hartigan's one-row-at-a-time moves, made parallel. The rows are taken in segments. All threads measure a
 * segment against centres that hold still and propose moves; then one thread makes, in row order, those that
 * still gain. So the objective never rises, and the thread count changes nothing.
 *
 * A dense row also keeps its slack, as in Hamerly (2010): how far centres can drift before it could want to
 * move. Until that is used up it is not measured. Sparse text is too evenly far from everything for that.
 *
 * Slack runs out quickly with many dimensions or centres. There a full pass also notes each row's nearest few
 * centres, and the passes that follow measure only those, until the notes may have gone stale. */
#include "partition.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/vector.h"

#include <math.h>

enum {
    DENSE_SEGMENTS = 8,
    LEAST_DENSE_SEGMENT = 1024,
    SPARSE_SEGMENTS = 32,
    LEAST_SPARSE_SEGMENT = 32,
    MOST_SPARSE_SEGMENT = 4096,
    CHUNK_WORK = 1 << 20, /* multiplications; enough to be worth another thread */
    MOST_CHUNK = 4096,
    SHORTLIST = 4,
    SHORTLIST_FROM_K = 20,
    SHORTLIST_FROM_WORK = 4096, /* multiplications a row */
    STALE_AFTER = 30,           /* shortlists are trusted until gains have fallen by this factor */
    HOPE_PASSES = 6, /* a trial is given up when this many passes like its last would not be enough */
};

typedef struct {
    uint32_t row;
    int32_t target;
} Move;

typedef struct {
    Partition *partition;
    size_t segment_rows, chunk_rows;
    size_t first;          /* of the segment at hand */
    uint32_t *active;      /* [segment_rows]: those with no slack left; each chunk fills its own part */
    Move *moves;           /* the same, for their proposals */
    uint32_t *move_counts; /* by chunk */
    float *blocks;         /* one for each worker */

    float *slacks;         /* [rows], or NULL */
    float *snapshots;      /* [segments][k][columns]: the centres when each segment was last seen */
    const float *snapshot; /* that of the segment at hand */
    float *drifts;         /* [k]: the slack that a cluster's rows have lost since then */

    int32_t *shortlists; /* [rows][SHORTLIST], or NULL; a row's own cluster is always among them */
    bool by_shortlist;   /* this pass goes by the shortlists */
} Hartigan;

KERNEL static void weigh(float *lines, const float *weights, size_t stride, size_t count) {
    for (size_t i = 0; i < count; i++, lines += stride)
        for (size_t first = 0; first < stride; first += LANE_COUNT)
#pragma omp simd
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                lines[first + lane] *= weights[first + lane];
}

static size_t propose_from_shortlists(const Hartigan *state, const uint32_t *rows, size_t count,
                                      Move *moves) {
    const Partition *partition = state->partition;
    const Matrix *matrix = partition->matrix;
    size_t columns = matrix->columns, proposed = 0;
    for (size_t i = 0; i < count; i++) {
        const float *row = matrix_row(matrix, rows[i]),
                    *next = matrix_row(matrix, rows[min_size(i + 2, count - 1)]);
        for (size_t column = 0; column < columns; column += LANE_COUNT)
            __builtin_prefetch(next + column);
        int32_t own = partition->labels[rows[i]], best = own;
        float least = INFINITY;
        for (size_t place = 0; place < SHORTLIST; place++) {
            int32_t cluster = state->shortlists[rows[i] * (size_t)SHORTLIST + place];
            float distance = vector_squared_distance(row, state->snapshot + cluster * columns, columns);
            float cost = cluster == own ? partition_leave_gain(partition, own, distance)
                                        : partition->join_weights[cluster] * distance;
            best = cost < least ? cluster : best;
            least = cost < least ? cost : least;
        }
        if (best != own)
            moves[proposed++] = (Move){rows[i], best};
    }
    return proposed;
}

/* `lines` leave out each row's own cluster, and are used up. */
static void note_shortlists(const Hartigan *state, const uint32_t *rows, size_t count, float *lines) {
    const Partition *partition = state->partition;
    float costs[CENTERS_BLOCK];
    int32_t rivals[CENTERS_BLOCK];
    for (size_t i = 0; i < count; i++)
        state->shortlists[rows[i] * (size_t)SHORTLIST] = partition->labels[rows[i]];
    for (size_t place = 1; place < SHORTLIST; place++) {
        centers_least(&partition->centers, lines, count, costs, rivals);
        for (size_t i = 0; i < count; i++) {
            state->shortlists[rows[i] * (size_t)SHORTLIST + place] = rivals[i];
            lines[i * partition->centers.stride + rivals[i]] = INFINITY;
        }
    }
}

static size_t propose_for_block(const Hartigan *state, const uint32_t *rows, size_t count, float *lines,
                                Move *moves) {
    const Partition *partition = state->partition;
    size_t stride = partition->centers.stride, proposed = 0;
    float gains[CENTERS_BLOCK], costs[CENTERS_BLOCK];
    centers_distances(&partition->centers, partition->matrix, rows, count, lines);
    for (size_t i = 0; i < count; i++) {
        size_t own = partition->labels[rows[i]];
        gains[i] = partition_leave_gain(partition, own, lines[i * stride + own]);
        lines[i * stride + own] = INFINITY;
    }
    weigh(lines, partition->join_weights, stride, count);
    centers_least(&partition->centers, lines, count, costs, NULL);
    for (size_t i = 0; i < count; i++) {
        if (state->slacks)
            state->slacks[rows[i]] = sqrtf(costs[i]) - sqrtf(gains[i]);
        if (costs[i] < gains[i]) {
            moves[proposed].row = rows[i];
            centers_least(&partition->centers, lines + i * stride, 1, costs + i, &moves[proposed++].target);
        }
    }
    if (state->shortlists)
        note_shortlists(state, rows, count, lines);
    return proposed;
}

static Status propose(void *context, Chunk chunk) {
    const Hartigan *state = context;
    const Partition *partition = state->partition;
    float *lines = state->blocks + chunk.worker * centers_block_size(&partition->centers);
    uint32_t *rows = state->active + chunk.begin;
    size_t count = 0, proposed = 0;
    for (size_t row = state->first + chunk.begin; row < state->first + chunk.end; row++) {
        rows[count] = (uint32_t)row;
        count += !state->slacks || !((state->slacks[row] -= state->drifts[partition->labels[row]]) > 0);
    }
    if (state->by_shortlist)
        proposed = propose_from_shortlists(state, rows, count, state->moves + chunk.begin);
    else
        for (size_t done = 0; done < count; done += CENTERS_BLOCK)
            proposed += propose_for_block(state, rows + done, min_size(CENTERS_BLOCK, count - done), lines,
                                          state->moves + chunk.begin + proposed);
    state->move_counts[chunk.index] = (uint32_t)proposed;
    return STATUS_OK;
}

static void measure_drifts(Hartigan *state, size_t segment) {
    Partition *partition = state->partition;
    size_t columns = partition->matrix->columns;
    float *snapshot = state->snapshots + segment * partition->k * columns, most = 0, second = 0;
    state->snapshot = snapshot;
    for (size_t cluster = 0; cluster < partition->k; cluster++, snapshot += columns) {
        centers_get(&partition->centers, cluster, partition->point);
        float drift = sqrtf(vector_squared_distance(snapshot, partition->point, columns));
        memcpy(snapshot, partition->point, columns * sizeof *snapshot);
        state->drifts[cluster] = drift;
        second = fmaxf(second, fminf(most, drift));
        most = fmaxf(most, drift);
    }
    for (size_t cluster = 0; cluster < partition->k; cluster++)
        state->drifts[cluster] += state->drifts[cluster] == most ? second : most;
}

static Status pass_over_rows(const Run *run, Hartigan *state) {
    Partition *partition = state->partition;
    size_t rows = partition->matrix->rows;
    for (state->first = 0; state->first < rows; state->first += state->segment_rows) {
        size_t count = min_size(state->segment_rows, rows - state->first);
        if (state->slacks)
            measure_drifts(state, state->first / state->segment_rows);
        TRY(parallel_for(run, count, state->chunk_rows, propose, state));
        for (size_t chunk = 0; chunk < chunk_count(count, state->chunk_rows); chunk++) {
            const Move *moves = state->moves + chunk * state->chunk_rows;
            for (size_t i = 0; i < state->move_counts[chunk]; i++)
                partition_try_move(partition, moves[i].row, moves[i].target);
        }
        partition_update_centers(partition);
    }
    return STATUS_OK;
}

static Status hartigan_create(const Run *run, Arena *arena, Partition *partition, Hartigan *state) {
    const Matrix *matrix = partition->matrix;
    *state = (Hartigan){partition};
    size_t row_work = (matrix_stored(matrix) / matrix->rows + 8) * partition->centers.stride;
    state->chunk_rows =
        min_size(chunk_count(CHUNK_WORK / row_work + 1, CENTERS_BLOCK) * CENTERS_BLOCK, MOST_CHUNK);
    if (matrix_is_sparse(matrix)) {
        state->segment_rows =
            min_size(max_size(matrix->rows / SPARSE_SEGMENTS, LEAST_SPARSE_SEGMENT), MOST_SPARSE_SEGMENT);
    } else {
        state->segment_rows = max_size(chunk_count(matrix->rows, DENSE_SEGMENTS), LEAST_DENSE_SEGMENT);
        size_t segments = chunk_count(matrix->rows, state->segment_rows);
        TRY(ALLOC(arena, state->slacks, matrix->rows));
        TRY(ALLOC(arena, state->snapshots, segments * partition->k * matrix->columns));
        TRY(ALLOC(arena, state->drifts, partition->k));
    }
    if (state->slacks && partition->k >= SHORTLIST_FROM_K && row_work >= SHORTLIST_FROM_WORK)
        TRY(ALLOC(arena, state->shortlists, matrix->rows * SHORTLIST));
    TRY(ALLOC(arena, state->active, state->segment_rows));
    TRY(ALLOC(arena, state->moves, state->segment_rows));
    TRY(ALLOC(arena, state->move_counts, chunk_count(state->segment_rows, state->chunk_rows)));
    return ALLOC(arena, state->blocks, run_threads(run) * centers_block_size(&partition->centers));
}

Status partition_hartigan(const Run *run, Partition *partition, const KmeansParams *params, double to_beat) {
    SCOPED(arena_free) Arena scratch = {0};
    Hartigan state;
    TRY(hartigan_create(run, &scratch, partition, &state));
    double objective = partition_objective(partition), full_gain = 0;
    for (int64_t pass = 0; pass < params->max_iterations; pass++) {
        double before = objective;
        TRY(pass_over_rows(run, &state));
        objective = partition_objective(partition);
        double gain = before - objective, enough = params->tolerance * objective;
        full_gain = state.by_shortlist ? full_gain : gain;
        bool stale = full_gain > STALE_AFTER * fmax(gain, enough);
        if (!stale && (!(gain > enough) || objective - HOPE_PASSES * gain > to_beat))
            break;
        state.by_shortlist = state.shortlists && !stale;
    }
    return STATUS_OK;
}
