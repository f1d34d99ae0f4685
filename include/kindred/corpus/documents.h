/* Reading and deleting documents. */
#pragma once

#include "kindred/render/listing.h"
#include "kindred/sentiment/sentiment.h"
#include "kindred/service/service.h"
#include "kindred/store/documents.h"

/* Adds `id`, `text`, `timestamp`, `fields` `derived` and any `counts` to the current row. */
void document_add_to_row(Listing *listing, const Document *document);
void document_add_judged_to_row(Listing *listing, const Document *document, Sentiment sentiment);
void document_add_fields_to_row(Listing *listing, const Document *document);

/* These two also give `vector`, where a document has one. */
Status service_list_documents(Service *service, Str corpus, const cJSON *filter, Listing *listing);
Status service_write_document(Service *service, Str corpus, Str id, Spool *output);

Status service_delete_document(Service *service, Str corpus, Str id);

/* Refuses an empty filter. */
Status service_delete_documents(Service *service, Str corpus, const cJSON *filter,
                                const atomic_bool *stopping, cJSON **reply);
