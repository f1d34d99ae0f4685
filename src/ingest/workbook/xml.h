/* A workbook's XML, streamed through Expat. A document type is refused, so no entity is ever declared or
 * fetched. Names are given and found without their prefixes, which differ between writers. */
#pragma once

#include "../archive/zip_file.h"

#include "kindred/base/buffer.h"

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
Status xml_read(ZipFile *zip, const char *part, Xml *xml);

/* NULL when absent. */
const char *xml_attribute(const char **attributes, const char *name);

/* A whole number that is not negative; any other value counts as absent. */
size_t xml_count(const char *value, size_t absent);

static inline bool xml_is(const char *text, const char *wanted) {
    return text && text[0] == wanted[0] && strcmp(text, wanted) == 0;
}

Status refuse_workbook(const char *part, const char *reason);
