/* The placeholder for an erased id, term or value in a stored list, so that the others keep their places. It
 * is ill-formed UTF-8, so it equals nothing in a document, and it includes its place, so no two are equal. */
#pragma once

#include "kindred/base/str.h"

#include <stdio.h>

/* As it is shown. */
#define ERASED_TEXT "(deleted)"

static inline bool is_erased(Str text) {
    return text.length && text.data[0] == '\xff';
}

static inline Str shown_text(Str text) {
    return is_erased(text) ? STR(ERASED_TEXT) : text;
}

static inline Status erase_item(Arena *arena, Str *items, size_t place) {
    char text[24];
    return str_copy(arena, (Str){text, (size_t)snprintf(text, sizeof text, "\xff%zx", place)}, &items[place]);
}
