/* Tall dense matrices as bases. They are made orthonormal through the Cholesky factor of their Gram matrix,
 * summed in double precision, which unlike QR runs in parallel. */
#pragma once

#include "kindred/linalg/matrix.h"

/* Makes gram[columns][columns], the lower triangle of basis' basis. */
Status basis_gram(const Run *run, Arena *arena, const Matrix *basis, double **gram);

/* In place. Columns that depend on earlier ones come out small. */
Status basis_orthonormalize(const Run *run, Matrix *basis);

/* The same, and once more if columns were so nearly dependent that what is left of them is rounding. */
Status basis_orthonormalize_finely(const Run *run, Matrix *basis);

/* Peak bytes of any of those. */
size_t basis_memory(size_t columns);

/* The failure of a decomposition whose numbers overflow. */
Status not_decomposed(void);
