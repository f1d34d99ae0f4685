#include "../monitor/monitor_view.h"
#include "kindred/corpus/request_documents.h"
#include "kindred/model/models.h"
#include "member_lists.h"

Status model_predict(Model *model, const IngestBody *body, const IngestOptions *options, Listing *listing) {
    const Predictor *predictor;
    Str *labels;
    TRY(model_predictor(model, &predictor));
    TRY(model_labels(model, &labels));
    transaction_end(&model->read);

    Run run = service_run(model->service);
    DatasetParts parts = predictor->vectorizer ? vectorizer_parts(predictor->vectorizer) : (DatasetParts){0};
    Dataset dataset;
    Members assigned;
    SCOPED(schema_free) Schema schema = {0};
    TRY(corpus_schema(&model->corpus, &schema));
    TRY(request_documents_load(&(RequestDocuments){model->service, body, options, .schema = &schema,
                                                   .reply = listing_extras(listing)},
                               NULL, &parts, &model->arena, &dataset));
    /* A mixture gives each document a weight for every cluster. */
    SCOPED(jobs_return_memory) MemoryLoan loan = {0};
    TRY(jobs_borrow_memory(model->service->jobs,
                           6 * model->arena.size + dataset.count * (160 + 4 * predictor->k), &loan));
    TRY(model->monitor ? view_assign(model, &run, &dataset, &assigned)
                       : predictor_assign(&run, &model->arena, predictor, &dataset, &assigned));
    listing_columns(listing, CHOICES("id", "cluster", "label", "score", "reason"));
    for (size_t i = 0; i < assigned.count && listing_row(listing, i); i++) {
        row_str(listing, "id", assigned.ids[i]);
        assignment_add_to_row(listing, &assigned, i, labels);
    }
    return STATUS_OK;
}
