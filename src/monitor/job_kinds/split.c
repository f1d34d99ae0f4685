/* Makes clusters of the sub-themes of one, and then refits, so that new documents are told apart too. The
 * job's spec is {"monitor", "id", "cluster", "k"}. */
#include "../edits/editing.h"
#include "../refit/refit.h"
#include "../refit_schedule.h"
#include "../registry.h"
#include "kindred/view/division.h"

#include <stdio.h>

enum { MOST_PARTS = 50 };

typedef struct {
    Job *job;
    Monitor *monitor;
    size_t cluster, k;
    Division division;
} Split;

static Status divide(Split *split, size_t k) {
    SCOPED(view_close) View *view = NULL;
    Run run = run_stage(&split->job->run, "dividing", 0, 0.3);
    Filter filter;
    TRY(monitor_open_view(split->monitor->service, str_from(split->monitor->record.name), &view));
    TRY(view_take_members(view, NULL, &filter));
    split->division = (Division){.k = 1};
    if (!view->k)
        return STATUS_OK;
    /* The user may be looking at its sub-themes, and expects those. */
    TRY(view_divide_as_listed(view, &run, split->job->arena, split->cluster, &split->division));
    return !k || k == split->division.k
               ? STATUS_OK
               : view_divide_cluster(view, &run, split->job->arena, split->cluster, k, &split->division);
}

/* Makes sizes[k], of the documents that are still in the cluster. The others, and those that a user has
 * placed, get no part. */
static Status count_parts(const Editing *editing, Split *split, size_t **sizes) {
    const Monitor *monitor = editing->monitor;
    Placements *members = &split->division.members;
    TRY(ALLOC(split->job->arena, *sizes, split->division.k));
    for (size_t i = 0; i < members->sequences.count; i++) {
        const MonitorEntry *entry = assignment_index_find(&monitor->assignments, members->sequences.items[i]);
        if (!entry || cluster_heir(monitor_clusters(monitor), entry->cluster) != (int32_t)split->cluster ||
            holds_find(&monitor->holds, entry->sequence))
            members->parts[i] = CLUSTER_NONE;
        if (members->parts[i] >= 0)
            (*sizes)[members->parts[i]]++;
    }
    return STATUS_OK;
}

static Status add_part(Editing *editing, const Split *split, size_t part, size_t size) {
    const Placements *members = &split->division.members;
    const ClusterDescription *described = &split->division.description.clusters[part];
    MonitorCluster cluster = {.muted = editing_clusters(editing)[split->cluster].muted,
                              .own_label = described->term_count ? label_from(described->label) : (Label){0}};
    int32_t id;
    TRY(editing_add_cluster(editing, cluster, &id));
    for (size_t i = 0; i < members->sequences.count; i++)
        if (members->parts[i] == (int32_t)part)
            BUFFER_PUSH(
                &editing->revised, MonitorEntry,
                ((MonitorEntry){members->sequences.items[i], .cluster = id, .score = members->scores[i]}));
    if (!cluster.muted)
        editing_report(editing, EVENT_SPLIT, id, (int32_t)split->cluster, size);
    return STATUS_OK;
}

/* Leaves `id` as it is unless documents are left in two parts. */
static Status promote_parts(Split *split, int64_t *id) {
    SCOPED(editing_end) Editing editing = {0};
    size_t *sizes, largest = 0;
    TRY(editing_begin(split->monitor, &editing));
    TRY(editing_require_live(&editing, split->cluster));
    TRY(count_parts(&editing, split, &sizes));
    MonitorEdit edit = {EDIT_SPLIT, (int32_t)split->cluster, (int32_t)editing_cluster_count(&editing),
                        .job = split->job->record.id};
    for (size_t part = 0; part < split->division.k; part++)
        largest = sizes[part] > sizes[largest] ? part : largest;
    for (size_t part = 0; part < split->division.k; part++)
        if (part != largest && sizes[part]) {
            TRY(add_part(&editing, split, part, sizes[part]));
            edit.related_count++;
            edit.count += sizes[part];
        }
    if (!edit.related_count)
        return STATUS_OK;
    /* Its label was that of the whole. */
    const ClusterDescription *kept = &split->division.description.clusters[largest];
    editing_clusters(&editing)[split->cluster].own_label =
        kept->term_count ? label_from(kept->label) : (Label){0};
    /* The labels may come from documents that have gone meanwhile. */
    split->monitor->redaction_due = true;
    TRY(editing_record(&editing, &edit));
    TRY(run_check(&split->job->run));
    *id = edit.id;
    return editing_commit(&editing);
}

/* Documents that a user has moved in are often unlike the rest, and so make parts of their own, which cannot
 * move. This divides those that count_parts() has left, if it took any away. */
