/* A field's value, to and from text. */
#pragma once

#include "kindred/base/number_text.h"
#include "kindred/document/document.h"

/* Any value as text: "5", "true". The result may point into `scratch`. */
Str field_text(const Field *field, char scratch[NUMBER_TEXT_SIZE]);

/* As a feature: NAN unless it is a number, a boolean or a text that spells a number. `field` may be NULL. */
double field_number(const Field *field);

/* NULL when the document has no such field. */
const Field *document_field(const Document *document, Str name);
