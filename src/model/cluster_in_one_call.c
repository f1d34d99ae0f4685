#include "kindred/base/interner.h"
#include "kindred/encoder/encoders.h"
#include "kindred/features/meaning.h"
#include "kindred/model/build.h"
#include "kindred/model/guide_rows.h"
#include "kindred/model/one_call.h"
#include "kindred/model/parts.h"
#include "kindred/view/examples.h"
#include "kindred/view/reads.h"
#include "kindred/view/sentiments.h"
#include "own_rows.h"

/* Finds a cluster's examples. Ids may repeat here, so each is known together with its cluster. */
typedef struct {
    const Str *texts;
    int32_t cluster;
    Buffer key;
    StrMap documents;
} Texts;

static void texts_free(Texts *texts) {
    buffer_free(&texts->key);
    str_map_free(&texts->documents);
}

/* `*found` is the first document that was given with this id and cluster. */
static Status look_up(Texts *texts, int32_t cluster, Str id, size_t document, MapValue **found) {
    texts->key.length = 0;
    BUFFER_PUSH(&texts->key, int32_t, cluster);
    buffer_append_str(&texts->key, id);
    TRY(buffer_status(&texts->key));
    return str_map_add(&texts->documents, buffer_str(&texts->key), (MapValue){document}, found);
}

static Status find_text(void *context, Str id, UNUSED Arena *arena, Document *found) {
    Texts *texts = context;
    MapValue *document;
    TRY(look_up(texts, texts->cluster, id, SIZE_MAX, &document));
    *found = (Document){id, document->number == SIZE_MAX ? (Str){0} : texts->texts[document->number]};
    return STATUS_OK;
}

static Status count_sentiments(const Run *run, Arena *arena, const Str *texts, const Members *members,
                               SentimentCounts *counts) {
    Sentiment *sentiments;
    size_t count = texts ? members->count : 0;
    TRY(ALLOC(arena, sentiments, count));
    TRY(sentiments_judge(run, texts, count, sentiments));
    for (size_t member = 0; member < count; member++)
        if (members->assignments.labels[member] != CLUSTER_NONE)
            counts[members->assignments.labels[member]].of[sentiments[member].polarity]++;
    return STATUS_OK;
}

static Status add_clusters(const Run *run, Arena *arena, const TrainingSet *training,
                           const FitSummary *summary, const Members *members, cJSON *reply) {
    SentimentCounts *sentiment;
    SCOPED(texts_free) Texts texts = {training->texts};
    for (size_t i = 0; training->texts && i < members->count; i++)
        TRY(look_up(&texts, members->assignments.labels[i], training->ids[i], i, &(MapValue *){0}));
    TRY(ALLOC(arena, sentiment, summary->k));
    TRY(count_sentiments(run, arena, training->texts, members, sentiment));
    cJSON *clusters = json_add_array(reply, "clusters");
    for (size_t cluster = 0; cluster < summary->k; cluster++) {
        SCOPED(json_free) cJSON *object = json_object();
        SCOPED(json_free) cJSON *stored = NULL;
        json_add_integer(object, "id", (int64_t)cluster);
        json_add_str(object, "label", summary->labels[cluster]);
        json_add_sentiment_counts(object, "sentiment", &sentiment[cluster]);
        TRY(cluster_add_summary(object, summary, cluster, &stored));
        texts.cluster = (int32_t)cluster;
        TRY(examples_add_stored(object, stored, find_text, &texts));
        json_add(clusters, NULL, json_take(&object));
    }
    json_add_raw(reply, "metrics", *summary->metrics);
    return STATUS_OK;
}

static void add_copies(cJSON *object, const cJSON *members) {
    for (const cJSON *member = members->child; member; member = member->next)
        json_add_copy(object, member->string, member);
}

static Status write_json(const cJSON *summary, const Str *ids, const Members *members, Spool *output) {
    SCOPED(listing_close) Listing *listing = NULL;
    TRY(listing_open_within("assignments", output, &listing));
    add_copies(listing_extras(listing), summary);
    for (size_t member = 0; member < members->count && listing_row(listing, member); member++) {
        row_str(listing, "id", ids[member]);
        assignment_add_to_row(listing, members, member, NULL);
    }
    return listing_finish(listing);
}

/* Without a queue, no other work shares the limit. */
static Status borrow_memory(const Run *run, Service *service, size_t bytes, MemoryLoan *loan) {
    return service->jobs ? jobs_borrow_memory(service->jobs, bytes, loan)
                         : jobs_check_memory(bytes, run->memory_budget);
}

