/* Term counts to weights: TF-IDF at unit length, proportions, presence or the counts themselves. */
#include "vectorizer.h"

#include "kindred/base/parallel.h"

typedef struct {
    Weighting weighting;
    Features *features;
} Weighing;

static inline double weigh(Weighting weighting, float count, float idf) {
    if (weighting == WEIGHTING_BINARY)
        return 1;
    if (weighting == WEIGHTING_SUBLINEAR_TFIDF)
        count = sublinear_tf(count);
    return weighting <= WEIGHTING_SUBLINEAR_TFIDF ? (double)count * idf : count;
}

static Status weigh_rows(void *context, Chunk chunk) {
    const Weighing *weighing = context;
    const Matrix *counts = &weighing->features->term_counts;
    const float *idf = weighing->features->vocabulary.idf;
    Weighting weighting = weighing->weighting;
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        double sum = 0, squares = 0;
        for (size_t at = counts->starts[row]; at < counts->starts[row + 1]; at++) {
            double weight = weigh(weighting, counts->values[at], idf[counts->indices[at]]);
            sum += weight;
            squares += weight * weight;
        }
        double scale = weighting <= WEIGHTING_SUBLINEAR_TFIDF ? 1 / sqrt(squares)
                       : weighting == WEIGHTING_PROPORTIONS   ? 1 / sum
                                                              : 1;
        for (size_t at = counts->starts[row]; at < counts->starts[row + 1]; at++)
            weighing->features->matrix.values[at] =
                (float)(scale * weigh(weighting, counts->values[at], idf[counts->indices[at]]));
    }
    return STATUS_OK;
}

Status counts_weigh(const Run *run, Arena *arena, Weighting weighting, Features *features) {
    Matrix *matrix = &features->matrix;
    *matrix = features->term_counts;
    TRY(ALLOC(arena, matrix->values, matrix_stored(matrix)));
    return parallel_for(run, matrix->rows, rows_a_chunk(matrix->starts, matrix->rows), weigh_rows,
                        &(Weighing){weighting, features});
}
