/* The texts of an .xlsx. Most writers keep them in one list, to which cells refer by number. */
#pragma once

#include "xml.h"

#include "kindred/base/spool.h"

/* A spool that can be read anywhere while it grows. */
typedef struct {
    Spool spool;
    Str mapped; /* its file, and room for that to grow */
} MappedSpool;

/* Starts as {0}, which is an empty list, and may not move once it is open. Writers list texts in the order of
 * their first use, so the list is read only as far as cells ask, and is parsed side by side with the sheet.
 */
typedef struct {
    XmlReader reader;
    MappedSpool bytes, ends;
    Buffer text;
    size_t count;
} SharedStrings;

Status shared_strings_open(SharedStrings *strings, ZipFile *zip, const char *part);

/* `*text` lasts until the next call. Its `data` is NULL if the list is shorter. */
Status shared_string(SharedStrings *strings, size_t index, Str *text);

/* Reads the rest of the list, for any damage in it. */
Status shared_strings_finish(SharedStrings *strings);
void shared_strings_free(SharedStrings *strings);

/* Gathers a text's runs in `text`, without the hints on how to pronounce them. */
void rich_text_open(Xml *xml, const char *name, Buffer *text);

/* Turns `_x000D_` and the like into their characters, in place. */
Str rich_text_unescape(Buffer *text);
