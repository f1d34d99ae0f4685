/* The entities and HTML that services put in a post's text. */
#pragma once

#include "kindred/base/buffer.h"

typedef enum { MARKUP_NONE, MARKUP_ENTITIES, MARKUP_HTML } Markup;

/* Appends the text without its markup. */
Status markup_strip(Markup markup, Str text, Buffer *output);
