/* Tables that mix numbers and categories, and the search for their prototypes. */
#pragma once

#include "kindred/features/features.h"
#include "kindred/linalg/simd_panels.h"

/* A row's cost at a prototype is its squared distance in the numbers, plus `gamma` for each category that
 * differs. */
typedef struct {
    Matrix rows; /* the numbers, then the categories' codes, which floats hold exactly */
    Panels panels;
    size_t numbers;
    size_t *level_starts; /* [columns + 1]: where each column's levels begin in a list of them all */
    float gamma;
} MixedTable;

Status mixed_table_create(Arena *arena, const Features *features, double gamma, MixedTable *table);

typedef struct {
    int32_t *labels; /* both [round_up_to_lanes(rows)] */
    float *costs;
    double total;
} Placement;

Status placement_create(Arena *arena, size_t rows, Placement *placement);

/* Each row to its cheapest prototype; ties go to the lowest. */
Status prototypes_assign(const Run *run, const MixedTable *table, const Matrix *prototypes,
                         Placement *placement);

/* The same for a row so far away that floats cannot tell its costs apart. */
int32_t prototypes_nearest_double(const MixedTable *table, const Matrix *prototypes, size_t row);

typedef struct {
    bool spread; /* start from rows far apart, not from any */
    size_t max_iterations;
    double tolerance;
} PrototypeSearch;

/* One start, from the run's seed. `prototypes` has room for its `rows`, which fall if the table has fewer
 * that differ. */
Status prototypes_search(const Run *run, const MixedTable *table, const PrototypeSearch *search,
                         Matrix *prototypes, double *cost);
