#include "kindred/view/joined.h"

#include "kindred/corpus/documents.h"

Status joined_read(const TextList *include, Listing *listing, Joined *joined) {
    const Option option = {"include", OPTION_CHOICE,
                           .choices = CHOICES("label", "text", "timestamp", "fields")};
    bool *const wanted[] = {&joined->label, &joined->text, &joined->timestamp, &joined->fields};
    *joined = (Joined){0};
    for (size_t i = 0; i < include->count; i++) {
        int part;
        TRY(option_parse(NULL, &option, include->items[i], &part));
        *wanted[part] = true;
    }
    listing_columns(listing, CHOICES("id", "cluster", joined->label ? "label" : NULL));
    listing_columns(listing, CHOICES("score", "reason", joined->text ? "text" : NULL));
    listing_columns(listing, CHOICES(joined->timestamp ? "timestamp" : NULL));
    return STATUS_OK;
}

void joined_add_to_row(Listing *listing, const Joined *joined, int32_t cluster, const Document *document) {
    if (joined->label)
        row_str(listing, "label", cluster == CLUSTER_NONE ? (Str){0} : joined->labels[cluster]);
    if (joined->text)
        row_str(listing, "text", document->text);
    if (joined->timestamp)
        row_time(listing, "timestamp", document->timestamp);
    if (joined->fields)
        document_add_fields_to_row(listing, document);
}
