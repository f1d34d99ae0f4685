/* Chooses the number of themes. Clusters are merged down from the most allowed, with a few k-means passes
 * at each level. Markov stability on the neighbour graph peaks where themes stop being cut apart. That
 * peak is often a plateau, so the score also rewards what the clusters tell of the words, and charges for
 * ln k. */
#include "themes.h"

#include "incremental_kmeans.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "neighbour_graph.h"

#include <math.h>

enum { DESCENTS = 2, FIRST_PASSES = 10, LEVEL_PASSES = 2, LEVEL_DIVISOR = 12, FIRST_STREAM = 1000 };

/* Neighbours by both words and vectors are closer, so a walk must be longer to leave a mere part of a theme.
 */
enum { STEPS = 3, STEPS_BY_BOTH = 5 };

/* In units of stability: a nat saved on a word, and a nat of ln k. */
static const double WORTH_OF_INFORMATION = 0.6, COST_OF_CLUSTERS = 0.12;

/* At this many rows that cost is halved: in a small sample words repeat too seldom to show the gain. */
static const double FEW_ROWS = 300;

/* Where no level is this stable, themes run into each other and a broad cluster is an arbitrary mixture of
 * them. The graph is then trusted less, and the words lead to finer clusters. */
static const double CLEAR_STABILITY = 0.45, LEAST_TRUST = 0.1;

/* There no one k stands out either, and averaging over a range of them keeps chance from choosing. */
static const double BLUR_OF_K = 0.6;

typedef struct {
    size_t k;
    double stability, information;
} Level;

typedef struct {
    const Run *run;
    const Embedding *embedding;
    size_t max_k, count;
    RandomWalks walks;
    Level *levels; /* [DESCENTS][count], from the top */
} KSearch;

static size_t next_smaller_k(size_t k) {
    return k - max_size(1, k / LEVEL_DIVISOR);
}

static Status descend(void *context, Chunk chunk) {
    const KSearch *search = context;
    const Run *run = search->run;
    const Embedding *embedding = search->embedding;
    SCOPED(arena_free) Arena scratch = {0};
    IncrementalKmeans kmeans;
    TRY(incremental_create_random(&scratch, &embedding->points, search->max_k,
                                  random_stream(run->seed, FIRST_STREAM + chunk.index), &kmeans));
    for (size_t i = 0; i < search->count; i++) {
        Level *level = &search->levels[chunk.index * search->count + i];
        if (i > 0)
            TRY(incremental_merge(run, &kmeans, next_smaller_k(kmeans.k)));
        TRY(incremental_converge(run, &kmeans, i > 0 ? LEVEL_PASSES : FIRST_PASSES));
        level->k = kmeans.k;
        TRY(markov_stability(&search->walks, kmeans.labels, kmeans.k, &level->stability));
        if (embedding->terms.columns > 0)
            TRY(multinomial_information(&embedding->terms, kmeans.labels, kmeans.k, &level->information));
        run_progress(run, (double)i / (double)search->count);
    }
    return STATUS_OK;
}

/* Over the descents, and over the levels within about `width` of this one in ln k. */
static Level mean_level(const KSearch *search, size_t i, double width) {
    Level mean = {search->levels[i].k};
    double total = 0;
    for (const Level *level = search->levels; level < search->levels + DESCENTS * search->count; level++) {
        double distance = fabs(log((double)level->k / (double)mean.k));
        /* The levels crowd together as k grows, and must not outvote the lower ones by their number. */
        double span = (double)(level->k - next_smaller_k(level->k)) / (double)level->k;
        double weight = span * (distance == 0 ? 1 : distance < width ? 1 - distance / width : 0);
        mean.stability += weight * level->stability;
        mean.information += weight * level->information;
        total += weight;
    }
    return (Level){mean.k, mean.stability / total, mean.information / total};
}

static double trust_in_graph(const KSearch *search) {
    double trust = LEAST_TRUST;
    for (size_t i = 0; i < search->count; i++)
        trust = fmax(trust, pow(mean_level(search, i, 0).stability / CLEAR_STABILITY, 3));
    return fmin(trust, 1);
}

static double merit_of(const KSearch *search, size_t i, size_t k, double trust) {
    Level level = mean_level(search, i, BLUR_OF_K * (1 - trust));
    if (search->embedding->terms.columns == 0)
        return level.stability;
    double rows = (double)search->embedding->terms.rows, gain = WORTH_OF_INFORMATION * level.information;
    double cost = trust * COST_OF_CLUSTERS * rows / (rows + FEW_ROWS) * log((double)k);
    /* With vectors the words may be irrelevant, so they can argue for more clusters but never for fewer. */
    return trust * level.stability + (search->embedding->vector_mean ? fmax(gain - cost, 0) : gain - cost);
}

Status themes_choose_k(const Run *run, Arena *arena, const Embedding *embedding, size_t max_k, Fit *fit) {
    SCOPED(arena_free) Arena scratch = {0};
    KSearch search = {run, embedding, max_k};
    for (size_t k = max_k; k >= 2; k = next_smaller_k(k))
        search.count++;
    TRY(ALLOC(&scratch, search.levels, DESCENTS * search.count));
    size_t steps = embedding->vector_mean && words_count(embedding) ? STEPS_BY_BOTH : STEPS;
    TRY(graph_random_walks(run, &scratch, &embedding->walk, steps, &search.walks));
    TRY(parallel_for(run, DESCENTS, 1, descend, &search));
    TRY(ALLOC(arena, fit->trials, search.count));
    fit->trial_count = search.count;
    double trust = trust_in_graph(&search);
    for (size_t i = 0, k = max_k; i < search.count; i++, k = next_smaller_k(k)) {
        Trial *trial = &fit->trials[search.count - 1 - i];
        *trial = (Trial){.k = k, .figures = fit->figures};
        trial->figures.merit = merit_of(&search, i, k, trust);
        if (i == 0 || trial->figures.merit >= fit->figures.merit) {
            fit->figures.merit = trial->figures.merit;
            fit->k = k;
        }
    }
    return STATUS_OK;
}
