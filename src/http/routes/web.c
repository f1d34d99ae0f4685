/* The dashboard's files. They need no key: the page asks for one when the API does. */
#include "kindred/base/embedded.h"
#include "kindred/http/route.h"

static const char *content_type_of(const char *name) {
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},     {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"}, {".svg", "image/svg+xml"},
        {".txt", "text/plain; charset=utf-8"},     {".map", "application/json"},
    };
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++)
        if (strcmp(extension, types[i][0]) == 0)
            return types[i][1];
    return "application/octet-stream";
}

static Status reply_file(Request *request, Str name) {
    SCOPED(buffer_free) Buffer path = {0};
    buffer_printf(&path, "assets/%s", name.data);
    TRY(buffer_status(&path));
    Str file = embedded_find(path.data);
    if (!file.data || strlen(name.data) < name.length)
        return FAIL(STATUS_NOT_FOUND, "asset_not_found", "The dashboard has no file `%.*s`.", STR_ARG(name));
    return reply_bytes(request, content_type_of(name.data), file);
}

static Status get_page(Request *request) {
    return reply_file(request, STR("index.html"));
}

static Status get_asset(Request *request) {
    return reply_file(request, request->path[0]);
}

const Route web_routes[] = {
    {"GET", "/", get_page, ROUTE_PUBLIC, .version = version_constant},
    {"GET", "/assets/{file...}", get_asset, ROUTE_PUBLIC, .version = version_constant},
    {0},
};
