#include "written_cells.h"

Status written_cell(const Ingest *ingest, size_t column, Str name, Str value) {
    if (!ingest->request.cell_sink)
        return STATUS_OK;
    bool is_number = value.length && cell_number_style(value) != NOT_A_NUMBER;
    return ingest->request.cell_sink(ingest->request.context,
                                     &(WrittenCell){name, value, column == 0, is_number});
}

static Status visit_node(const Ingest *ingest, const Node *node, Buffer *path, bool *is_first) {
    size_t above = path->length;
    /* The keys of `counts` are words, not columns. */
    if (node->kind == NODE_OBJECT && node->span > 1 && !str_equal(buffer_str(path), STR("counts"))) {
        EACH_CHILD(member, node) {
            path->length = above;
            buffer_append(path, ".", above > 0);
            buffer_append_str(path, member->key);
            TRY(visit_node(ingest, member, path, is_first));
        }
        return STATUS_OK;
    }
    SCOPED(buffer_free) Buffer json = {0};
    if (node->kind >= NODE_ARRAY)
        TRY(node_write(node, NULL, &json));
    TRY(buffer_status(path));
    bool is_bare = !above && *is_first;
    WrittenCell cell = {is_bare ? STR("text") : buffer_str(path),
                        node->kind == NODE_NULL || node->kind >= NODE_ARRAY ? buffer_str(&json) : node->text,
                        .is_first = *is_first, .is_number = node->kind == NODE_NUMBER};
    *is_first = false;
    return ingest->request.cell_sink(ingest->request.context, &cell);
}

Status written_json(const Ingest *ingest, const Node *record) {
    SCOPED(buffer_free) Buffer path = {0};
    return ingest->request.cell_sink && !ingest->surveying ? visit_node(ingest, record, &path, &(bool){true})
                                                           : STATUS_OK;
}
