/* How much a value reads like something that a person wrote, in any script. */
#pragma once

#include "kindred/base/str.h"

typedef struct {
    unsigned words;   /* in its first few hundred bytes */
    bool is_phrase;   /* two words or more, and not a proper name */
    bool is_sentence; /* the same with four */
} Wording;

Wording wording_of(Str value);
