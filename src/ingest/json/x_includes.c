/* A page from X's API lists the users and posts that its own posts refer to under `includes`. */
#include "records.h"

static Str included_key(JsonRecords *records, const char *list, const Node *id) {
    records->path.length = 0;
    buffer_append(&records->path, list, 1);
    buffer_append_str(&records->path, id->text);
    return buffer_str(&records->path);
}

Status page_index_included(JsonRecords *records, const Node *page, const char *name) {
    const Node *list = node_first(node_member(page, STR("includes")), name, NULL);
    if (!list)
        return STATUS_OK;
    EACH_CHILD(item, list) {
        const Node *id = node_member(item, STR("id"));
        MapValue *first;
        if (id)
            TRY(str_map_add(&records->included, included_key(records, name, id),
                            (MapValue){.pointer = (void *)item}, &first));
    }
    return buffer_status(&records->path);
}

const Node *page_included(JsonRecords *records, const char *list, const Node *id) {
    const MapValue *found = id ? str_map_find(&records->included, included_key(records, list, id)) : NULL;
    return found ? found->pointer : NULL;
}
