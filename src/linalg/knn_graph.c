#include "kindred/linalg/knn_graph.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/matrix_product.h"
#include "kindred/linalg/row_product.h"

#include <string.h>

enum {
    QUERY_COLUMNS = 20,       /* the heaviest of a sparse row, by which it looks for others */
    POSTING_LIMIT = 1024,     /* the most rows that are found by one column */
    QUERY_BUDGET = 3072,      /* and by all of a row's columns together */
    STRETCH = 2 * LANE_COUNT, /* values that are compared at once */
    QUERY_ROWS = 128,
    TILE_ROWS = 1024,
    DENSE_WINDOW = 10 * TILE_ROWS,
};

typedef struct {
    uint32_t index;
    float value;
} Scored;

/* The greatest values offered so far, greatest first. Ties go to the earliest. Unlike top_k_insert(), it
 * never steps over empty places, which with so many short lists saves time. */
typedef struct {
    Scored *items;
    size_t count, capacity;
    float floor; /* what an offer must beat */
} Best;

static void best_insert(Best *best, Scored item) {
    size_t place = best->count < best->capacity ? best->count++ : best->capacity - 1;
    for (; place > 0 && best->items[place - 1].value < item.value; place--)
        best->items[place] = best->items[place - 1];
    best->items[place] = item;
    if (best->count == best->capacity)
        best->floor = best->items[best->count - 1].value;
}

KERNEL_INLINE void best_offer(Best *best, size_t index, float value) {
    if (value > best->floor)
        best_insert(best, (Scored){(uint32_t)index, value});
}

/* Nearly every stretch holds nothing new, which one vector comparison shows. It reads whole stretches. */
KERNEL static void offer_all(Best *best, const float *values, size_t first_index, size_t count) {
    for (size_t begin = 0; begin < count; begin += STRETCH) {
        int better = 0;
        for (size_t i = 0; i < STRETCH; i++)
            better |= values[begin + i] > best->floor;
        for (size_t i = begin; better && i < min_size(begin + STRETCH, count); i++)
            best_offer(best, first_index + i, values[i]);
    }
}

/* Floats that are not negative are in the order of their bits, and integers' maxima vectorise best. */
typedef int32_t Bits __attribute__((may_alias));

/* A value that at least `wanted` of these reach, and few more: each place in a stretch has a greatest, and
 * those are ranked. */
KERNEL_INLINE int32_t reached_by(const Bits *values, size_t count, size_t wanted) {
    int32_t tops[STRETCH] = {0}, reaching[STRETCH] = {0}, bound = 1;
    for (size_t begin = 0; begin < count; begin += STRETCH)
#pragma omp simd
        for (size_t i = 0; i < STRETCH; i++)
            tops[i] = values[begin + i] > tops[i] ? values[begin + i] : tops[i];
    for (size_t other = 0; other < STRETCH; other++)
#pragma omp simd
        for (size_t i = 0; i < STRETCH; i++)
            reaching[i] += tops[other] >= tops[i];
    for (size_t i = 0; i < STRETCH; i++) {
        int32_t top = reaching[i] >= (int32_t)wanted ? tops[i] : 0;
        bound = top > bound ? top : bound;
    }
    return bound;
}

/* Places that may be among the greatest. Of equal values, the earlier place comes first. */
typedef struct {
    uint32_t count, places[2 * STRETCH];
    int32_t values[2 * STRETCH];
} Candidates;

/* Sorts by counting, which has no branch to mispredict, and keeps the first `wanted`. */
KERNEL_INLINE void trim(Candidates *held, size_t wanted) {
    Candidates all = *held;
    int32_t count = (int32_t)all.count;
    for (int32_t first = 0; first < count; first += LANE_COUNT) {
        int32_t ranks[LANE_COUNT] = {0};
        for (int32_t other = 0; other < count; other++)
#pragma omp simd
            for (int32_t i = 0; i < LANE_COUNT; i++)
                ranks[i] += all.values[other] > all.values[first + i] - (other < first + i);
        for (int32_t i = 0; i < LANE_COUNT && first + i < count; i++) {
            held->values[ranks[i]] = all.values[first + i];
            held->places[ranks[i]] = all.places[first + i];
        }
    }
    held->count = (uint32_t)min_size(all.count, wanted);
}

