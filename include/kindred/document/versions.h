/* Comparing and combining two versions of a document. */
#pragma once

#include "kindred/document/document.h"

/* What documents are clustered by, fields aside. The numbers are stored. */
enum { CONTENT_TEXT = 1, CONTENT_COUNTS = 2, CONTENT_VECTOR = 4 };

/* Those of the three that it has, and that are not empty. */
unsigned document_content(const Document *document);
unsigned document_changed_content(const Document *before, const Document *after);

/* Whether all else is the same: the timestamp and the fields. */
bool document_same_details(const Document *before, const Document *after);

/* Fills in what `update` does not give from `stored`. An empty text is not given. */
Status document_overlay(Arena *arena, const Document *stored, Document *update);

/* Moves its lists of fields, counts and numbers to the arena, but not the strings that they point to. */
Status document_keep_arrays(Arena *arena, Document *document);
