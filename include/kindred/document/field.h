/* A field's value, to and from text. */
#pragma once

#include "kindred/document/document.h"

enum { NUMBER_TEXT_SIZE = 32 };

/* The whole of `text` as a finite decimal number, such as "-1.5e3", correctly rounded. */
bool number_parse(Str text, double *number);

/* The fewest digits that read back as the same number. Ends in a NUL. */
Str number_format(double number, char text[NUMBER_TEXT_SIZE]);

/* Any value as text: "5", "true". The result may point into `scratch`. */
Str field_text(const Field *field, char scratch[NUMBER_TEXT_SIZE]);

/* As a feature: NAN unless it is a number, a boolean or a text that spells a number. `field` may be NULL. */
double field_number(const Field *field);

/* NULL when the document has no such field. */
const Field *document_field(const Document *document, Str name);
