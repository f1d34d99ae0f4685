/* HTML tags. A parser would take any text for HTML, but in "List<Object>" or "How to centre a <div>" the tag
 * is what the text is about. So tags go only from a text in which one of them is used as markup. */
#include "steps.h"

#include <libxml/HTMLparser.h>

enum { LONGEST_ELEMENT = 15 };

typedef struct {
    size_t begin, end;
    Str name; /* empty for a comment or a declaration */
    bool closes, has_value;
} Tag;

static size_t skip_past(Str text, size_t at, Str mark) {
    while ((at = find_byte(text, at, mark.data[0])) < text.length && !is_at(text, at, mark))
        at++;
    return at < text.length ? at + mark.length : at;
}

/* No tag holds a '<', so no byte is read twice. One with a value may be cut short by the end of the text. */
static bool read_tag(Str text, size_t at, Tag *tag) {
    *tag = (Tag){at, .closes = byte_at(text, at + 1) == '/'};
    at += 1 + tag->closes;
    tag->name.data = text.data + at;
    if (is_ascii_letter(byte_at(text, at))) {
        for (; is_ascii_alphanumeric(byte_at(text, at)) || is_one_of(byte_at(text, at), ":-"); at++)
            tag->name.length++;
        if (byte_at(text, at) > ' ' && text.data[at] != '>' && !is_at(text, at, STR("/>")))
            return false;
    } else if (!is_one_of(byte_at(text, at), "!?") || byte_at(text, at + 1) <= ' ') {
        return false;
    }
    for (char quote = 0; at < text.length && text.data[at] != '<'; at++) {
        char byte = text.data[at];
        tag->end = at + 1;
        tag->has_value |= byte == '=';
        if (byte == '>' && !quote)
            return true;
        if (tag->name.length && !tag->has_value && !is_ascii_letter(byte) && !is_one_of(byte, " \t\r\n-:/"))
            return false;
        if (quote ? byte == quote : (byte == '"' || byte == '\'') && text.data[at - 1] == '=')
            quote = quote ? '\0' : byte;
    }
    return at == text.length && tag->has_value;
}

static bool is_named(const Tag *tag, Str name) {
    return tag->name.length == name.length && is_at(tag->name, 0, name);
}

/* NULL unless it is an element of HTML 4. */
static const htmlElemDesc *element_of(const Tag *tag) {
    char name[LONGEST_ELEMENT + 1] = {0};
    if (tag->name.length > LONGEST_ELEMENT)
        return NULL;
    memcpy(name, tag->name.data, tag->name.length);
    return htmlTagLookup((const xmlChar *)name);
}

static size_t skip_spaces(Str text, size_t at) {
    while (at < text.length && byte_at(text, at) <= ' ')
        at++;
    return at;
}

/* Markup touches the text around it. A tag that is only mentioned has spaces around it, or a plural "s". */
static bool is_markup(Str text, const Tag *tag, const Tag *previous) {
    int before = byte_at(text, tag->begin - 1);
    bool touches = before && !is_one_of(before, " \"'`(/");
    size_t next = skip_spaces(text, tag->end);
    if (tag->closes)
        return (touches && (previous->end || element_of(tag)) &&
                (previous->end != tag->begin || previous->closes)) ||
               (next == text.length && byte_at(text, skip_spaces(text, 0)) == '<');
    const htmlElemDesc *element = element_of(tag);
    if (!element)
        return false;
    if (is_named(tag, STR("br")) && (touches || is_one_of(byte_at(text, tag->begin - 2), ".!?") ||
                                     next > tag->end + 1 || is_one_of(byte_at(text, tag->end), "\n<")))
        return true;
    if ((tag->has_value || is_named(tag, STR("html"))) && byte_at(text, next) == '<')
        return true;
    Character after = character_at(text, tag->end);
    bool plural = after.code == 's' && character_at(text, after.end).class != CLASS_LETTER;
    bool leads_word = after.class == CLASS_DIGIT || (after.class == CLASS_LETTER && !plural);
    /* "a<b and c>d" has no markup, so an inline element must be closed or have a value. */
    return (leads_word && (tag->has_value || !element->isinline || element->empty)) ||
           memmem(text.data + tag->begin, tag->end - tag->begin, "://", 3);
}

static bool is_html(Str text) {
    Tag tag, previous = {0};
    for (size_t at = 0; (at = find_byte(text, at, '<')) < text.length; at++) {
        if (!read_tag(text, at, &tag))
            continue;
        if (is_markup(text, &tag, &previous))
            return true;
        previous = tag;
    }
    return false;
}

/* A style sheet or script goes with its tags. */
static size_t content_start(Str text, const Tag *tag) {
    bool style = is_named(tag, STR("style"));
    if (tag->closes || !(style || is_named(tag, STR("script"))) ||
        (byte_at(text, tag->end) == ' ' && text.data[0] != '<'))
        return tag->end;
    return skip_past(text, tag->end, style ? STR("</style>") : STR("</script>"));
}

bool remove_tags(Str text, Buffer *output) {
    if (!is_html(text))
        return false;
    size_t copied = 0;
    for (size_t at = 0; (at = find_byte(text, at, '<')) < text.length; at = at < copied ? copied : at + 1) {
        Tag tag;
        if (is_at(text, at, STR("<!--"))) {
            copy_until(output, text, &copied, at, skip_past(text, at + 2, STR("-->")));
        } else if (is_at(text, at, STR("<![CDATA["))) {
            copy_until(output, text, &copied, at, at + strlen("<![CDATA["));
        } else if (read_tag(text, at, &tag)) {
            const htmlElemDesc *element = element_of(&tag);
            copy_until(output, text, &copied, at, content_start(text, &tag));
            /* <b> and <span> may stand within a word. */
            if (output->length)
                buffer_append(output, "\n", !element || !element->isinline || element->empty);
        }
    }
    bool changed = copy_rest(output, text, copied);
    while (output->length && output->data[output->length - 1] == '\n')
        output->length--;
    return changed;
}
