/* Fields that are worked out from a document's text. Each has a name, and a longer one with "derived."
 * before it. The short name means the corpus's own field, if it has one of that name. */
#pragma once

#include "kindred/document/document.h"

typedef enum { DERIVED_SENTIMENT, DERIVED_SENTIMENT_SCORE, DERIVED_COUNT, NOT_DERIVED = DERIVED_COUNT } Derived;

#define DERIVED_KEY "derived"

const char *derived_name(Derived derived);

/* `shadowed` has a bit, by Derived, for each short name that is taken. */
Derived derived_find(Str name, unsigned shadowed);

/* Sets `*field` to `scratch`, which it fills, or to NULL when the document has no such value. */
Status document_derive(const Document *document, Derived derived, Field *scratch, const Field **field);

/* The same for any name that a user gives, of a derived field or of the document's own. */
Status document_value(const Document *document, Str name, Field *scratch, const Field **field);
