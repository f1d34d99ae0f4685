/* Writing for a terminal. */
#pragma once

#include "kindred/base/buffer.h"
#include "kindred/base/run.h"

/* That of the terminal, or else of $COLUMNS, or else a wide one. */
size_t terminal_width(int descriptor);

/* Appends text on one line, with a space for whatever could control a terminal, and cut to `width` columns
 * with an ellipsis. Returns the columns that it takes. */
size_t terminal_append(Buffer *line, Str text, size_t width);

/* Whether standard error can show a progress bar. */
bool progress_is_shown(void);
void progress_draw(const RunControl *control);

/* Safe in a signal handler. */
void progress_erase(void);
