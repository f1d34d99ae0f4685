/* How `auto` finds the themes of text or embeddings. fit.c runs steps 1 to 5.
 *
 * 1. Duplicates are set aside, and a sample of the rest is taken.
 * 2. Terms are weighted by IDF, and by how local they are in the sample's neighbour graph.
 * 3. The sample is embedded by an SVD, and smoothed over that graph. Vectors, if any, join both.
 * 4. Unless k is given, it is chosen by Markov stability and by what the clusters tell of the words. The
 *    clusters are the consensus of several runs of spherical k-means. Where k was chosen, small themes are
 *    then set apart, and the phrasings of one theme merged, as are close relatives in a long list.
 * 5. A linear classifier is trained on them, and it alone assigns documents (classifier.h).
 * 6. A text whose copies swamp a theme gets a cluster of its own. */
#pragma once

#include "kindred/cluster/algorithm.h"
#include "kindred/features/near_duplicates.h"
#include "kindred/linalg/vector.h"

/* Documents, row for row, in an order that is as good as random. One of the two may have no columns. */
typedef struct {
    Matrix counts;  /* sparse term counts */
    Matrix vectors; /* dense embeddings; a row of zeros is a document without one */
    bool from_text; /* the vectors were made from the same text as the counts */
    bool mapped;    /* this and the rest are as in Features */
    const uint32_t *unknown_terms, *row_documents;
} ThemeData;

static inline ThemeData theme_data_of(const Features *features) {
    return (ThemeData){features->term_counts,
                       matrix_is_sparse(&features->matrix) ? (Matrix){0} : features->matrix,
                       source_is_terms(features->source),
                       features->mapped,
                       features->unknown_terms,
                       features->row_documents};
}

static inline size_t theme_data_rows(const ThemeData *data) {
    return data->vectors.columns ? data->vectors.rows : data->counts.rows;
}

static inline bool has_vector(const Matrix *vectors, size_t row) {
    return row_squared_norm(vectors, row) > 0;
}

/* Whether terms alone say what the row is a copy of, as they do where there are no vectors. */
static inline bool is_known_by_terms(const ThemeData *data, size_t row) {
    return data->vectors.columns == 0 ||
           (data->from_text && data->counts.columns > 0 && sparse_entries(&data->counts, row).count > 0);
}

static inline bool is_copy(const ThemeData *data, size_t first, size_t second) {
    return rows_are_equal(&data->counts, first, second) &&
           (is_known_by_terms(data, first) || rows_are_equal(&data->vectors, first, second));
}

typedef struct {
    size_t count;
    uint32_t *rows; /* ascending */
} RowList;

/* repeated_answers.c: one row for each repeated document, if there are `k` of them (for 0, from 2 to `max_k`)
 * and only a few strays besides. Otherwise none. An ordinary corpus is known after about that many rows. */
Status repeated_answers_find(const Run *run, Arena *arena, const ThemeData *data, size_t k, size_t max_k,
                             RowList *repeats);

/* deduplicate.c: the first `limit` rows that copy no earlier one. Of rows that differ by a few words the 1st,
 * 4th, 16th and so on are kept, unless that would leave fewer than `wanted`: then all of them are. Linear in
 * what it reads. */
Status deduplicate_rows(const Run *run, Arena *arena, const ThemeData *data, size_t wanted, size_t limit,
                        RowList *distinct);

typedef struct {
    Matrix terms;  /* sparse unit rows of weighted terms; no columns if there are none */
    Matrix walk;   /* the neighbour graph */
    Matrix points; /* dense unit rows: each document's embedding, blended with its neighbourhood's */

    /* With vectors only. */
    float *vector_mean; /* [vectors.columns]: of the unit vectors */
    Matrix axes;        /* [vectors.columns][dimensions]: their principal axes */
    Matrix reduced;     /* [rows][dimensions]: their directions from the mean, on those axes */
    float word_share;   /* 0 to 1: how much the terms count beside them */
} Embedding;

/* Beside vectors, words with a very small share follow something else, such as the language. */
static inline bool words_count(const Embedding *embedding) {
    return !embedding->vector_mean || embedding->word_share >= 0.05F;
}

/* embedding.c: embeds the sample, for telling up to `k` themes apart. It adjusts term_weights[counts.columns]
 * as term_weights_by_locality() does. */
Status embedding_create(const Run *run, Arena *arena, const ThemeData *data, RowList sample, size_t k,
                        float *term_weights, Embedding *embedding);

/* embedding_size.c, with the next two. */
size_t embedding_dimensions(size_t rows, size_t k);

