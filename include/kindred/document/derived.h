/* Fields that are worked out from a document's text. Each has a name, and a longer one with "derived."
 * before it. The short name means the corpus's own field, if it has one of that name. */
#pragma once

#include "kindred/document/document.h"
#include "kindred/sentiment/sentiment.h"

typedef enum {
    DERIVED_SENTIMENT,
    DERIVED_SENTIMENT_SCORE,
    DERIVED_COUNT,
    NOT_DERIVED = DERIVED_COUNT
} Derived;

#define DERIVED_KEY "derived"

const char *derived_name(Derived derived);

/* `shadowed` has a bit, by Derived, for each short name that is taken. */
Derived derived_find(Str name, unsigned shadowed);

/* `scratch`, filled in, or NULL for a text that could not be judged. */
const Field *derived_field(Derived derived, Sentiment sentiment, Field *scratch);

/* The field that a user means by `name`: the document's own, `scratch` for a derived one, or NULL. */
Status document_value(const Document *document, Str name, Field *scratch, const Field **field);