/* Fills `best`, of at most a stretch, with places in `values`. Those have room for a stretch more. */
KERNEL static void keep_greatest(Best *best, float *values, size_t count) {
    memset(values + count, 0, STRETCH * sizeof *values);
    const Bits *bits = (const Bits *)values;
    int32_t bound = count > best->capacity ? reached_by(bits, count, best->capacity) : 1;
    Candidates held = {0};
    for (uint32_t begin = 0; begin < count; begin += STRETCH) {
        uint32_t reaching = 0;
#pragma omp simd reduction(| : reaching)
        for (uint32_t i = 0; i < STRETCH; i++)
            reaching |= (uint32_t)((bits + begin)[i] >= bound) << i;
        for (; reaching; reaching &= reaching - 1) {
            held.places[held.count] = begin + __builtin_ctz(reaching);
            held.values[held.count++] = bits[begin + __builtin_ctz(reaching)];
        }
        if (held.count > STRETCH) {
            trim(&held, best->capacity);
            bound = held.values[held.count - 1] + 1;
        }
    }
    trim(&held, best->capacity);
    best->count = held.count;
    for (size_t i = 0; i < held.count; i++)
        best->items[i] = (Scored){held.places[i], values[held.places[i]]};
}

/* One thread's working space for sparse rows. */
typedef struct {
    float *similarities; /* [rows], all zero between rows */
    uint32_t *met;       /* [QUERY_BUDGET]: the rows in the order that a query met them */
    float *values;       /* what is being ranked: their similarities, or the entries of a row */
} Tally;

typedef struct {
    const Matrix *matrix, *postings;
    Best *found;    /* [rows] */
    Tally *tallies; /* for each worker, if sparse */
    float *tiles;   /* the same, if dense */
} Search;

/* The heaviest columns of a row, and the other rows to look at in each. */
typedef struct {
    size_t count;
    float weights[QUERY_COLUMNS];
    Entries lists[QUERY_COLUMNS];
} Query;

/* A column's entries around `row`. The stretches of different columns overlap, so the rows that are closest
 * in order are compared on all of them; taking each column's heaviest would compare rows on one
 * column alone. As the order is random, the row's place among the entries need not be looked up. */
static Entries postings_around(Entries all, size_t row, size_t rows, size_t limit) {
    if (all.count <= limit)
        return all;
    size_t middle = all.count * row / rows;
    size_t first = min_size(middle - min_size(middle, limit / 2), all.count - limit);
    return (Entries){limit, all.values + first, all.indices + first};
}

/* The most entries of each column that keep the whole query within its budget. */
static size_t share_of_budget(const Query *query) {
    for (size_t limit = POSTING_LIMIT;; limit -= limit / 4) {
        size_t total = 0;
        for (size_t i = 0; i < query->count; i++)
            total += min_size(limit, query->lists[i].count);
        if (total <= QUERY_BUDGET)
            return limit;
    }
}

static void plan_query(const Search *search, size_t row, float *room, Query *query) {
    Scored heaviest[QUERY_COLUMNS];
    Entries entries = sparse_entries(search->matrix, row);
    Best best = {.items = heaviest, .capacity = QUERY_COLUMNS};
    keep_greatest(&best, memcpy(room, entries.values, entries.count * sizeof *room), entries.count);
    query->count = best.count;
    for (size_t i = 0; i < best.count; i++) {
        query->weights[i] = heaviest[i].value;
        query->lists[i] = sparse_entries(search->postings, entries.indices[heaviest[i].index]);
    }
    size_t limit = share_of_budget(query);
    for (size_t i = 0; i < best.count; i++)
        query->lists[i] = postings_around(query->lists[i], row, search->matrix->rows, limit);
}

/* Fetches the lists of the `next` query meanwhile. */
KERNEL static void run_query(const Query *query, const Query *next, size_t row, Tally tally, Best *best) {
    size_t met = 0;
    for (size_t list = 0; list < query->count; list++) {
        Entries postings = query->lists[list];
        float weight = query->weights[list];
        if (list < next->count)
            prefetch_entries(next->lists[list]);
#pragma GCC unroll 4
        for (size_t i = 0; i < postings.count; i++)
            tally.similarities[tally.met[met++] = postings.indices[i]] += weight * postings.values[i];
    }
    tally.similarities[row] = 0;
    /* Ranking as they are read would mispredict a branch for each row that is the best so far. */
#pragma GCC unroll 4
    for (size_t i = 0; i < met; i++) {
        float *similarity = &tally.similarities[tally.met[i]];
        tally.values[i] = *similarity;
        *similarity = 0;
    }
    keep_greatest(best, tally.values, met);
    for (size_t i = 0; i < best->count; i++)
        best->items[i].index = tally.met[best->items[i].index];
}

