/* Making vectorizations and reading them. */
#pragma once

#include "kindred/render/listing.h"
#include "kindred/service/service.h"

Status service_submit_vectorization(Service *service, Str corpus, const cJSON *body, int64_t *job);
Status service_list_vocabulary(Service *service, Str id, Listing *listing);

/* Each document's id and, if its row is empty, why; in the order of the matrix. */
Status service_list_rows(Service *service, Str id, Listing *listing);

/* In Matrix Market's coordinate form, with a row for each document in order of arrival. */
Status service_write_matrix(Service *service, Str id, Spool *output);
