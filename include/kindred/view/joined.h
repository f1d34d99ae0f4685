/* What `include` joins to each row of a view's assignments. */
#pragma once

#include "kindred/render/listing.h"
#include "kindred/view/view.h"

typedef struct {
    bool label, text, timestamp, fields;
    Str *labels; /* by id, if `label` */
} Joined;

/* Also sets the listing's columns. */
Status joined_read(const TextList *include, Listing *listing, Joined *joined);

static inline bool joined_needs_documents(const Joined *joined) {
    return joined->text || joined->timestamp || joined->fields;
}

/* `document` may be NULL unless they are needed. */
void joined_add_to_row(Listing *listing, const Joined *joined, int32_t cluster, const Document *document);
