/* The texts of an .xlsx. Most writers keep them in one list, to which cells refer by number. */
#pragma once

#include "xml.h"

#include "kindred/base/spool.h"

/* Starts as {0}. A long list goes to files, which are mapped. */
typedef struct {
    Spool bytes, ends;
    Str mapped_bytes, mapped_ends;
    Buffer text;
    size_t count;
} SharedStrings;

Status shared_strings_read(ZipFile *zip, const char *part, SharedStrings *strings);
Str shared_string(const SharedStrings *strings, size_t index);
void shared_strings_free(SharedStrings *strings);

/* Gathers a text's runs in `text`, without the hints on how to pronounce them. */
void rich_text_open(Xml *xml, const char *name, Buffer *text);

/* Turns `_x000D_` and the like into their characters, in place. */
Str rich_text_unescape(Buffer *text);
