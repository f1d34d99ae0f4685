/* Hierarchies: storing, cutting, pruning and printing a Tree.
 *
 * Node i below `leaves` is a leaf, and merge m makes node leaves + m. Heights never fall from one merge to
 * the next. As SciPy requires, a merge's count is of leaves, which for a tree over groups is not of rows.
 *
 * `row_leaves` may be indexed by anything that the caller likes, such as documents; `rows` is its length. */
#pragma once

#include "kindred/base/buffer.h"
#include "kindred/cluster/algorithm.h"

/* In `row_leaves`, for a row that is not in the tree. */
#define TREE_NO_LEAF UINT32_MAX

enum { MERGE_LEFT, MERGE_RIGHT, MERGE_HEIGHT, MERGE_COUNT, MERGE_WIDTH };

/* As the arrays tree.merges (f64 [leaves - 1][4]) and tree.row_leaves (u32 [rows]). */
Status tree_save(const Tree *tree, size_t rows, Bundle *bundle);

/* Borrows from the bundle. Gives a tree of no leaves when the bundle holds none. */
Status tree_load(const Bundle *bundle, size_t rows, Tree *tree);

/* How many clusters are left after every merge at or below `height`, as in SciPy's fcluster. */
size_t tree_clusters_at(const Tree *tree, double height);

/* Fills labels[rows] with at most `k` clusters, numbered from 0, and CLUSTER_NONE for rows with no leaf.
 * `*found` is below k only when the rest would part rows that are the same. O(leaves + rows). */
Status tree_cut(const Tree *tree, size_t rows, size_t k, int32_t *labels, size_t *found);

/* The last merges, as a tree of at most `leaves` leaves whose `row_leaves` says where each row went. */
Status tree_top(Arena *arena, const Tree *tree, size_t rows, size_t leaves, Tree *top);

/* Appends Newick text, with branch lengths, ending in ";\n". Every one of names[leaves] is quoted. */
Status tree_newick(const Tree *tree, const Str *names, Buffer *text);

/* Ward's hierarchy over the clusters of a flat model: leaf c is row c of `centers`, and stands for sizes[c]
 * rows, at least one. `row_leaves` is [clusters], each its own leaf. O(clusters^2 columns). */
Status tree_over_clusters(const Run *run, Arena *arena, const Matrix *centers, const uint32_t *sizes,
                          Tree *tree);

/* Fills a fresh Fit for a cut of a tree that `algorithm` made, just as its own fit does: k, labels (copied),
 * scores and the state for its `predict`. labels[features->rows] are below k, or CLUSTER_NONE. It leaves
 * `fit->tree` alone. Refuses an algorithm that makes no tree. */
Status tree_fit_cut(const Run *run, Arena *arena, const Algorithm *algorithm, const void *params,
                    const Features *features, const int32_t *labels, size_t k, Fit *fit);