static Status load_and_fit(const Run *run, const RequestDocuments *sent, const Corpus *corpus,
                           MemoryLoan *loan, Build *build) {
    Arena *arena = build->bundle.arena;
    ModelSpec *spec = &build->spec;
    FeatureSpec *features = &spec->features;
    DatasetParts parts;
    Loaded loaded;
    Shape shape;
    size_t memory;
    TRY(feature_spec_estimate(NULL, features, corpus, &shape, &memory));
    TRY(clustering_check(&spec->clustering, &shape, run->memory_budget));
    TRY(borrow_memory(run, sent->service, memory + clustering_memory(&spec->clustering, &shape), loan));
    TRY(feature_spec_parts(arena, features, corpus, spec->group_field, &parts));
    TRY(load_documents(run, arena, &(DocumentSource){.sent = sent, .filter = &features->filter}, &parts,
                       &loaded));
    /* Encoding takes most of the time, where there is any. */
    double encoded = encoder_is_wanted(&features->options) && *encoders_loaded() ? 0.75 : 0;
    Run vectorizing = run_stage(run, "vectorizing", 0, encoded + 0.25 * (1 - encoded));
    TRY(training_set_make(&vectorizing, arena, features, &loaded.dataset, spec->group_field,
                          &build->training));
    Run rest = run_stage(run, NULL, encoded, 1), guiding = run_stage(&rest, NULL, 0.25, 0.25);
    TRY(guides_make(&guiding, arena, sent->service, &spec->given, &features->options, &build->training,
                    &spec->clustering.guides));
    TRY(build_fit(&rest, build));
    return build_describe(&rest, build);
}

static Status summarize(const Run *run, Build *build, const IngestReport *report, Members *members,
                        FitSummary *fitted, cJSON *summary) {
    const Fit *fit = &build->clustering.fit;
    Arena *arena = build->bundle.arena;
    for (size_t i = 0; i < report->warnings.count; i++)
        run_warn(run, "%s", report->warnings.items[i]);
    SCOPED(json_free) cJSON *resource = build_resource(run, build);
    if (json_lost_a_child(resource))
        return FAIL_NO_MEMORY();
    add_copies(summary, resource);
    json_add_text(summary, "id_field", report->id_field);
    json_add_text(summary, "text_field", report->text_field);
    json_add_text(summary, "time_field", report->time_field);
    TRY(members_from_rows(arena, &build->training.features, &fit->assignments, fit->k, members));
    return fit_part_kinds[FIT_SUMMARY].unpack(NULL, &build->bundle, fitted);
}

Status service_cluster(Service *service, const IngestBody *body, const ClusterOptions *options, Spool *output,
                       cJSON **summary) {
    SCOPED(jobs_return_memory) MemoryLoan loan = {0};
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(json_free) cJSON *keys = NULL;
    SCOPED(model_plan_free) ModelPlan plan = {0};
    SCOPED(own_rows_free) OwnRows rows = {.most_columns = (size_t)service->settings->max_fields};
    Warnings warnings = {0};
    Run run = service_run(service);
    run.warnings = &warnings;
    run.progress_span = 1;
    bool as_rows = options->format == CLUSTER_AS_CSV;
    RequestDocuments sent = {service, body, &options->ingest, options->keys_may_be_in_body,
                             .reply = *summary = json_object()};
    Corpus corpus;
    IngestReport report;
    if (as_rows)
        sent.watcher = own_rows_learn_columns(&rows);
    TRY(request_documents_describe(&sent, &arena, &corpus, &report));
    sent.watcher = (RecordWatcher){0};
    TRY(own_rows_name_added(&run, &rows));
    TRY(json_parse(report.envelope.data ? report.envelope : STR("{}"), &keys));
    TRY(cluster_options_add_keys(&run, options, keys));
    TRY(model_plan_read(&arena, NULL, &corpus, service->settings, keys, &plan));

    Build build = {.spec = plan.spec, .bundle = {.arena = &arena}};
    Members members;
    FitSummary fitted = {0};
    TRY(load_and_fit(&run, &sent, &corpus, &loan, &build));
    TRY(summarize(&run, &build, &report, &members, &fitted, *summary));
    /* Rows have no use for the clusters' sentiment, which takes a look at every text. */
    if (!as_rows)
        TRY(add_clusters(&run, &arena, &build.training, &fitted, &members, *summary));
    TRY(json_print(&arena, *summary, &(Str){0})); /* which fails if some part could not be added */
    if (as_rows)
        return own_rows_write(&rows, sent, &build.spec.features.filter, &members, fitted.labels, output);
    return options->format == CLUSTER_AS_JSON ? write_json(*summary, build.training.ids, &members, output)
                                              : STATUS_OK;
}
