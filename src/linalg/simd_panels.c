#include "kindred/linalg/simd_panels.h"

Status panels_create(Arena *arena, const Matrix *matrix, const uint32_t *order, size_t rows, float padding,
                     Panels *panels) {
    *panels = (Panels){rows, matrix->columns};
    TRY(ALLOC(arena, panels->values, round_up_to_lanes(rows) * matrix->columns));
    for (size_t row = 0; row < round_up_to_lanes(rows); row++) {
        const float *source = row < rows ? matrix_row(matrix, order ? order[row] : row) : NULL;
        float *target = panels_row(panels, row);
        for (size_t column = 0; column < matrix->columns; column++)
            target[column * LANE_COUNT] = source ? source[column] : padding;
    }
    return STATUS_OK;
}
