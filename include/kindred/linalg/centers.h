/* Squared Euclidean distances from dense or sparse rows to a set of dense points.
 *
 * Dense rows are subtracted directly, sixteen centres at a time. Wide ones with many centres go through
 * dot products, and the distances that these would blur are taken again directly. Sparse rows read one line
 * of a table for each entry. Rows are taken as stored, without their shift, and so are centres. */
#pragma once

#include "kindred/linalg/simd_panels.h"

typedef enum { CENTERS_NARROW, CENTERS_WIDE, CENTERS_SPARSE } CentersLayout;

enum { CENTERS_WIDE_FROM = 48 }; /* columns */

/* A table for sparse rows is thin when fewer than one value in this many is not zero. */
enum { CENTERS_THIN_ONE_IN = 32 };

typedef struct {
    CentersLayout layout;
    size_t count, columns;
    size_t stride; /* `count`, rounded up to lanes */
    float *table;  /* wide: [stride][columns]; otherwise [columns][stride] */
    float *scales; /* [stride]; sparse only: a centre is its scale times its entries in the table */
    float *norms;  /* [stride], squared; infinite for a centre that is absent, which is then never near */
    Matrix thin;   /* finished centres of text may have their table here instead, as a sparse matrix */
    Panels panels; /* wide only: the table again, as the products read it */
} Centers;

/* All absent, and laid out for rows like those of `like`. */
Status centers_create(Arena *arena, const Matrix *like, size_t count, Centers *centers);

/* From the rows of `points`, which may be sparse if `like` is. Good only for measuring and saving. */
Status centers_from(Arena *arena, const Matrix *like, const Matrix *points, Centers *centers);

/* `point` is [columns]. Threads may set different centres at once. */
void centers_set(Centers *centers, size_t center, const float *point);
void centers_get(const Centers *centers, size_t center, float *point);

/* Makes the rows[count] of `matrix` the first centres, and the others absent. */
void centers_set_rows(Centers *centers, const Matrix *matrix, const uint32_t *rows, size_t count);

/* The most rows in one call of centers_distances(). */
enum { CENTERS_BLOCK = 128 };

/* The floats that `distances` must have room for, however few the rows. */
size_t centers_block_size(const Centers *centers);

/* Fills distances[count][stride] for rows[count]. */
void centers_distances(const Centers *centers, const Matrix *matrix, const uint32_t *rows, size_t count,
                       float *distances);

/* The same for the `count` rows from `first` on. */
void centers_range_distances(const Centers *centers, const Matrix *matrix, size_t first, size_t count,
                             float *distances);

/* The least of each line of a block's distances and, unless `nearest` is NULL, its first place. */
void centers_least(const Centers *centers, const float *distances, size_t count, float *least,
                   int32_t *nearest);

/* Each row's nearest centre and its squared distance, whatever the other rows are. Ties go to the lowest. */
Status centers_nearest(const Run *run, const Centers *centers, const Matrix *matrix, int32_t *labels,
                       float *distances);

/* The same for a row so far away that floats cannot tell its distances apart. Slow. */
int32_t centers_nearest_double(const Centers *centers, const Matrix *matrix, size_t row);

/* As the arrays NAME.shape (u64: layout, count, columns), NAME.table, NAME.scales and NAME.norms (f32). A
 * table for sparse rows that is nearly all zeros is saved as the sparse matrix NAME.thin instead. */
Status centers_save(const Centers *centers, const char *name, Bundle *bundle);

/* Fails as damaged unless they suit rows like those of `like`. They are good only for measuring distances. */
Status centers_load(Arena *arena, const Bundle *bundle, const char *name, const Matrix *like,
                    Centers *centers);
