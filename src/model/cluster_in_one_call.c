/* POST /v1/cluster: the steps of a model's job, within the request and with nothing stored. */
#include "kindred/base/interner.h"
#include "kindred/model/build.h"
#include "kindred/model/guide_rows.h"
#include "kindred/model/models.h"
#include "kindred/model/parts.h"
#include "kindred/view/examples.h"
#include "kindred/view/reads.h"
#include "kindred/view/sentiments.h"

/* Ids may repeat here, in which case this finds the first. */
typedef struct {
    const TrainingSet *training;
    Interner ids;
    uint32_t *documents;
} Texts;

static void texts_free(Texts *texts) {
    interner_free(&texts->ids);
}

static Status index_texts(Arena *arena, const TrainingSet *training, Texts *texts) {
    texts->training = training;
    TRY(ALLOC(arena, texts->documents, training->features.documents));
    for (size_t document = training->features.documents; document-- > 0;) {
        uint32_t number;
        TRY(interner_add(&texts->ids, training->ids[document], &number));
        texts->documents[number] = (uint32_t)document;
    }
    return STATUS_OK;
}

static Status find_text(void *context, Str id, UNUSED Arena *arena, Document *found) {
    const Texts *texts = context;
    *found = (Document){.id = id};
    if (texts->training->texts)
        found->text = texts->training->texts[texts->documents[interner_find(&texts->ids, id)]];
    return STATUS_OK;
}

static Status count_sentiments(const Str *texts, const Members *members, SentimentCounts *counts) {
    for (size_t member = 0; texts && member < members->count; member++) {
        Sentiment sentiment;
        TRY(sentiment_judge(texts[member], &sentiment));
        if (members->assignments.labels[member] != CLUSTER_NONE)
            counts[members->assignments.labels[member]].of[sentiment.polarity]++;
    }
    return STATUS_OK;
}

static Status add_clusters(Arena *arena, Build *build, const Members *members, cJSON *reply) {
    SentimentCounts *sentiment;
    FitSummary summary = {0};
    SCOPED(texts_free) Texts texts = {0};
    TRY(fit_part_kinds[FIT_SUMMARY].unpack(NULL, &build->bundle, &summary));
    TRY(index_texts(arena, &build->training, &texts));
    TRY(ALLOC(arena, sentiment, summary.k));
    TRY(count_sentiments(build->training.texts, members, sentiment));
    cJSON *clusters = json_add_array(reply, "clusters");
    for (size_t cluster = 0; cluster < summary.k; cluster++) {
        SCOPED(json_free) cJSON *object = json_object();
        SCOPED(json_free) cJSON *stored = NULL;
        json_add_integer(object, "id", (int64_t)cluster);
        json_add_str(object, "label", summary.labels[cluster]);
        json_add_sentiment_counts(object, "sentiment", &sentiment[cluster]);
        TRY(cluster_add_summary(object, &summary, cluster, &stored));
        TRY(examples_add_stored(object, stored, find_text, &texts));
        json_add(clusters, NULL, json_take(&object));
    }
    json_add_raw(reply, "metrics", *summary.metrics);
    return STATUS_OK;
}

static Status write_reply(const Run *run, Build *build, Listing *listing) {
    const Fit *fit = &build->clustering.fit;
    Arena *arena = build->bundle.arena;
    Members members;
    SCOPED(json_free) cJSON *resource = build_resource(run, build);
    if (json_lost_a_child(resource))
        return FAIL_NO_MEMORY();
    for (const cJSON *member = resource->child; member; member = member->next)
        json_add_copy(listing_extras(listing), member->string, member);
    TRY(members_from_rows(arena, &build->training.features, &fit->assignments, fit->k, &members));
    TRY(add_clusters(arena, build, &members, listing_extras(listing)));
    for (size_t member = 0; member < members.count && listing_row(listing, member); member++) {
        row_str(listing, "id", build->training.ids[member]);
        assignment_add_to_row(listing, &members, member, NULL);
    }
    return listing_finish(listing);
}

Status service_cluster(Service *service, const IngestBody *body, const IngestOptions *options,
                       Spool *output) {
    SCOPED(listing_close) Listing *listing = NULL;
    TRY(listing_open_within("assignments", output, &listing));
    SCOPED(jobs_return_memory) MemoryLoan loan = {0};
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(json_free) cJSON *keys = NULL;
    SCOPED(model_plan_free) ModelPlan plan = {0};
    RequestDocuments sent = {service, body, options, .with_envelope = true, .reply = listing_extras(listing)};
    Corpus corpus;
    Str envelope;
    TRY(request_documents_describe(&sent, &arena, &corpus, &envelope));
    TRY(json_parse(envelope, &keys));
    TRY(model_plan_read(&arena, NULL, &corpus, service->settings, keys, &plan));

    Warnings warnings = {0};
    Run run = service_run(service);
    run.warnings = &warnings;
    Build build = {.spec = plan.spec, .bundle = {.arena = &arena}};
    FeatureSpec *features = &build.spec.features;
    DatasetParts parts;
    Loaded loaded;
    Shape shape;
    size_t memory;
    TRY(feature_spec_estimate(NULL, features, &corpus, &shape, &memory));
    TRY(clustering_check(&plan.spec.clustering, &shape, run.memory_budget));
    TRY(jobs_borrow_memory(service->jobs, memory + clustering_memory(&plan.spec.clustering, &shape), &loan));
    TRY(feature_spec_parts(&arena, features, &corpus, plan.spec.group_field, &parts));
    TRY(load_documents(&run, &arena, &(DocumentSource){.sent = &sent, .filter = &features->filter}, &parts,
                       &loaded));
    TRY(training_set_make(&run, &arena, features, &loaded.dataset, plan.spec.group_field, &build.training));
    TRY(guides_make(&run, &arena, service, &build.spec.given, &features->options, &build.training,
                    &build.spec.clustering.guides));
    TRY(build_fit(&run, &build));
    TRY(build_describe(&run, &build));
    return write_reply(&run, &build, listing);
}
