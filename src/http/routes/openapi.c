/* The API's reference, from the YAML built into the binary. */
#include "kindred/base/embedded.h"
#include "kindred/document/field.h"
#include "kindred/http/route.h"

#include <yaml.h>

static const char reference_path[] = "api/openapi.yaml";

static void add_scalar(cJSON *parent, const char *key, const yaml_node_t *node) {
    Str text = {(const char *)node->data.scalar.value, node->data.scalar.length};
    bool plain = node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    double number;
    if (plain && (str_equal(text, STR("true")) || str_equal(text, STR("false"))))
        json_add_bool(parent, key, text.data[0] == 't');
    else if (plain && (str_equal(text, STR("null")) || !text.length))
        json_add_null(parent, key);
    else if (plain && number_parse(text, &number))
        json_add_number(parent, key, number);
    else
        json_add_str(parent, key, text);
}

static void add_node(cJSON *parent, const char *key, yaml_document_t *document, const yaml_node_t *node) {
    if (node->type == YAML_SEQUENCE_NODE) {
        cJSON *array = json_add_array(parent, key);
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            add_node(array, NULL, document, yaml_document_get_node(document, *item));
    } else if (node->type == YAML_MAPPING_NODE) {
        cJSON *object = json_add_object(parent, key);
        for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
             pair < node->data.mapping.pairs.top; pair++)
            add_node(object, (const char *)yaml_document_get_node(document, pair->key)->data.scalar.value,
                     document, yaml_document_get_node(document, pair->value));
    } else {
        add_scalar(parent, key, node);
    }
}

/* NULL on failure, which for our own YAML can only be a lack of memory. */
static cJSON *convert(Str yaml) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return NULL;
    yaml_parser_set_input_string(&parser, (const unsigned char *)yaml.data, yaml.length);
    SCOPED(json_free) cJSON *holder = json_array();
    yaml_document_t document;
    if (yaml_parser_load(&parser, &document)) {
        add_node(holder, NULL, &document, yaml_document_get_root_node(&document));
        yaml_document_delete(&document);
    }
    yaml_parser_delete(&parser);
    return cJSON_DetachItemFromArray(holder, 0);
}

static Status get_json(Request *request) {
    return reply_json(request, 200, convert(embedded_find(reference_path)));
}

static Status get_yaml(Request *request) {
    return reply_bytes(request, "application/yaml", embedded_find(reference_path));
}

const Route openapi_routes[] = {
    {"GET", "/openapi.json", get_json, ROUTE_PUBLIC, .version = version_constant},
    {"GET", "/openapi.yaml", get_yaml, ROUTE_PUBLIC, .version = version_constant},
    {0},
};