/* Fewer where the usual number would reach beyond a theme. */
size_t neighbour_count(size_t rows, size_t k);

/* Unit rows, by a rough SVD. */
Status reduce_to_directions(const Run *run, Arena *arena, const Matrix *matrix, size_t dimensions,
                            Matrix *reduced);

/* Themes lie in the first few directions of vectors, and more make their neighbours noisier. */
enum { VECTOR_DIMENSIONS = 48, EMBEDDING_ITERATIONS = 2 };

/* vector_embedding.c: adds the sample's vectors to an embedding of its terms, or to an empty one. */
Status embedding_add_vectors(const Run *run, Arena *arena, const Matrix *vectors, RowList sample, size_t k,
                             Embedding *embedding);

/* vector_embedding.c: a neighbour graph of some rows by themselves, by their terms and any vectors. */
Status embedding_graph_among(const Run *run, Arena *arena, const Embedding *embedding, RowList rows,
                             Matrix *walk);

typedef struct {
    RowList distinct, sample; /* the second is the start of the first */
    size_t most_k;            /* the themes that the sample can show */
    float *term_weights;      /* [counts.columns] */
    Embedding embedding;      /* of the sample */
} ThemeSpace;

/* space.c: for `k` themes or, if that is 0, for up to `max_k`. If there are `repeats`, they are the sample.
 */
Status theme_space_create(const Run *run, Arena *arena, const ThemeData *data, RowList repeats, size_t k,
                          size_t max_k, ThemeSpace *space);

/* Peak bytes of a whole fit, for a shape whose k is the largest that may be tried. */
size_t themes_fit_memory(const Shape *shape);

/* partition.c: fills labels[rows] with the fit's k themes. To `choose` is to take that k as the most, and to
 * set the fit's k and trials. */
Status themes_partition(const Run *run, Arena *arena, const Embedding *embedding, bool choose, Fit *fit,
                        int32_t *labels);

/* choose_k.c: tries k from 2 to `max_k`, which is at least 2. Sets the fit's trials, in order of k, and its k
 * and merit to those of the best. */
Status themes_choose_k(const Run *run, Arena *arena, const Embedding *embedding, size_t max_k, Fit *fit);

/* consensus.c: fills labels[rows] with the k clusters that agree best with those of several random starts,
 * each of which votes as the embedding leaves it and, where their words count for enough, again as its words
 * refine it. */
Status consensus_find(const Run *run, const Embedding *embedding, size_t k, int32_t *labels);

/* The number of those starts; all may run at once. */
size_t consensus_starts(size_t k);

/* small_themes.c: gives the next labels after *k, up to `max_k`, to small groups of rows that are unlike both
 * their cluster and the corpus. The embedding has terms. */
Status small_themes_separate(const Run *run, const Embedding *embedding, size_t max_k, int32_t *labels,
                             size_t *k);

/* phrasings.c: merges those of the *k clusters, at least two, that say the same thing in different ways. The
 * rest are numbered anew, and empty ones dropped. */
Status phrasings_merge(const Run *run, const Matrix *terms, int32_t *labels, size_t *k);

/* multinomial_em.c: improves labels[rows] by a few rounds of EM for a mixture of multinomials, in which a
 * document's evidence is averaged with its neighbours'. It uses the rare words that the embedding leaves
 * out. */
Status multinomial_refine(const Run *run, const Embedding *embedding, size_t k, int32_t *labels);

/* The mutual information of terms and clusters in nats, estimated by leaving one out, on the first rows. */
Status multinomial_information(const Matrix *terms, const int32_t *labels, size_t k, double *information);

/* disconnected.c: warns when many of the sample have no chain of shared terms, within their cluster, to its
 * main part. Every text must go somewhere, so unrelated ones would otherwise pass for a theme. */
Status warn_if_disconnected(const Run *run, const Matrix *counts, RowList sample, const int32_t *labels,
                            size_t k);

/* duplicate_clusters.c: makes `originals` one row of `counts` for each text whose copies swamp a theme or
 * have none, up to `most`, given labels[rows] below k. It passes over exempt[rows], which may be NULL. */
Status duplicate_clusters_find(const Run *run, Arena *arena, const Matrix *counts, const int32_t *labels,
                               const bool *exempt, size_t k, size_t most, Matrix *originals);

/* Gives the copies and near-copies of original i the label k + i and a score of 1. */
Status duplicate_clusters_assign(const Run *run, const Matrix *originals, const Matrix *counts, size_t k,
                                 Assignments *assignments);
