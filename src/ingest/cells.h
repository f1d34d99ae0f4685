/* What a name or a written value means. */
#pragma once

#include "kindred/document/schema.h"

typedef enum { ROLE_ID, ROLE_TEXT, ROLE_TIME, ROLE_COUNT, ROLE_NONE = ROLE_COUNT } Role;

/* What else a name tells. */
typedef enum {
    HINT_NONE,
    HINT_PARENT_ID, /* an id that may be that of the record's parent, as a comment has its post's */
    HINT_BODY,      /* a text that is not whole without its title */
    HINT_TITLE,
    HINT_HEADLINE, /* a title of more than the record: its text only when it has no other */
    HINT_ZONE,
    HINT_LINK,
    HINT_COUNT
} Hint;

/* The lower the rank, the surer the name. Rank 0 is our own: id, text, timestamp. */
typedef struct {
    Role role;
    int rank;
    Hint hint;
} Meaning;

Meaning name_meaning(Str name);

/* Equal but for letter case, spaces and punctuation. */
bool names_alike(Str a, Str b);

/* Whether the name is that of a count, such as "Reach", so that "1,200" under it has no decimals. */
bool name_is_a_count(Str name);

/* Whether its last word is "id" or "ids", as in `reply_ids`, `Twitter Id` and `userID`. */
bool name_ends_in_id(Str name);

/* As `created_utc` and `Date (GMT)` do. */
bool name_says_utc(Str name);

/* Whether two names are of one thing, as `Post id` and `Post text` are. */
bool name_is_id_of(Str id, Str text);

/* Lists are words with a `|` between them. Takes the first off `*list`; false when there is none. */
static inline bool word_list_next(const char **list, Str *word) {
    if (!*list || !**list)
        return false;
    const char *end = strchrnul(*list, '|');
    *word = (Str){*list, (size_t)(end - *list)};
    *list = end + (*end == '|');
    return true;
}

bool word_list_has(const char *list, Str word);

Str cell_trim(Str text);
bool cell_starts(Str text, Str prefix);
bool cell_is_digits(Str text);

/* Some markers, such as "-", mean nothing only among numbers and dates. */
typedef enum { PRESENT, MISSING_NUMBER, MISSING } Absence;

Absence cell_absence(Str cell);
bool cell_boolean(Str cell, Field *field);

/* A number with this decimal mark and any other as the thousands separator. "007" is not one. */
bool cell_number(Str cell, DecimalMark mark, Field *field);

/* With which decimal marks the cell is a number. */
typedef enum {
    NOT_A_NUMBER,
    WHOLE_NUMBER,
    POINT_NUMBER,
    COMMA_NUMBER,
    UNSURE_NUMBER,
    NUMBER_STYLES
} NumberStyle;

NumberStyle cell_style(Str cell);

/* "482105,482106": two long whole numbers of like length are no number with decimals. */
bool cell_is_pair(Str cell);

/* An id without the quotes or the apostrophe that keep a spreadsheet from rounding it. */
Str cell_bare_id(Str cell);

/* A plain number as JSON writes it, keeping the digits of a whole one that is too long for a double. */
bool cell_plain_number(Str text, Field *field);

/* "12" for "12.0", as whole numbers are written once they have been floats. Anything else is unchanged. */
Str cell_without_point(Str cell);

/* 5.70306E+17, as a spreadsheet shows a number that it has rounded. */
bool cell_is_rounded(Str cell);
