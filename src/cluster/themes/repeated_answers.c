/* Where a corpus is little but copies of a few texts, such as "yes" and "no", each of those is a theme. */
#include "themes.h"

#include "kindred/base/numbers.h"

/* More strays than this may have themes of their own. */
enum { MOST_STRAYS = 30 };

Status repeated_answers_find(const Run *run, Arena *arena, const ThemeData *data, size_t k, size_t max_k,
                             RowList *repeats) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t least = max_size(k, 2), most = k ? k : max_k;
    size_t rows = theme_data_rows(data), room = most + MOST_STRAYS, distinct = 0, *copies;
    *repeats = (RowList){0};
    TRY(ALLOC(arena, repeats->rows, room));
    TRY(ALLOC(&scratch, copies, room));
    uint32_t *firsts = repeats->rows;
    for (size_t row = 0, place = 0; row < rows; copies[place]++, row++) {
        if (row > 0 && is_copy(data, row - 1, row))
            continue;
        TRY(run_check(run));
        for (place = 0; place < distinct && !is_copy(data, firsts[place], row);)
            place++;
        if (place == room)
            return STATUS_OK;
        if (place == distinct)
            firsts[distinct++] = (uint32_t)row;
    }
    size_t count = 0, strays = rows;
    for (size_t place = 0; place < distinct; place++)
        if (copies[place] >= REPEAT_COPIES) {
            firsts[count++] = firsts[place];
            strays -= copies[place];
        }
    if (count >= least && count <= most && distinct - count <= MOST_STRAYS && strays * STRAYS_ONE_IN <= rows)
        repeats->count = count;
    return STATUS_OK;
}
