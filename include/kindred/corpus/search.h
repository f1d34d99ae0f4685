/* Search by meaning, and encoding a whole corpus for it. */
#pragma once

#include "kindred/render/listing.h"
#include "kindred/service/service.h"

typedef struct {
    const char *text, *like; /* one of the two; `like` is a document's id */
    const char *encoder;     /* NULL for the one that suits */
} SearchQuery;

/* Of the documents that have a text and pass the filter. */
typedef struct {
    size_t searched, pending;
    int64_t job; /* that encodes those pending, or 0 */
} SearchCoverage;

Status service_search(Service *service, Str corpus, const SearchQuery *query, const cJSON *filter,
                      Listing *listing, SearchCoverage *coverage);

/* Gives the job that is already at it, if there is one. */
Status service_submit_encoding(Service *service, Str corpus, const cJSON *body, int64_t *job);
