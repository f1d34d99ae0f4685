#include "kindred/linalg/knn_graph.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/matrix_product.h"

enum {
    QUERY_COLUMNS = 20,   /* the heaviest of a sparse row, by which it looks for others */
    POSTING_LIMIT = 1024, /* the most rows that are found by one column */
    QUERY_BUDGET = 3072,  /* and by all of a row's columns together */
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

typedef struct {
    const Matrix *matrix;
    Best *found; /* [rows] */
    Matrix postings;
    float *similarities; /* for each worker: [rows], all zero between rows, if sparse; else a tile */
} Search;

/* A column's entries around `row`. The stretches of different columns overlap, so the rows that are closest
 * in order are compared on all of them; taking each column's heaviest would compare rows on one
 * column alone. */
static Entries postings_around(const Matrix *postings, size_t column, size_t row, size_t limit) {
    Entries all = sparse_entries(postings, column);
    if (all.count <= limit)
        return all;
    size_t first = 0;
    for (size_t span = all.count - limit + 1; span > 1; span -= span / 2)
        first += all.indices[first + span / 2 + limit / 2] <= row ? span / 2 : 0;
    return (Entries){limit, all.values + first, all.indices + first};
}

/* The most entries of each column that keep the whole query within its budget. */
static size_t share_of_budget(const Matrix *postings, const Best *query) {
    for (size_t limit = POSTING_LIMIT;; limit -= limit / 4) {
        size_t total = 0;
        for (size_t i = 0; i < query->count; i++)
            total += min_size(limit, sparse_entries(postings, query->items[i].index).count);
        if (total <= QUERY_BUDGET)
            return limit;
    }
}

static void search_sparse_row(const Search *search, size_t row, float *similarities) {
    Scored heaviest[QUERY_COLUMNS];
    Entries lists[QUERY_COLUMNS], entries = sparse_entries(search->matrix, row);
    Best query = {.items = heaviest, .capacity = QUERY_COLUMNS};
    for (size_t i = 0; i < entries.count; i++)
        best_offer(&query, entries.indices[i], entries.values[i]);
    size_t limit = share_of_budget(&search->postings, &query);
    for (size_t list = 0; list < query.count; list++) {
        Entries postings = lists[list] = postings_around(&search->postings, heaviest[list].index, row, limit);
        float weight = heaviest[list].value;
        for (size_t i = 0; i < postings.count; i++)
            similarities[postings.indices[i]] += weight * postings.values[i];
    }
    similarities[row] = 0;
    Best best = search->found[row];
    for (size_t list = 0; list < query.count; list++) {
        Entries postings = lists[list];
        for (size_t i = 0; i < postings.count; i++) {
            best_offer(&best, postings.indices[i], similarities[postings.indices[i]]);
            similarities[postings.indices[i]] = 0;
        }
    }
    search->found[row] = best;
}

static Status search_sparse(void *context, Chunk chunk) {
    const Search *search = context;
    for (size_t row = chunk.begin; row < chunk.end; row++)
        search_sparse_row(search, row, search->similarities + chunk.worker * search->matrix->rows);
    return STATUS_OK;
}

/* Nearly every stretch holds nothing new, which one vector comparison shows. */
KERNEL static void offer_all(Best *best, const float *values, size_t first_index, size_t count) {
    for (size_t begin = 0; begin < count; begin += 2 * LANE_COUNT) {
        int better = 0;
        for (size_t i = 0; i < 2 * LANE_COUNT; i++)
            better |= values[begin + i] > best->floor;
        for (size_t i = begin; better && i < min_size(begin + 2 * LANE_COUNT, count); i++)
            best_offer(best, first_index + i, values[i]);
    }
}

static Status search_dense(void *context, Chunk chunk) {
    const Search *search = context;
    const Matrix *matrix = search->matrix;
    float *tile = search->similarities + chunk.worker * QUERY_ROWS * TILE_ROWS;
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

static Status make_graph(Arena *arena, const Best *found, size_t rows, size_t count, Matrix *graph) {
    TRY(matrix_create_sparse(arena, rows, rows, rows * count, graph));
    for (size_t row = 0; row < rows; row++) {
        const Best *best = &found[row];
        for (size_t i = 0; i < best->count; i++) {
            size_t place = graph->starts[row];
            for (size_t j = 0; j < best->count; j++)
                place += best->items[j].index < best->items[i].index;
            graph->indices[place] = best->items[i].index;
            graph->values[place] = best->items[i].value;
        }
        graph->starts[row + 1] = graph->starts[row] + best->count;
    }
    return STATUS_OK;
}

Status knn_graph_build(const Run *run, Arena *arena, const Matrix *matrix, size_t count, Matrix *graph) {
    SCOPED(arena_free) Arena scratch = {0};
    Search search = {.matrix = matrix};
    Scored *items;
    TRY(ALLOC(&scratch, items, matrix->rows * count));
    TRY(ALLOC(&scratch, search.found, matrix->rows));
    for (size_t row = 0; row < matrix->rows; row++)
        search.found[row] = (Best){.items = items + row * count, .capacity = count};
    if (count > 0 && matrix_is_sparse(matrix)) {
        TRY(matrix_transpose(&scratch, matrix, &search.postings));
        TRY(ALLOC(&scratch, search.similarities, run_threads(run) * matrix->rows));
        TRY(parallel_for(run, matrix->rows, QUERY_ROWS, search_sparse, &search));
    } else if (count > 0 && matrix->columns > 0) {
        TRY(ALLOC(&scratch, search.similarities, run_threads(run) * QUERY_ROWS * TILE_ROWS));
        TRY(parallel_for(run, matrix->rows, QUERY_ROWS, search_dense, &search));
    }
    return make_graph(arena, search.found, matrix->rows, count, graph);
}
