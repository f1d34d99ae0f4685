/* The usual line of NDJSON, cut into Nodes in place: one object, with no `\u` escape. */
#pragma once

#include "../values/json_node.h"

/* `line` must end in its line feed, with a NUL somewhere after that. Appends to `nodes`, which point into the
 * line or, if unescaped, into `strings`, which must be as long. False for any other line, valid or not, and
 * for one that is nested deeper than `depth`; some nodes may have been appended then. */
bool plain_line_cut(Str line, size_t depth, Buffer *nodes, char *strings);
