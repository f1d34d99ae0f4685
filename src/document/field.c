#include "kindred/document/field.h"

Str field_text(const Field *field, char scratch[NUMBER_TEXT_SIZE]) {
    if (field->type == FIELD_BOOLEAN)
        return field->number != 0 ? STR("true") : STR("false");
    return field->type == FIELD_NUMBER && !field->text.data ? number_format(field->number, scratch)
                                                            : field->text;
}

double field_number(const Field *field) {
    if (field && (field->type == FIELD_NUMBER || field->type == FIELD_BOOLEAN))
        return field->number;
    return field ? number_value(field->text, '.') : NAN;
}

const Field *document_field(const Document *document, Str name) {
    for (size_t i = 0; i < document->field_count; i++)
        if (str_equal(document->fields[i].name, name))
            return &document->fields[i];
    return NULL;
}