static Status search_sparse(void *context, Chunk chunk) {
    const Search *search = context;
    Tally tally = search->tallies[chunk.worker];
    Query queries[2];
    plan_query(search, chunk.begin, tally.values, &queries[chunk.begin % 2]);
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        Query *next = &queries[(row + 1) % 2];
        plan_query(search, min_size(row + 1, chunk.end - 1), tally.values, next);
        run_query(&queries[row % 2], next, row, tally, &search->found[row]);
    }
    return STATUS_OK;
}

static Status tallies_create(Arena *arena, const Matrix *matrix, size_t count, Tally **tallies) {
    size_t most = QUERY_BUDGET;
    for (size_t row = 0; row < matrix->rows; row++)
        most = max_size(most, sparse_entries(matrix, row).count);
    TRY(ALLOC(arena, *tallies, count));
    for (Tally *tally = *tallies; tally < *tallies + count; tally++) {
        TRY(ALLOC(arena, tally->similarities, matrix->rows));
        TRY(ALLOC(arena, tally->met, QUERY_BUDGET));
        TRY(ALLOC(arena, tally->values, most + STRETCH));
    }
    return STATUS_OK;
}

static Status search_dense(void *context, Chunk chunk) {
    const Search *search = context;
    const Matrix *matrix = search->matrix;
    float *tile = search->tiles + chunk.worker * QUERY_ROWS * TILE_ROWS;
    size_t columns = matrix->columns;
    size_t window = min_size(DENSE_WINDOW, matrix->rows);
    size_t begin = min_size(chunk.begin - min_size(chunk.begin, window / 2), matrix->rows - window);
    for (size_t first = begin; first < begin + window; first += TILE_ROWS) {
        size_t count = min_size(TILE_ROWS, begin + window - first);
        dense_multiply(chunk.end - chunk.begin, count, columns, 1,
                       (Operand){matrix_row(matrix, chunk.begin), columns},
                       (Operand){matrix_row(matrix, first), columns, true}, 0, tile, TILE_ROWS);
        for (size_t row = chunk.begin; row < chunk.end; row++) {
            float *values = tile + (row - chunk.begin) * TILE_ROWS;
            if (row >= first && row < first + count)
                values[row - first] = 0;
            offer_all(&search->found[row], values, first, count);
        }
    }
    return STATUS_OK;
}

typedef struct {
    const Best *found;
    Matrix *graph;
} Listing;

KERNEL static Status list_by_index(void *context, Chunk chunk) {
    const Listing *job = context;
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        const Best *best = &job->found[row];
        for (size_t i = 0; i < best->count; i++) {
            size_t place = job->graph->starts[row];
            for (size_t j = 0; j < best->count; j++)
                place += best->items[j].index < best->items[i].index;
            job->graph->indices[place] = best->items[i].index;
            job->graph->values[place] = best->items[i].value;
        }
    }
    return STATUS_OK;
}

static Status make_graph(const Run *run, Arena *arena, const Best *found, size_t rows, size_t count,
                         Matrix *graph) {
    TRY(matrix_create_sparse(arena, rows, rows, rows * count, graph));
    for (size_t row = 0; row < rows; row++)
        graph->starts[row + 1] = graph->starts[row] + found[row].count;
    return parallel_for(run, rows, TILE_ROWS, list_by_index, &(Listing){found, graph});
}

Status knn_graph_search(const Run *run, Arena *arena, const Matrix *matrix, const Matrix *transposed,
                        size_t count, Matrix *graph) {
    SCOPED(arena_free) Arena scratch = {0};
    Search search = {matrix, transposed};
    Scored *items;
    TRY(ALLOC(&scratch, items, matrix->rows * count));
    TRY(ALLOC(&scratch, search.found, matrix->rows));
    for (size_t row = 0; row < matrix->rows; row++)
        search.found[row] = (Best){.items = items + row * count, .capacity = count};
    if (count > 0 && matrix_is_sparse(matrix)) {
        TRY(tallies_create(&scratch, matrix, run_threads(run), &search.tallies));
        TRY(parallel_for(run, matrix->rows, QUERY_ROWS, search_sparse, &search));
    } else if (count > 0 && matrix->columns > 0) {
        TRY(ALLOC(&scratch, search.tiles, run_threads(run) * QUERY_ROWS * TILE_ROWS));
        TRY(parallel_for(run, matrix->rows, QUERY_ROWS, search_dense, &search));
    }
    return make_graph(run, arena, search.found, matrix->rows, count, graph);
}

Status knn_graph_build(const Run *run, Arena *arena, const Matrix *matrix, size_t count, Matrix *graph) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix transposed = {0};
    if (matrix_is_sparse(matrix))
        TRY(matrix_transpose_parallel(run, &scratch, matrix, &transposed));
    return knn_graph_search(run, arena, matrix, &transposed, count, graph);
}
