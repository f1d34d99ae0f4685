/* The steps of text_readable(). Each writes the text anew and returns true, or finds nothing to change. */
#pragma once

#include "../characters.h"

#include <strings.h>

bool replace_escapes(Str text, Buffer *output);
bool remove_tags(Str text, Buffer *output);
bool decode_entities(Str text, Buffer *output);
bool detach_links(Str text, Buffer *output);

/* The length of the text if there is none. */
static inline size_t find_byte(Str text, size_t from, char byte) {
    const char *found = from < text.length ? memchr(text.data + from, byte, text.length - from) : NULL;
    return found ? (size_t)(found - text.data) : text.length;
}

/* In any letter case. */
static inline bool is_at(Str text, size_t at, Str wanted) {
    return at + wanted.length <= text.length && strncasecmp(text.data + at, wanted.data, wanted.length) == 0;
}

/* The run without spaces around `at`, looking no further back than `floor`. */
static inline Str run_around(Str text, size_t at, size_t floor) {
    size_t begin = at, end = at;
    while (begin > floor && (unsigned char)text.data[begin - 1] > ' ')
        begin--;
    while (byte_at(text, end) > ' ')
        end++;
    return (Str){text.data + begin, end - begin};
}

/* Copies what lies between `*copied` and `until`, and goes on from `resume`. */
static inline void copy_until(Buffer *output, Str text, size_t *copied, size_t until, size_t resume) {
    buffer_append(output, text.data + *copied, until - *copied);
    *copied = resume;
}

/* Whether anything was changed. */
static inline bool copy_rest(Buffer *output, Str text, size_t copied) {
    if (copied)
        buffer_append(output, text.data + copied, text.length - copied);
    return copied;
}
