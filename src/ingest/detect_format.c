/* Whether an upload is JSON, a table or lines of text: by option, else by how it opens, else by its declared
 * type or file name, else by its first lines. */
#include "detect_format.h"

#include "kindred/base/numbers.h"

#include <ctype.h>
#include <strings.h>

static bool has_extension(const char *file_name, const char *extensions) {
    for (Str extension; word_list_next(&extensions, &extension);) {
        for (const char *dot = file_name; (dot = strchr(dot, '.')); dot++) {
            if (strncasecmp(dot + 1, extension.data, extension.length) != 0)
                continue;
            const char *rest = dot + 1 + extension.length;
            if (!*rest || word_list_has(".gz|.GZ|.zst|.xz", str_from(rest)))
                return true;
        }
    }
    return false;
}

static int declared_input(const IngestBody *body) {
    const char *type = body->content_type;
    if (strcasestr(type, "csv") || strcasestr(type, "separated-values") ||
        has_extension(body->file_name, "csv|tsv"))
        return INPUT_CSV;
    if (strcasestr(type, "json") || has_extension(body->file_name, "json|jsonl|ndjson|js"))
        return INPUT_JSON;
    return strcasestr(type, "text/plain") ? INPUT_TEXT : OPTION_UNSET;
}

static bool is_foreign(const char *type) {
    return strcasestr(type, "xml") || strcasestr(type, "html") || strcasestr(type, "pdf") ||
           strcasestr(type, "image/");
}

/* Unlike "[deleted]" or "{name} wrote", which a line of text may start with. */
static bool surely_opens_json(Str text) {
    Str after = cell_trim((Str){text.data + 1, text.length - 1});
    return starts_with(text, STR("window.YTD.")) || (text.data[0] == '{' && starts_with(after, STR("\""))) ||
           (text.data[0] == '[' &&
            (starts_with(after, STR("{")) || starts_with(after, STR("\"")) || starts_with(after, STR("]"))));
}

static Status refuse_input(const char *doubt) {
    return FAIL_FIELD(
        STATUS_MALFORMED, "ambiguous_input", "input",
        "%s Say what it is with `input=json`, `input=csv` or, for a document on each line, `input=text`.",
        doubt);
}

/* As when a comment or a code fence comes first. Reading that as lines of text would hide the fault. */
static bool has_json_below(Str text) {
    const char *at = text.data;
    for (int line = 0; line < 5 && (at = strchr(at, '\n')); line++) {
        at++;
        Str content = cell_trim((Str){at, strcspn(at, "\n")});
        if (content.length && (surely_opens_json(content) || word_list_has("[|{", content)))
            return true;
    }
    return false;
}

static bool is_json_string(Str line) {
    size_t at = 1;
    while (at < line.length && line.data[at] != '"')
        at += line.data[at] == '\\' ? 2 : 1;
    return at + 1 == line.length && line.data[0] == '"';
}

static Str first_line(Str text) {
    return (Str){text.data, min_size(text.length, strcspn(text.data, "\r\n"))};
}

/* A quoted string on each line, or objects from the second line on. */
static bool has_json_lines(Str text, int declared) {
    Str first = first_line(text);
    if (first.length == text.length)
        return declared != INPUT_TEXT && is_json_string(first);
    Str second = first_line(cell_trim((Str){text.data + first.length, text.length - first.length}));
    return starts_with(second, STR("{\"")) ||
           (declared != INPUT_TEXT && is_json_string(first) && name_meaning(first).role == ROLE_NONE &&
            is_json_string(second));
}

/* For a body that is not declared as JSON or a table, and does not open like JSON. */
static Status input_by_content(const IngestBody *body, Str text, int declared, const TableShape *shape,
                               int *input) {
    bool one_line = first_line(text).length == text.length;
    if (!shape->evident && has_json_below(text))
        *input = INPUT_JSON;
    else if (shape->evident && !(declared == INPUT_TEXT && shape->header_is_data))
        *input = INPUT_CSV;
    else if (declared != INPUT_TEXT && shape->is_plausible)
        return refuse_input("The input could be a table or lines of text.");
    else if (declared != INPUT_TEXT && (one_line || text.data[0] == '<'))
        return refuse_input(
            *body->content_type
                ? "The input is neither JSON nor a table. (With curl, send files with --data-binary.)"
                : "The input is neither JSON nor a table.");
    else
        *input = INPUT_TEXT;
    return STATUS_OK;
}

Status detect_format(const Ingest *ingest, TableShape *shape, int *input) {
    const IngestOptions *options = ingest->request.options;
    Str text = cell_trim(stream_rest(&ingest->stream));
    int declared = declared_input(&ingest->request.body);
    if (!text.length && ingest->stream.ended)
        return FAIL(STATUS_MALFORMED, "empty_body",
                    "The input is empty. Send documents as JSON, NDJSON, CSV or lines of text.");
    *input = ingest->request.with_envelope ? INPUT_JSON : options->input;
    if (*input == OPTION_UNSET) {
        if (options->delimiter != OPTION_UNSET || options->header_row != OPTION_UNSET)
            *input = INPUT_CSV;
        else if (!text.length || surely_opens_json(text) ||
                 (declared == OPTION_UNSET &&
                  (text.data[0] == '{' || (text.data[0] == '[' && !isalpha((unsigned char)text.data[1])))))
            *input = INPUT_JSON;
        else if (declared != INPUT_TEXT)
            *input = declared;
    }
    if (*input == OPTION_UNSET && is_foreign(ingest->request.body.content_type))
        return FAIL(STATUS_UNSUPPORTED, "unsupported_media_type",
                    "Content-Type `%.80s` is not taken. Send JSON, NDJSON, CSV or lines of text.",
                    ingest->request.body.content_type);
    if (*input == OPTION_UNSET && has_json_lines(text, declared))
        *input = INPUT_JSON;
    if (*input == INPUT_CSV || *input == OPTION_UNSET)
        TRY(guess_table_shape(ingest, shape));
    return *input == OPTION_UNSET ? input_by_content(&ingest->request.body, text, declared, shape, input)
                                  : STATUS_OK;
}
