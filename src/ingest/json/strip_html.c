#include "strip_html.h"

#include "../values/cells.h"
#include "kindred/base/parser_memory.h"

#include <libxml/HTMLparser.h>
#include <libxml/threads.h>

/* X escapes only these, and leaves any other `&` or tag as the author typed it. */
static void unescape(Str text, Buffer *output) {
    static const struct {
        const char *name, *character;
    } entities[] = {{"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&#39;", "'"}};
    for (const char *found; (found = memchr(text.data, '&', text.length));) {
        size_t before = (size_t)(found - text.data), length = 1;
        const char *character = "&";
        for (size_t i = 0; i < COUNT_OF(entities); i++) {
            if (starts_with((Str){found, text.length - before}, str_from(entities[i].name))) {
                length = strlen(entities[i].name);
                character = entities[i].character;
            }
        }
        buffer_append(output, text.data, before);
        buffer_append(output, character, 1);
        text = (Str){found + length, text.length - before - length};
    }
    buffer_append_str(output, text);
}

typedef struct {
    Buffer *output;
    size_t start;
    size_t breaks; /* owed before the next text */
} PlainText;

static void on_text(void *parser, const xmlChar *text, int length) {
    PlainText *plain = ((htmlParserCtxtPtr)parser)->_private;
    Str piece = {(const char *)text, (size_t)length};
    if (plain->breaks && !cell_trim(piece).length)
        return;
    for (; plain->breaks; plain->breaks--)
        if (plain->output->length > plain->start)
            buffer_append(plain->output, "\n", 1);
    buffer_append_str(plain->output, piece);
}

static void on_close(void *parser, const xmlChar *name) {
    PlainText *plain = ((htmlParserCtxtPtr)parser)->_private;
    Str tag = str_from((const char *)name);
    if (word_list_has("br|li", tag))
        plain->breaks++;
    else if (word_list_has("p|div|blockquote|pre|ul|ol|h1|h2|h3|h4|h5|h6", tag))
        plain->breaks = 2;
}

static void on_open(void *parser, const xmlChar *name, UNUSED const xmlChar **attributes) {
    if (!word_list_has("br|li", str_from((const char *)name)))
        on_close(parser, name);
}

/* libxml2's allocator is the whole process's, and takes no context. */
static _Thread_local ParserMemory *xml_memory;

static void *xml_realloc(void *old, size_t size) {
    return parser_realloc(xml_memory, old, size);
}

static void *xml_malloc(size_t size) {
    return xml_realloc(NULL, size);
}

static char *xml_strdup(const char *text) {
    return memcpy(xml_malloc(strlen(text) + 1), text, strlen(text) + 1);
}

static void xml_keep(UNUSED void *block) {}

/* Before main(), so that what libxml2 keeps for good comes from malloc(). */
__attribute__((constructor)) static void set_up_xml(void) {
    xmlInitParser();
    xmlMemSetup(xml_keep, xml_malloc, xml_realloc, xml_strdup);
}

static Status parse_html(Str html, PlainText *plain) {
    if (setjmp(xml_memory->exhausted))
        return FAIL_NO_MEMORY();
    htmlParserCtxtPtr parser = htmlNewParserCtxt();
    *parser->sax = (htmlSAXHandler){.characters = on_text,
                                    .ignorableWhitespace = on_text,
                                    .startElement = on_open,
                                    .endElement = on_close};
    parser->_private = plain;
    htmlCtxtReadMemory(parser, html.data, (int)html.length, NULL, "UTF-8",
                       HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC);
    htmlFreeParserCtxt(parser);
    return STATUS_OK;
}

/* libxml2 makes each thread's state with plain malloc(), and crashes if that fails at first use. */
static bool make_thread_state(void) {
#if LIBXML_VERSION >= 21200
    return xmlCheckThreadLocalStorage() == 0;
#else
    return xmlGetGlobalState() != NULL;
#endif
}

static Status strip_html(Str html, Buffer *output) {
    if (!make_thread_state())
        return FAIL_NO_MEMORY();
    ParserMemory memory = {0};
    xml_memory = &memory;
    Status status = parse_html(html, &(PlainText){.output = output, .start = output->length});
    xml_memory = NULL;
    arena_free(&memory.arena);
    return status;
}

Status markup_strip(Markup markup, Str text, Buffer *output) {
    if (markup == MARKUP_HTML && text.length)
        TRY(strip_html(text, output));
    else
        unescape(text, output);
    return buffer_status(output);
}
