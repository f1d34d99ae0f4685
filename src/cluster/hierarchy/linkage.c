/* Picks the method that suits a linkage and its rows, after setting exact copies aside. */
#include "linkage.h"

#include "kindred/base/numbers.h"
#include "kindred/features/near_duplicates.h"
#include "kindred/linalg/distance_matrix.h"

/* Copies are set aside when they are one row in this many. */
enum { MANY_COPIES = 8 };

static bool takes_table(const Shape *shape) {
    return distance_matrix_is_faster(shape->rows, shape->columns, shape->sparse);
}

static Status link_leaves(const Run *run, Arena *arena, const Leaves *leaves, double *sizes,
                          PointIndex *index, Edge *edges) {
    if (leaves->linkage == LINKAGE_SINGLE)
        return link_single(run, arena, leaves, index, edges);
    if (leaves->linkage != LINKAGE_WARD || leaves->by_table)
        return link_lance_williams(run, leaves, sizes, edges);
    return (matrix_is_sparse(leaves->points) ? link_ward_sparse : link_ward_dense)(run, leaves, sizes, edges);
}

/* Copies lie side by side, and searches among them cannot prune. Beyond the first `min_samples` of a run they
 * change no distance, so they join it at once, by the last edges. Lists the other rows and their sizes. */
static size_t set_copies_aside(const Leaves *leaves, uint32_t *rows, double *sizes, Edge *edges) {
    size_t count = leaves->points->rows, kept = 0;
    Edge *zero_edge = edges + count - 1;
    for (uint32_t row = 0, run_start = 0; row < count; row++) {
        if (row > 0 && !rows_are_equal(leaves->points, row - 1, row))
            run_start = row;
        if (row - run_start < max_size(leaves->min_samples, 1))
            rows[kept++] = row;
        else
            *--zero_edge = (Edge){run_start, row};
        sizes[kept - 1] += leaves->sizes ? leaves->sizes[row] : 1;
    }
    return kept;
}

static Status link_kept(const Run *run, Leaves leaves, const uint32_t *rows, size_t kept, double *sizes,
                        Edge *edges) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix points;
    TRY(matrix_select(&scratch, leaves.points, rows, kept, &points));
    leaves.points = &points;
    TRY(link_leaves(run, &scratch, &leaves, sizes, &(PointIndex){0}, edges));
    edges_rename(edges, kept - 1, rows);
    return STATUS_OK;
}

Status linkage_tree(const Run *run, Arena *arena, const Leaves *given, PointIndex *index, Tree *tree) {
    SCOPED(arena_free) Arena scratch = {0};
    Shape shape = matrix_shape(given->points, 0);
    Leaves leaves = *given;
    leaves.by_table = takes_table(&shape);
    size_t count = shape.rows;
    Edge *edges;
    double *sizes;
    uint32_t *rows;
    TRY(ALLOC(&scratch, edges, count));
    TRY(ALLOC(&scratch, sizes, count));
    TRY(ALLOC(&scratch, rows, count));
    *index = (PointIndex){0};
    size_t kept = set_copies_aside(&leaves, rows, sizes, edges);
    if (count - kept > count / MANY_COPIES) {
        TRY(link_kept(run, leaves, rows, kept, sizes, edges));
    } else {
        for (size_t leaf = 0; leaf < count; leaf++)
            sizes[leaf] = leaves.sizes ? leaves.sizes[leaf] : 1;
        TRY(link_leaves(run, arena, &leaves, sizes, index, edges));
    }
    return tree_from_edges(arena, edges, count, tree);
}

size_t linkage_memory(Linkage linkage, const Shape *shape) {
    size_t bytes = point_index_memory(shape->rows, shape->columns, shape->stored, shape->sparse);
    bytes += (160 + shape_row_bytes(shape)) * shape->rows;
    if (takes_table(shape))
        return bytes + distance_matrix_memory(shape->rows, shape->columns);
    if (linkage == LINKAGE_SINGLE)
        return bytes + spanning_tree_memory(shape->rows);
    if (linkage != LINKAGE_WARD)
        return bytes + lance_williams_memory(shape->rows);
    if (shape->sparse)
        return bytes + ward_sparse_memory(shape->rows, shape->columns);
    return bytes + ward_dense_memory(shape->rows, shape->columns);
}

Status tree_over_clusters(const Run *run, Arena *arena, const Matrix *centers, const uint32_t *sizes,
                          Tree *tree) {
    *tree = (Tree){0};
    if (centers->rows == 0)
        return STATUS_OK;
    return linkage_tree(run, arena, &(Leaves){centers, sizes, LINKAGE_WARD}, &(PointIndex){0}, tree);
}
