/* A column such as `status_id` may name a category and not the record. Taken for the id, it would make
 * different documents replace each other, so the first records are watched for that. */
#include "record.h"

enum { SAMPLE = 2048, CLASHING_ONE_IN = 4 };

Status repeated_ids_note(Ingest *ingest) {
    const Document *document = &ingest->document;
    const char *column = ingest->report->id_field;
    if (ingest->report->accepted >= SAMPLE || !document->id.data || !column || role_option(ingest, ROLE_ID) ||
        ingest->id_is_sure || strcmp(column, "id") == 0)
        return STATUS_OK;
    /* Without a text, any repeat counts. */
    uint64_t text = document->text.data ? str_hash(document->text, 0) : ingest->record;
    MapValue *first;
    TRY(str_map_add(&ingest->first_ids, document->id, (MapValue){text}, &first));
    ingest->ids_sampled++;
    ingest->id_clashes += first->number != text;
    return STATUS_OK;
}

Status repeated_ids_check(const Ingest *ingest) {
    if (ingest->id_clashes < 2 || ingest->id_clashes * CLASHING_ONE_IN < ingest->ids_sampled)
        return STATUS_OK;
    const char *column = ingest->report->id_field;
    return FAIL_FIELD(
        STATUS_INVALID, "repeated_ids", "id_field",
        "`%s` was taken for the id, but %zu of the first %zu records repeat one with other "
        "content and would replace each other. Name the id column with `id_field=`, even if it is "
        "this one, or have ids given with `id_field=none`.",
        column, ingest->id_clashes, ingest->ids_sampled);
}
