/* Embeds a refit's documents, and says of each row of the sample when it came and what theme it had. */
#include "tracking_steps.h"

#include "kindred/base/sort.h"

/* Beyond the known themes and a fresh fit's. */
enum { MOST_NEW_GROUPS = 32 };

/* Words and vector count alike: vectors alone would miss a new event of the same kind as an old one. */
static Status join_points(Arena *arena, const Embedding *embedding, size_t rows, Matrix *points) {
    const Matrix *terms = &embedding->terms, *vectors = &embedding->reduced;
    if (!terms->columns || !vectors->columns) {
        *points = vectors->columns ? *vectors : *terms;
        return STATUS_OK;
    }
    TRY(matrix_create_sparse(arena, rows, terms->columns + vectors->columns,
                             matrix_stored(terms) + matrix_stored(vectors), points));
    for (size_t row = 0, end = 0; row < rows; points->starts[++row] = end)
        for (size_t part = 0; part < 2; part++) {
            Entries entries = matrix_entries(part ? vectors : terms, row);
            for (size_t i = 0; i < entries.count; i++, end++) {
                points->indices[end] = (uint32_t)(part * terms->columns + entry_column(entries, i));
                points->values[end] = entries.values[i] * (float)M_SQRT1_2;
            }
        }
    return STATUS_OK;
}

/* Which of a text's copies speaks for them all: fresh, then unassigned, then in a theme, then in a pinned
 * one. */
static int seniority(const TrackingInput *input, size_t row) {
    int32_t label = input->labels[row];
    return label < 0 ? input->roles[row] != ROLE_FRESH : 2 + input->known[label].pinned;
}

/* A row of the sample stands for its copies, which follow it. */
static void recall_row(Partition *partition, size_t place, uint64_t *time) {
    const TrackingInput *input = partition->input;
    size_t first = partition->space.sample.rows[place], senior = first;
    bool live = false;
    for (size_t row = first; row < input->features->rows && is_copy(&partition->data, first, row); row++) {
        senior = seniority(input, row) > seniority(input, senior) ? row : senior;
        if (input->roles[row] == ROLE_ANCHOR)
            continue;
        uint64_t ordered = sort_key_signed(input->times[row]);
        *time = live && *time < ordered ? *time : ordered;
        live = true;
    }
    int32_t label = input->labels[senior];
    partition->previous[place] = label >= 0 && input->known[label].of_copies ? CLUSTER_NONE : label;
    partition->roles[place] = !live ? ROLE_ANCHOR : seniority(input, senior) ? ROLE_SETTLED : ROLE_FRESH;
    partition->live += live;
}

/* By time, and then by arrival. */
static Status recall_rows(Partition *partition) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = partition->rows;
    uint64_t *keys;
    uint32_t *by_arrival, *by_time, rank = 0;
    TRY(ALLOC(&scratch, keys, rows));
    TRY(ALLOC(&scratch, by_arrival, rows));
    TRY(ALLOC(&scratch, by_time, rows));
    for (size_t place = 0; place < rows; place++)
        keys[place] = partition->input->features->row_documents[partition->space.sample.rows[place]];
    TRY(sort_by_key(keys, rows, by_arrival));
    for (size_t i = 0; i < rows; i++)
        recall_row(partition, by_arrival[i], &keys[i]);
    TRY(sort_by_key(keys, rows, by_time));
    for (size_t i = 0; i < rows; i++)
        if (is_live(partition, by_arrival[by_time[i]]))
            partition->ranks[by_arrival[by_time[i]]] = rank++;
    return STATUS_OK;
}

Status embed_sample(const Run *run, Arena *arena, const TrackingInput *input, Partition *partition) {
    *partition = (Partition){run, input, theme_data_of(input->features), .k = input->k};
    size_t k = input->proposed ? input->proposed->k : input->given_k;
    Run embedding = run_stage(run, NULL, 0, 0.45);
    if (!input->proposed && !input->steering.guides.count)
        TRY(repeated_answers_find(run, arena, &partition->data, k, input->max_k, &partition->repeats));
    TRY(theme_space_create(&embedding, arena, &partition->data, partition->repeats, input->given_k ? k : 0,
                           k > input->max_k ? k : input->max_k, &partition->space));
    size_t rows = partition->rows = partition->space.sample.count;
    partition->capacity = input->k + k + partition->space.most_k + MOST_NEW_GROUPS;
    TRY(join_points(arena, &partition->space.embedding, rows, &partition->points));
    TRY(ALLOC(arena, partition->roles, rows));
    TRY(ALLOC(arena, partition->ranks, rows));
    TRY(ALLOC(arena, partition->previous, rows));
    TRY(ALLOC(arena, partition->groups, partition->capacity));
    TRY(recall_rows(partition));
    for (size_t theme = 0; theme < input->k; theme++)
        partition->groups[theme].pinned = input->known[theme].pinned;
    return COPY(arena, partition->labels, partition->previous, rows);
}
