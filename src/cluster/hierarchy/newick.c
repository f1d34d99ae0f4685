#include "linkage.h"

typedef struct {
    size_t node;
    int next_side; /* MERGE_LEFT, MERGE_RIGHT, or beyond once both are written */
} Visit;

/* A quoted label doubles its quotes and may not hold a line break or other control character. */
static void append_name(Buffer *text, Str name) {
    buffer_append_str(text, STR("'"));
    for (const char *at = name.data; at < name.data + name.length; at++) {
        if (*at == '\'')
            buffer_append_str(text, STR("'"));
        buffer_append(text, (unsigned char)*at < ' ' || *at == 0x7f ? " " : at, 1);
    }
    buffer_append_str(text, STR("'"));
}

static double height_of(const Tree *tree, size_t node) {
    return node < tree->leaves ? 0 : merge_at(tree, node - tree->leaves)[MERGE_HEIGHT];
}

/* Single linkage can make a tree as deep as it has leaves, so the path is kept off the stack. */
Status tree_newick(const Tree *tree, const Str *names, Buffer *text) {
    SCOPED(arena_free) Arena scratch = {0};
    Visit *path;
    TRY(ALLOC(&scratch, path, tree->leaves + 1));
    path[0].node = 2 * tree->leaves - 2;
    for (size_t depth = tree->leaves > 0; depth > 0;) {
        Visit *visit = &path[depth - 1];
        if (visit->node < tree->leaves) {
            append_name(text, names[visit->node]);
        } else if (visit->next_side <= MERGE_RIGHT) {
            buffer_append_str(text, visit->next_side == MERGE_LEFT ? STR("(") : STR(","));
            double child = merge_at(tree, visit->node - tree->leaves)[visit->next_side++];
            path[depth++] = (Visit){(size_t)child, MERGE_LEFT};
            continue;
        } else {
            buffer_append_str(text, STR(")"));
        }
        if (--depth > 0)
            buffer_printf(text, ":%.7g",
                          height_of(tree, path[depth - 1].node) - height_of(tree, visit->node));
    }
    buffer_append_str(text, STR(";\n"));
    return buffer_status(text);
}
