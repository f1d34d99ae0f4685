/* A fit's assignments, from rows of features to documents. */
#include "kindred/view/fit.h"

Status members_from_rows(Arena *arena, const Features *features, const Assignments *by_row, size_t k,
                         Members *members) {
    Assignments *all = &members->assignments;
    *members = (Members){.count = features->documents, .k = k};
    TRY(ALLOC(arena, all->labels, members->count));
    TRY(ALLOC(arena, all->scores, members->count));
    TRY(COPY(arena, all->reasons, features->reasons, members->count));
    if (by_row->weights)
        TRY(ALLOC(arena, all->weights, members->count * k));
    memset(all->labels, CLUSTER_NONE, members->count * sizeof *all->labels);
    for (size_t row = 0; row < features->rows; row++) {
        size_t member = features->row_documents[row];
        all->labels[member] = by_row->labels[row];
        if (by_row->labels[row] == CLUSTER_NONE) {
            all->reasons[member] =
                by_row->reasons && by_row->reasons[row] ? by_row->reasons[row] : REASON_POOR_FIT;
            continue;
        }
        all->scores[member] = by_row->scores[row];
        if (by_row->weights)
            memcpy(all->weights + member * k, by_row->weights + row * k, k * sizeof *all->weights);
    }
    return STATUS_OK;
}
