#include "kindred/metrics/coherence.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"

#include <math.h>

enum { ROWS_PER_CHUNK = 8192 };

/* One list's rows that hold both of two terms, by their places in it; the diagonal counts one term. */
typedef struct {
    uint32_t together[COHERENCE_TERMS][COHERENCE_TERMS];
    uint32_t last_row; /* from 1: the row that `present` describes */
    uint32_t present;  /* a bit for each place */
} Tally;

typedef struct {
    const Matrix *counts;
    size_t list_count;
    Grouping places; /* by term: list * COHERENCE_TERMS + place */
    Tally *tallies;  /* [threads][list_count] */
} Cooccurrences;

static void tally_place(Tally *tally, uint32_t row, uint32_t place) {
    tally->present = (tally->last_row == row + 1 ? tally->present : 0) | 1U << place;
    tally->last_row = row + 1;
    for (uint32_t rest = tally->present; rest; rest &= rest - 1)
        tally->together[place][__builtin_ctz(rest)]++;
}

static Status tally_rows(void *context, Chunk chunk) {
    const Cooccurrences *pairs_seen = context;
    const Matrix *counts = pairs_seen->counts;
    const Grouping *places = &pairs_seen->places;
    Tally *tallies = pairs_seen->tallies + chunk.worker * pairs_seen->list_count;
    for (size_t row = chunk.begin; row < chunk.end; row++)
        for (size_t entry = counts->starts[row]; entry < counts->starts[row + 1]; entry++) {
            uint32_t term = counts->indices[entry];
            for (size_t i = places->starts[term]; i < places->starts[term + 1]; i++)
                tally_place(&tallies[places->members[i] / COHERENCE_TERMS], (uint32_t)row,
                            places->members[i] % COHERENCE_TERMS);
        }
    return STATUS_OK;
}

static double rows_with_both(const Cooccurrences *pairs_seen, size_t threads, size_t list, size_t a,
                             size_t b) {
    size_t rows = 0;
    for (size_t worker = 0; worker < threads; worker++) {
        const Tally *tally = &pairs_seen->tallies[worker * pairs_seen->list_count + list];
        rows += tally->together[a][b] + (a == b ? 0 : tally->together[b][a]);
    }
    return (double)rows;
}

static double npmi(double both, double first, double second, double rows) {
    if (both == 0)
        return -1;
    return both == rows ? 1 : log(both * rows / (first * second)) / log(rows / both);
}

static double list_coherence(const Cooccurrences *pairs_seen, size_t threads, size_t list, size_t terms) {
    double alone[COHERENCE_TERMS], sum = 0, pairs = 0;
    for (size_t a = 0; a < terms; a++) {
        alone[a] = rows_with_both(pairs_seen, threads, list, a, a);
        for (size_t b = 0; b < a; b++, pairs++)
            sum += npmi(rows_with_both(pairs_seen, threads, list, a, b), alone[a], alone[b],
                        (double)pairs_seen->counts->rows);
    }
    return pairs > 0 ? sum / pairs : NAN;
}

Status coherence_npmi(const Run *run, const Matrix *counts, const TermIds *lists, size_t list_count,
                      double *coherences, double *mean) {
    SCOPED(arena_free) Arena scratch = {0};
    Cooccurrences pairs_seen = {.counts = counts, .list_count = list_count};
    size_t threads = run_threads(run), place_count = list_count * COHERENCE_TERMS;
    int32_t *terms;
    TRY(ALLOC(&scratch, terms, place_count));
    for (size_t i = 0; i < place_count; i++) {
        const TermIds *list = &lists[i / COHERENCE_TERMS];
        terms[i] = i % COHERENCE_TERMS < list->count ? (int32_t)list->terms[i % COHERENCE_TERMS] : -1;
    }
    TRY(group_by_label(&scratch, terms, place_count, counts->columns, &pairs_seen.places));
    TRY(ALLOC(&scratch, pairs_seen.tallies, threads * list_count));
    TRY(parallel_for(run, counts->rows, ROWS_PER_CHUNK, tally_rows, &pairs_seen));

    double sum = 0, scored = 0;
    for (size_t list = 0; list < list_count; list++) {
        coherences[list] =
            list_coherence(&pairs_seen, threads, list, min_size(lists[list].count, COHERENCE_TERMS));
        if (!isnan(coherences[list])) {
            sum += coherences[list];
            scored++;
        }
    }
    *mean = scored > 0 ? sum / scored : NAN;
    return STATUS_OK;
}
