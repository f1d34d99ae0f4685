/* With yajl for these lines too, uploading vectors or counts takes half as much CPU time again.
 *
 * Each function takes the place where its part starts, and returns the place after it, or NULL to give up.
 * None passes the line feed, so none needs the line's length. */
#include "plain_line.h"

#include "../values/cells.h"

typedef struct {
    Buffer *nodes;
    const char *end;
    char *unescaped; /* where the next string with escapes goes; NULL if the line has none */
} Line;

static inline const char *skip_spaces(const char *at) {
    while (*at == ' ')
        at++;
    return at;
}

static inline const char *skip_digits(const char *at) {
    if (!is_digit(*at))
        return NULL;
    while (is_digit(*++at)) {
    }
    return at;
}

static inline const char *cut_number(const char *at) {
    at += *at == '-';
    const char *first = at;
    if (!(at = skip_digits(at)) || (at - first > 1 && *first == '0'))
        return NULL;
    if (*at == '.' && !(at = skip_digits(at + 1)))
        return NULL;
    return (*at | 32) == 'e' ? skip_digits(at + 1 + (at[1] == '-' || at[1] == '+')) : at;
}

static const char *unescape(Line *line, const char *at, Str *text) {
    static const char meanings[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                       ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    char *start = line->unescaped;
    for (;; at += 2) {
        size_t length = strcspn(at, "\"\\\n");
        line->unescaped = mempcpy(line->unescaped, at, length);
        at += length;
        if (*at != '\\' || !meanings[(uint8_t)at[1]])
            break;
        *line->unescaped++ = meanings[(uint8_t)at[1]];
    }
    *text = (Str){start, (size_t)(line->unescaped - start)};
    return *at == '"' ? at + 1 : NULL;
}

static inline const char *cut_string(Line *line, const char *at, Str *text) {
    const char *quote = *at == '"' ? memchr(at + 1, '"', (size_t)(line->end - at - 1)) : NULL;
    if (!quote)
        return NULL;
    *text = (Str){at + 1, (size_t)(quote - at - 1)};
    return line->unescaped && memchr(text->data, '\\', text->length) ? unescape(line, at + 1, text)
                                                                     : quote + 1;
}

static const char *cut_word(const Line *line, const char *at) {
    Str word = *at == 't' ? STR("true") : *at == 'f' ? STR("false") : STR("null");
    return starts_with((Str){at, (size_t)(line->end - at)}, word) ? at + word.length : NULL;
}

static const char *cut_children(Line *line, const char *at, Str key, size_t depth);

static inline const char *cut_value(Line *line, const char *at, Str key, size_t depth) {
    if (*at == '{' || *at == '[')
        return cut_children(line, at, key, depth);
    Node *node = buffer_extend(line->nodes, sizeof *node);
    if (!node)
        return NULL;
    node->key = key;
    node->span = 1;
    node->kind = *at == '"' ? NODE_STRING : *at == 'n' ? NODE_NULL : *at > '9' ? NODE_BOOLEAN : NODE_NUMBER;
    if (node->kind == NODE_STRING)
        return cut_string(line, at, &node->text);
    const char *end = node->kind == NODE_NUMBER ? cut_number(at) : cut_word(line, at);
    node->text = (Str){at, end ? (size_t)(end - at) : 0};
    return end;
}

static const char *cut_children(Line *line, const char *at, Str key, size_t depth) {
    bool is_object = *at == '{';
    char closing = is_object ? '}' : ']';
    size_t index = BUFFER_COUNT(line->nodes, Node);
    if (!depth || !buffer_extend(line->nodes, sizeof(Node)))
        return NULL;
    at = skip_spaces(at + 1);
    for (bool more = *at != closing; more;) {
        Str name = STR("");
        if (is_object && (!(at = cut_string(line, at, &name)) || *(at = skip_spaces(at)) != ':'))
            return NULL;
        if (!(at = cut_value(line, skip_spaces(at + is_object), name, depth - 1)))
            return NULL;
        more = *(at = skip_spaces(at)) == ',';
        at = more ? skip_spaces(at + 1) : at;
    }
    BUFFER_ITEMS(line->nodes, Node)
    [index] = (Node){.key = key,
                     .span = (uint32_t)(BUFFER_COUNT(line->nodes, Node) - index),
                     .kind = is_object ? NODE_OBJECT : NODE_ARRAY};
    return *at == closing ? at + 1 : NULL;
}

static bool has_controls(Str text) {
    uint8_t least = UINT8_MAX;
    for (size_t i = 0; i < text.length; i++)
        least = (uint8_t)text.data[i] < least ? (uint8_t)text.data[i] : least;
    return least < ' ';
}

bool plain_line_cut(Str line, size_t depth, Buffer *nodes, char *strings) {
    if (*line.data != '{')
        return false;
    line.length -= 1 + (line.data[line.length - 2] == '\r');
    Line cutting = {nodes, line.data + line.length, memchr(line.data, '\\', line.length) ? strings : NULL};
    return !has_controls(line) && cut_children(&cutting, line.data, STR(""), depth) == cutting.end;
}
