#include "kindred/dump/dump.h"

#include "kindred/corpus/corpora.h"
#include "kindred/corpus/documents.h"
#include "kindred/document/field.h"
#include "kindred/model/models.h"
#include "kindred/monitor/monitors.h"
#include "kindred/store/dump_file.h"
#include "kindred/view/reads.h"

enum { TERMS_PER_CLUSTER = 100 };

typedef struct {
    Service *service;
    Transaction *file;
    DumpOwner owner;
    View *view; /* of the owner, if it is a model or a monitor */
} Dump;

static Status open_view(Dump *dump) {
    view_close(&dump->view);
    return dump->owner.model.data ? model_open_view(dump->service, dump->owner.model, &dump->view)
                                  : monitor_open_view(dump->service, dump->owner.monitor, &dump->view);
}

/* Without bounds, a monitor would give only its window. */
static Status list_assignments(Dump *dump, Listing *listing) {
    SCOPED(json_free) cJSON *always = NULL;
    if (dump->owner.monitor.data)
        TRY(json_parse(STR("{\"from\": \"0001-01-01T00:00:00Z\", \"to\": \"9999-12-31T23:59:59Z\"}"),
                       &always));
    TRY(open_view(dump));
    return view_list_assignments(dump->view, &(TextList){0}, always, listing);
}

static Status list(Dump *dump, DumpTable table, Listing *listing) {
    switch (table) {
    case DUMP_CORPORA:
        return service_list_corpora(dump->service, listing);
    case DUMP_DOCUMENTS:
        return service_list_documents(dump->service, dump->owner.corpus, NULL, listing);
    case DUMP_MODELS:
        return service_list_results(dump->service, "model", (Str){0}, (Str){0}, listing);
    case DUMP_MONITORS:
        return service_list_monitors(dump->service, listing);
    case DUMP_CLUSTERS:
        TRY(open_view(dump));
        return view_list_clusters(dump->view, &(ClusterQuery){SHOW_ALL}, NULL, listing);
    case DUMP_ASSIGNMENTS:
        return list_assignments(dump, listing);
    case DUMP_TERMS:
        return view_list_terms(dump->view, dump->owner.cluster, RANK_DISTINCTIVE, listing);
    case DUMP_THEMES:
        return service_list_themes(dump->service, dump->owner.monitor, listing);
    case DUMP_EDITS:
        return service_list_edits(dump->service, dump->owner.monitor, listing);
    default:
        return service_list_events(dump->service, dump->owner.monitor, 0, false, listing);
    }
}

static Status add_rows(Dump *dump, DumpTable table) {
    SCOPED(spool_free) Spool rows = {.folder = dump->service->settings->data_dir};
    SCOPED(listing_close) Listing *listing = NULL;
    TRY(listing_open(LISTING_NDJSON, table == DUMP_TERMS ? TERMS_PER_CLUSTER : SIZE_MAX, NULL, &rows,
                     &listing));
    TRY(list(dump, table, listing));
    TRY(listing_finish(listing));
    return dump_file_add(dump->file, table, &dump->owner, &rows);
}

static Status add_clustering(Dump *dump) {
    TRY(add_rows(dump, DUMP_CLUSTERS));
    for (size_t id = 0; id < dump->view->cluster_count; id++) {
        char digits[NUMBER_TEXT_SIZE];
        dump->owner.cluster = number_format((double)id, digits);
        TRY(add_rows(dump, DUMP_TERMS));
        dump->owner.cluster = (Str){0};
    }
    TRY(add_rows(dump, DUMP_ASSIGNMENTS));
    if (!dump->owner.monitor.data)
        return STATUS_OK;
    TRY(add_rows(dump, DUMP_EVENTS));
    TRY(add_rows(dump, DUMP_THEMES));
    return add_rows(dump, DUMP_EDITS);
}

static void dump_close(Dump *dump) {
    view_close(&dump->view);
    dump_file_close(&dump->file);
}

Status dump_tables(Service *service, const char *path) {
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(dump_close) Dump dump = {service};
    DumpOwner *owners;
    size_t count;
    TRY(dump_file_create(path, &dump.file));
    TRY(add_rows(&dump, DUMP_CORPORA));
    TRY(add_rows(&dump, DUMP_MODELS));
    TRY(add_rows(&dump, DUMP_MONITORS));
    TRY(dump_file_owners(dump.file, &arena, &owners, &count));
    for (size_t i = 0; i < count; i++) {
        dump.owner = owners[i];
        TRY(dump.owner.model.data || dump.owner.monitor.data ? add_clustering(&dump)
                                                             : add_rows(&dump, DUMP_DOCUMENTS));
    }
    return dump_file_finish(dump.file);
}
