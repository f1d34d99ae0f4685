/* What Expat finds in a part of a workbook, written down a piece at a time. In a large part it runs ahead on
 * a second thread. A document type is refused, so no entity is ever declared or fetched. */
#pragma once

#include "../archive/zip_file.h"

#include <expat.h>

/* An event is one of these bytes and what it says follows. Names and values end in a NUL. */
enum {
    EVENT_OPEN,  /* the element's name, each attribute's name and value, and one more NUL */
    EVENT_CLOSE, /* the element's name */
    EVENT_TEXT,  /* an int, and as many bytes */
};

/* Starts as {0}, and may not move once it is open. */
typedef struct {
    const char *part;
    ZipMember member;
    XML_Parser parser;
    size_t parser_bytes;
    bool is_too_large, has_document_type;
    Buffer *piece; /* that is being made */
    ReadAhead ahead;
} XmlEvents;

/* Fails if the workbook has no such part. The pieces are then taken from `ahead`. */
Status xml_events_open(XmlEvents *events, ZipFile *zip, const char *part);
void xml_events_close(XmlEvents *events);

Status refuse_workbook(const char *part, const char *reason);
