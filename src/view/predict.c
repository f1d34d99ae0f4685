/* Assigns the documents of a request to a view's clusters, and stores nothing. */
#include "kindred/corpus/loader.h"
#include "kindred/view/reads.h"

Status view_predict(View *view, const IngestBody *body, const IngestOptions *options, Listing *listing) {
    Snapshot *at = view->at;
    const Vectorizer *vectorizer;
    Str *labels;
    view_release(view);
    TRY(view->functions->vectorizer(view, &vectorizer));
    TRY(view->functions->labels(view, &labels));
    transaction_end(&at->read);

    Run run = service_run(at->service);
    DatasetParts parts = vectorizer ? vectorizer_parts(vectorizer) : (DatasetParts){0};
    SCOPED(schema_free) Schema schema = {0};
    RequestDocuments sent = {at->service,
                             body,
                             options,
                             .schema = &schema,
                             .shadowed = at->corpus.shadowed,
                             .reply = listing_extras(listing)};
    Loaded loaded;
    Members assigned;
    TRY(corpus_schema(&at->corpus, &schema));
    TRY(load_documents(&run, &at->arena, &(DocumentSource){.sent = &sent}, &parts, &loaded));
    /* A mixture gives each document a weight for every cluster. */
    SCOPED(jobs_return_memory) MemoryLoan loan = {0};
    TRY(jobs_borrow_memory(at->service->jobs, 6 * at->arena.size + loaded.dataset.count * (160 + 4 * view->k),
                           &loan));
    TRY(view->functions->assign(view, &run, &loaded.dataset, &assigned));
    listing_columns(listing, CHOICES("id", "cluster", "label", "score", "reason"));
    for (size_t i = 0; i < assigned.count && listing_row(listing, i); i++) {
        row_str(listing, "id", loaded.dataset.ids[i]);
        assignment_add_to_row(listing, &assigned, i, labels);
    }
    return STATUS_OK;
}
