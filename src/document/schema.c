#include "kindred/document/schema.h"

Status schema_add_field(Schema *schema, Str name, FieldType type) {
    uint32_t field;
    TRY(buffer_reserve(&schema->types, sizeof type));
    TRY(interner_add(&schema->names, name, &field));
    if (field == BUFFER_COUNT(&schema->types, FieldType))
        BUFFER_PUSH(&schema->types, FieldType, type);
    return STATUS_OK;
}

void schema_free(Schema *schema) {
    interner_free(&schema->names);
    buffer_free(&schema->types);
    *schema = (Schema){0};
}

const char *field_type_name(FieldType type) {
    static const char *const names[] = {
        [FIELD_NUMBER] = "number", [FIELD_TEXT] = "text", [FIELD_BOOLEAN] = "boolean", [FIELD_JSON] = "json"};
    return names[type];
}
