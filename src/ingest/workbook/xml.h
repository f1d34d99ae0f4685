/* A workbook's XML, element by element. Names are given and found without their prefixes, which differ
 * between writers. */
#pragma once

#include "xml_events.h"

typedef struct Xml Xml;

struct Xml {
    void *context;
    Status (*open)(Xml *xml, const char *name, const char **attributes);
    Status (*close)(Xml *xml, const char *name); /* may be NULL */

    /* Set by those two. */
    Buffer *text; /* where characters go, or NULL */
    bool skips;   /* the element that has just opened is passed over, with its end */
};

/* Fails if the workbook has no such part. */
Status xml_read(ZipFile *zip, const char *part, const Xml *xml);

/* The same in steps. Starts as {0}, and may not move once it is open. */
typedef struct {
    Xml xml;
    XmlEvents events;
    Buffer attributes;
    size_t longest_text, skipped_depth;
    bool has_more; /* it is open, and has neither ended nor failed */
} XmlReader;

Status xml_reader_open(XmlReader *reader, ZipFile *zip, const char *part, const Xml *xml);
Status xml_reader_advance(XmlReader *reader); /* only while it has more */
Status xml_reader_finish(XmlReader *reader);
void xml_reader_close(XmlReader *reader);

/* NULL when absent. */
const char *xml_attribute(const char **attributes, const char *name);

/* A whole number that is not negative; any other value counts as absent. */
size_t xml_count(const char *value, size_t absent);

static inline bool xml_is(const char *text, const char *wanted) {
    return text && text[0] == wanted[0] && strcmp(text, wanted) == 0;
}
