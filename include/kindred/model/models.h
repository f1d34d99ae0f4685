/* Models, and the vectorizations and regressions beside them. All three are *results*: what a job leaves, as
 * a JSON summary and a bundle of arrays.
 *
 * A request is read into a spec (spec.h). Its job loads a training set (training_set.h), fits and describes
 * it (build.h) and stores the parts (parts.h). A result never changes after that, except that it is redacted
 * when its documents are deleted (redaction/). Reads open it (open_result.h) as a view (model_view.h). */
#pragma once

#include "kindred/render/listing.h"
#include "kindred/view/view.h"

/* Each refuses what cannot work, or queues a job. The first two are of a corpus, the others of a model. */
Status service_submit_vectorization(Service *service, Str corpus, const cJSON *body, int64_t *job);
Status service_submit_model(Service *service, Str corpus, const cJSON *body, int64_t *job);
Status service_submit_cut(Service *service, Str model, const cJSON *body, int64_t *job);
Status service_submit_regression(Service *service, Str model, const cJSON *body, int64_t *job);

Status service_list_algorithms(Listing *listing);
Status service_get_algorithm(Str name, cJSON **reply);

/* Results of one kind, newest first. `corpus` and `model`, their parent, may be absent. */
Status service_list_results(Service *service, const char *kind, Str corpus, Str model, Listing *listing);

/* `id`, `corpus` and `created_at`, then the summary. */
Status service_get_result(Service *service, const char *kind, Str id, cJSON **reply);
Status service_delete_result(Service *service, const char *kind, Str id);

/* It is to be closed even after a failure. */
Status model_open_view(Service *service, Str id, View **view);

/* Changes whenever a read of the model might. 0 when that cannot be told without the database. */
uint64_t service_model_version(Service *service, Str id);

/* `body` is {"label": text}, or null for the model's own again. */
Status service_label_cluster(Service *service, Str model, Str cluster, const cJSON *body);

/* Of a vectorization. A row is a document's id and, if it is empty, why; in the order of the matrix. */
Status service_list_vocabulary(Service *service, Str id, Listing *listing);
Status service_list_rows(Service *service, Str id, Listing *listing);

/* In Matrix Market's coordinate form, with a row for each document in order of arrival. */
Status service_write_matrix(Service *service, Str id, Spool *output);
