/* An id that was only guessed may be something else, such as a customer's number. So it replaces a document
 * only if that has the same text and time. Any other record is kept beside it, under the id and a hash of its
 * content, which a second upload of that record gives again. */
#include "record.h"

#include <inttypes.h>

enum { ID_KEPT = 960 };

/* What is known of an id within an upload. It fits in a MapValue. */
typedef struct {
    uint64_t content : 24;          /* from the hash of the first record that had it */
    uint64_t file : 12, count : 28; /* the last of an archive's files that had it, and how often */
} Uses;

/* Counts the id as used. Sets `earlier` to the number of records that it must not replace. A later file of an
 * archive may repeat a record, as a later upload may. */
static Status count_use(Ingest *ingest, Str id, uint64_t content, uint64_t *earlier) {
    uint64_t hash = str_hash(id, 0);
    Uses uses, own = {content & 0xffffff, ingest->file_number & 0xfff};
    MapValue *known;
    TRY(str_map_add(&ingest->doubtful_ids, (Str){(const char *)&hash, sizeof hash}, (MapValue){0}, &known));
    memcpy(&uses, known, sizeof uses);
    if (!uses.count || (uses.content == own.content && uses.file != own.file))
        uses = own;
    *earlier = uses.count++;
    memcpy(known, &uses, sizeof uses);
    return STATUS_OK;
}

Status doubtful_id_keep_apart(Ingest *ingest) {
    Document *document = &ingest->document;
    const IngestRequest *request = &ingest->request;
    if (!ingest->id_is_doubtful || ingest->id_is_sure || request->updates || !document->id.data)
        return STATUS_OK;
    ingest->id_is_sure = true;
    uint64_t earlier, content = str_hash(document->text, (uint64_t)document->timestamp);
    bool clashes = false;
    if (request->check_id)
        TRY(request->check_id(request->context, document, &clashes));
    if (!clashes)
        TRY(count_use(ingest, document->id, content, &earlier));
    if (!clashes && !earlier)
        return STATUS_OK;
    char start[ID_KEPT];
    str_copy_valid(start, sizeof start, document->id);
    Buffer *id = &ingest->longer_id;
    id->length = 0;
    buffer_printf(id, "%s#%016" PRIx64, start, content);
    TRY(buffer_status(id));
    TRY(count_use(ingest, buffer_str(id), content, &earlier));
    if (earlier)
        buffer_printf(id, "-%" PRIu64, earlier + 1);
    document->id = buffer_str(id);
    ingest->ids_kept_apart++;
    return buffer_status(id);
}

void doubtful_ids_warn(Ingest *ingest) {
    if (ingest->ids_kept_apart)
        ingest_warn(
            ingest,
            "`%.80s` was taken for the id, but %zu of these records share theirs with another. They were "
            "kept under longer ids. To have them replace it, name the column with `id_field=`.",
            ingest->report->id_field, ingest->ids_kept_apart);
}
