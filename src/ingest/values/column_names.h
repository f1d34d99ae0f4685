/* What the name of a column or key says: whether it holds the id, the text or the time, and other hints. */
#pragma once

#include "cells.h"

/* The parts of a document that a column can fill. Any other column is a field. */
typedef enum {
    ROLE_ID = CHOICE_ID,
    ROLE_TEXT = CHOICE_TEXT,
    ROLE_TIME = CHOICE_TIME,
    ROLE_COUNT,
    ROLE_NONE = ROLE_COUNT
} Role;

/* What else a name tells. */
typedef enum {
    HINT_NONE,
    HINT_PARENT_ID, /* an id that may be that of the record's parent, as a comment has its post's */
    HINT_BODY,      /* a text that has the record's title put before it */
    HINT_TITLE,
    HINT_HEADLINE, /* the title of the article that a record is from; used only if it has no text */
    HINT_ZONE,
    HINT_LINK,
    HINT_COUNT
} Hint;

/* The lower the rank, the surer the name. Rank 0 is our own: id, text, timestamp. */
typedef struct {
    Role role;
    int rank;
    Hint hint;
} NameMeaning;

NameMeaning name_meaning(Str name);

/* What one of a name's words may suggest, where the whole name is not known. */
typedef enum {
    SUGGESTS_ID,
    SUGGESTS_TEXT,
    SUGGESTS_LABEL, /* several words, but no prose */
    SUGGESTS_ADDRESS,
    SUGGESTS_REPLY, /* prose, but in answer to the record's own */
    SUGGESTS_TIME,
    SUGGESTS_FIRST_TIME,
    SUGGESTS_LATER_TIME,
    SUGGESTS_OTHER_TIME,  /* not that of anything that happened to the record */
    SUGGESTS_OTHER_THING, /* than the record itself, such as its author */
} Suggestion;

bool name_suggests(Str name, Suggestion suggestion);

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
