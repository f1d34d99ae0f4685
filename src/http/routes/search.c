/* Searching a corpus, and encoding its texts for that. */
#include "kindred/corpus/search.h"
#include "kindred/http/route.h"

static const Option search_options[] = {
    {"text", OPTION_TEXT, offsetof(SearchQuery, text), .help = "What to search for."},
    {"like", OPTION_TEXT, offsetof(SearchQuery, like), .help = "The id of a document to search by."},
    {"encoder", OPTION_TEXT, offsetof(SearchQuery, encoder), .help = "By default, the one that suits."},
    {0},
};

static Status search(Request *request) {
    SearchCoverage coverage;
    TRY(service_search(request->service, request->path[0], request->query, request->filter, request->listing,
                       &coverage));
    /* CSV and NDJSON have nowhere else to say it. A precision of 0 prints nothing for 0. */
    reply_header(request, "Search-Coverage", "searched=%zu, pending=%zu%s%.0ld", coverage.searched,
                 coverage.pending, coverage.job ? ", job=" : "", (long)coverage.job);
    return STATUS_OK;
}

static Status post_encoding(Request *request) {
    int64_t job;
    TRY(service_submit_encoding(request->service, request->path[0], request->body, &job));
    return reply_job(request, job);
}

const Route search_routes[] = {
    {"GET", "/v1/corpora/{name}/search", search, ROUTE_LISTS | ROUTE_FILTERS | ROUTE_SLOW,
     QUERY(search_options, SearchQuery), .page_size = 20},
    {"POST", "/v1/corpora/{name}/encodings", post_encoding, ROUTE_JSON | ROUTE_WAITS},
    {0},
};