static Status divide_the_movable(Split *split) {
    SCOPED(view_close) View *view = NULL;
    const Placements members = split->division.members;
    Run run = run_stage(&split->job->run, "dividing", 0.3, 0.3);
    SequenceList movable = {0};
    TRY(ALLOC(split->job->arena, movable.items, members.sequences.count));
    for (size_t i = 0; i < members.sequences.count; i++)
        if (members.parts[i] != CLUSTER_NONE)
            movable.items[movable.count++] = members.sequences.items[i];
    if (movable.count < 2 || movable.count == members.sequences.count)
        return STATUS_OK;
    TRY(monitor_open_view(split->monitor->service, str_from(split->monitor->record.name), &view));
    view_release(view);
    return view_divide_documents(view, &run, split->job->arena, movable, split->k ? split->k : 2,
                                 &split->division);
}

static Status make_edit(Split *split, int64_t *id) {
    TRY(divide(split, split->k));
    /* The user has asked for parts, even if the data shows none. */
    if (!split->k && split->division.k == 1)
        TRY(divide(split, 2));
    TRY(promote_parts(split, id));
    if (*id)
        return STATUS_OK;
    TRY(divide_the_movable(split));
    TRY(promote_parts(split, id));
    return *id ? STATUS_OK
               : FAIL(STATUS_INVALID, "cannot_split",
                      "The documents of cluster %zu are too few or too alike to be divided.", split->cluster);
}

/* A job that a crash cut short may have made its edit already. */
static Status find_edit(const Split *split, int64_t *id) {
    SCOPED(transaction_end) Transaction *read = NULL;
    MonitorEdit *edits;
    size_t count;
    TRY(transaction_read(split->monitor->service->database, &read));
    TRY(monitor_edits_list(read, split->monitor->record.id, split->job->arena, &edits, &count));
    for (size_t i = 0; i < count; i++)
        *id = edits[i].job == split->job->record.id ? edits[i].id : *id;
    return STATUS_OK;
}

static Status run_split(Job *job) {
    SCOPED(json_free) cJSON *spec = NULL;
    SCOPED(monitor_release) Monitor *monitor = NULL;
    SCOPED(transaction_end) Transaction *write = NULL;
    int64_t edit = 0;
    char text[24];
    TRY(monitor_of_job(job, &spec, &monitor));
    Split split = {job, monitor, (size_t)cJSON_GetNumberValue(json_get(spec, "cluster")),
                   (size_t)cJSON_GetNumberValue(json_get(spec, "k"))};
    TRY(find_edit(&split, &edit));
    if (!edit)
        TRY(make_edit(&split, &edit));
    /* The split stands whatever becomes of this, and a failure is the monitor's `error`. */
    job->run = run_stage(&job->run, NULL, 0.3, 1);
    (void)monitor_refit(job, monitor);
    snprintf(text, sizeof text, "%lld", (long long)edit);
    TRY(transaction_write(monitor->service->database, &write));
    TRY(monitor_records_prune(write, monitor->record.id, job->record.spec, 0));
    return job_succeed(job, &write, text);
}

const JobKind job_kind_split = {"split", "edit", run_split};

static Status read_request(Monitor *monitor, Str cluster, const cJSON *body, cJSON *spec) {
    static const Option keys[] = {{"k", OPTION_INTEGER, .min = 2, .max = MOST_PARTS}, {0}};
    SCOPED(editing_end) Editing editing = {0};
    size_t id;
    int64_t k;
    TRY(editing_begin(monitor, &editing));
    TRY(cluster_parse_id(cluster, editing_cluster_count(&editing), &id));
    TRY(json_read_options(&editing.at.arena, keys, NULL, body, &k));
    TRY(editing_require_live(&editing, id));
    json_add_text(spec, "monitor", monitor->record.name);
    json_add_integer(spec, "id", monitor->record.id);
    json_add_integer(spec, "cluster", (int64_t)id);
    json_add_integer(spec, "k", k == OPTION_UNSET ? 0 : k);
    return STATUS_OK;
}

Status service_submit_split(Service *service, Str name, Str cluster, const cJSON *body, int64_t *job) {
    SCOPED(monitor_release) Monitor *monitor = NULL;
    SCOPED(json_free) cJSON *spec = json_object();
    size_t memory;
    TRY(monitor_find(service, name, &monitor));
    TRY(read_request(monitor, cluster, body, spec));
    TRY(monitor_estimate_refit(monitor, &memory));
    return service_submit_job(service, &job_kind_split,
                              &(Corpus){monitor->record.corpus_id, monitor->record.corpus}, spec, memory,
                              job);
}
