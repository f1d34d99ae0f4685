/* Compares rows with groups, and groups with each other, by the sums of their points. */
#include "tracking_steps.h"

#include "kindred/base/parallel.h"
#include "kindred/linalg/row_product.h"

enum { ROWS_A_CHUNK = 1024 };

/* A member's cosine with its group is seldom under this share of the typical one. */
static const float LEAST_SHARE_OF_TYPICAL = 0.45F;

/* Keeps a group whose members have nothing in common from seeming like every other. */
static const float LEAST_INNER = 0.02F;

Status profiles_create(Arena *arena, const Partition *partition, int32_t *labels, size_t k,
                       Profiles *profiles) {
    TRY(incremental_create(arena, &partition->points, k, labels, &profiles->sums));
    TRY(ALLOC(arena, profiles->sizes, k));
    TRY(ALLOC(arena, profiles->inner, k));
    for (size_t row = 0; row < partition->rows; row++)
        if (labels[row] >= 0) {
            profiles->sizes[labels[row]]++;
            profiles->inner[labels[row]] -= row_squared_norm(&partition->points, row);
        }
    for (size_t group = 0; group < k; group++) {
        float size = (float)profiles->sizes[group];
        profiles->inner[group] += profiles->sums.lengths[group] * profiles->sums.lengths[group];
        profiles->inner[group] =
            size > 1 ? fmaxf(profiles->inner[group] / (size * (size - 1)), LEAST_INNER) : 1;
    }
    return STATUS_OK;
}

typedef struct {
    const IncrementalKmeans *sums;
    int32_t *nearest;
    float *fits;
} Search;

static Status search_chunk(void *context, Chunk chunk) {
    const Search *search = context;
    const IncrementalKmeans *sums = search->sums;
    SCOPED(arena_free) Arena scratch = {0};
    float *dots;
    TRY(ALLOC(&scratch, dots, sums->sums.columns));
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        row_times_table(matrix_entries(sums->points, row), &sums->sums, dots);
        search->nearest[row] = CLUSTER_NONE;
        search->fits[row] = 0;
        for (int32_t group = 0; group < (int32_t)sums->k; group++) {
            float own = group == sums->labels[row] ? row_squared_norm(sums->points, row) : 0;
            float square =
                sums->lengths[group] * sums->lengths[group] - (own > 0 ? 2 * dots[group] - own : 0);
            if (square > 1e-3F && dots[group] - own > search->fits[row] * sqrtf(square)) {
                search->nearest[row] = group;
                search->fits[row] = (dots[group] - own) / sqrtf(square);
            }
        }
    }
    return STATUS_OK;
}

Status profiles_find_nearest(const Run *run, const Profiles *profiles, int32_t *nearest, float *fits) {
    return parallel_for(run, profiles->sums.points->rows, ROWS_A_CHUNK, search_chunk,
                        &(Search){&profiles->sums, nearest, fits});
}

float profiles_typical(const Profiles *profiles, size_t group) {
    return profiles->inner[group] * (float)profiles->sizes[group] / profiles->sums.lengths[group];
}

bool profiles_admit(const Profiles *profiles, size_t group, float cosine) {
    return cosine >= TUNE("ADMIT", LEAST_SHARE_OF_TYPICAL) * profiles_typical(profiles, group);
}

Status profiles_compare(Arena *arena, const Profiles *profiles, size_t group, float **likenesses) {
    const Matrix *sums = &profiles->sums.sums;
    TRY(ALLOC(arena, *likenesses, sums->columns));
    for (size_t column = 0; column < sums->rows; column++)
        if (matrix_row(sums, column)[group] != 0)
            row_add_scaled(sums, column, matrix_row(sums, column)[group], *likenesses);
    for (size_t other = 0; other < profiles->sums.k; other++) {
        float scale = (float)profiles->sizes[group] * (float)profiles->sizes[other] *
                      sqrtf(profiles->inner[group] * profiles->inner[other]);
        (*likenesses)[other] = other != group && scale > 0 ? (*likenesses)[other] / scale : 0;
    }
    return STATUS_OK;
}

Status profiles_find_kin(const Profiles *profiles, size_t group, Kin *kin) {
    SCOPED(arena_free) Arena scratch = {0};
    float *likenesses;
    TRY(profiles_compare(&scratch, profiles, group, &likenesses));
    kin->group = vector_greatest_index(likenesses, profiles->sums.k);
    kin->nearness = likenesses[kin->group];
    return STATUS_OK;
}
