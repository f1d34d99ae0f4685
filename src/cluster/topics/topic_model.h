/* The topic model of Taddy (2012): the topics and document weights of greatest posterior probability.
 *
 * 1. Spherical k-means on an SVD of the counts gives the first topics (init.c).
 * 2. Annealed EM with momentum, in place of the paper's quasi-Newton steps, finds the mode (em.c).
 * 3. Each document's weights are inferred afresh from the topics, just as a new document's are.
 * 4. The fit is judged by its Bayes factor against one topic, and by the dispersion of its residuals. */
#pragma once

#include "float8.h"
#include "kindred/cluster/algorithm.h"

enum { TOPIC_LIMIT = 512 };

/* Both tables are dense, with k rounded up to a multiple of 8 and zeros in the padding. */
typedef struct {
    size_t k;
    Matrix weights;       /* [documents]: each row sums to 1 */
    Matrix probabilities; /* [terms]: each column sums to 1 */
} TopicModel;

/* The same sparse matrix both ways. */
typedef struct {
    Matrix by_document, by_term;
    double tokens; /* the sum of its entries */
} TopicCounts;

typedef struct {
    int64_t max_iterations;
    double tolerance; /* the gain in log posterior, for each token and iteration, that is not worth having */
} TopicParams;

static inline double weight_prior(size_t k) {
    return 1.0 / (double)k;
}

static inline double term_prior(size_t k, size_t terms) {
    return 1.0 / ((double)k * (double)terms);
}

/* Fills the model's tables with a start for EM. */
Status topics_init(const Run *run, const TopicCounts *counts, TopicModel *model);
size_t topics_init_memory(const Shape *shape);

/* Maximises the posterior from `model`, whose entries must be positive but whose probabilities may be on any
 * scale. `*settled` is false if it ran out of iterations. */
Status topics_em(const Run *run, const TopicCounts *counts, const TopicParams *params, TopicModel *model,
                 bool *settled);

/* Sets each row's weights to their mode under the probabilities, whatever they and the other rows were. */
Status topics_infer(const Run *run, const Matrix *counts, TopicModel *model);

/* Sets log_likelihood and log_bayes_factor. The weights must be at their mode. */
Status topics_bayes_factor(const Run *run, const TopicCounts *counts, const TopicModel *model,
                           Figures *figures);

/* Sets dispersion, to NAN if the model has more parameters than there are cells that expect a count. */
Status topics_dispersion(const Run *run, const TopicCounts *counts, const TopicModel *model,
                         Figures *figures);
