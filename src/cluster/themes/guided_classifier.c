/* Trains the usual classifier on the sample and the guides together. */
#include "guided_rows.h"

#include "kindred/base/numbers.h"
#include "kindred/linalg/svd.h"

enum {
    MOST_COPIES = 8, /* a guide counts as this many documents, while guides stay a third of all */
    MOST_WHOLE_DIMENSIONS = 512,
};

/* Given themes cut across words more often than found ones, which the words helped to find. */
static const float WORD_SHARE_KEPT = 0.6F;

/* The distinct rows and then the others, which the novelty test is to know as members, while there is room.
 */
static Status choose_rows(Arena *arena, const ThemeData *data, const ThemeSpace *space, RowList *rows) {
    size_t all = theme_data_rows(data),
           floats = data->vectors.columns + 2 * matrix_stored(&data->counts) / all;
    size_t most =
        min_size(all, max_size(space->sample.count, MOST_COPIED_BYTES / sizeof(float) / (floats + 1)));
    RowList distinct = space->distinct;
    TRY(ALLOC(arena, rows->rows, most));
    rows->count = min_size(most, distinct.count);
    memcpy(rows->rows, distinct.rows, rows->count * sizeof *rows->rows);
    for (uint32_t row = 0, next = 0; rows->count < most; row++)
        if (next < distinct.count && distinct.rows[next] == row)
            next++;
        else
            rows->rows[rows->count++] = row;
    return STATUS_OK;
}

/* Lists the sample, the guides' copies and the other distinct rows of what guided_rows_join() made of `rows`.
 */
static Status list_rows(Arena *arena, const Guides *guides, size_t rows, const int32_t *labels,
                        ThemeSpace *space, int32_t **taught) {
    size_t sample = space->sample.count, count = sample;
    size_t copies = min_size(MOST_COPIES, max_size(1, sample / (2 * guides->count)));
    uint32_t *list;
    bool *has_examples;
    TRY(all_rows(arena, rows + copies * guides->count, &list));
    TRY(ALLOC(arena, *taught, sample + copies * guides->count));
    TRY(ALLOC(arena, has_examples, guides->given));
    memcpy(*taught, labels, sample * sizeof *labels);
    for (size_t i = 0; i < guides->count; i++)
        has_examples[guides->themes[i]] |= guides->kinds[i] == GUIDE_EXAMPLE;
    for (size_t i = 0; i < guides->count; i++) {
        bool is_aside = guides->kinds[i] == GUIDE_NAME && has_examples[guides->themes[i]];
        for (size_t copy = 0; copy < (is_aside ? 1 : copies); copy++) {
            (*taught)[count] = guides->themes[i];
            list[count++] = (uint32_t)(rows + i);
        }
    }
    space->sample = (RowList){count, list};
    for (size_t row = sample; row < min_size(rows, space->distinct.count); row++)
        list[count++] = (uint32_t)row;
    space->distinct = (RowList){count, list};
    return STATUS_OK;
}

/* The main axes show broad themes, but a user's may differ in any direction. */
static Status use_whole_vectors(const Run *run, Arena *arena, const Matrix *vectors, ThemeSpace *space) {
    Embedding *embedding = &space->embedding;
    Matrix directions;
    TRY(guided_rows_center(arena, vectors, space->sample, embedding, &directions));
    if (vectors->columns > MOST_WHOLE_DIMENSIONS)
        return svd_project(run, arena, &directions, &embedding->axes, &embedding->reduced);
    embedding->reduced = directions;
    TRY(matrix_create(arena, vectors->columns, vectors->columns, &embedding->axes));
    for (size_t i = 0; i < vectors->columns; i++)
        matrix_row(&embedding->axes, i)[i] = 1;
    return STATUS_OK;
}

Status guided_learn(const Run *run, Arena *arena, const ThemeData *data, const ThemeSpace *space,
                    const Guides *guides, const int32_t *labels, size_t k, Themes *themes) {
    SCOPED(arena_free) Arena scratch = {0};
    RowList rows;
    ThemeSpace widened = *space;
    ThemeData joined;
    int32_t *taught;
    TRY(choose_rows(&scratch, data, space, &rows));
    TRY(guided_rows_join(&scratch, data, rows, guides, &joined));
    TRY(list_rows(&scratch, guides, rows.count, labels, &widened, &taught));
    if (joined.vectors.columns > 0)
        TRY(use_whole_vectors(run, &scratch, &joined.vectors, &widened));
    widened.embedding.word_share *= WORD_SHARE_KEPT;
    return themes_learn(run, arena, &joined, &widened, taught, k, themes);
}
