/* What a model's clusters are called: the user's label, or else the model's own unless that would repeat
 * what only deleted documents said. */
#include "../monitors/view.h"
#include "forgetting.h"
#include "joined.h"
#include "parts.h"

#include <stdio.h>

static Status label_has_term(Str label, Str term, bool *has) {
    SCOPED(arena_free) Arena scratch = {0};
    Filter filter = FILTER_ALL;
    Status status = filter_set_words(&scratch, &filter, term);
    *has = status != STATUS_OK || filter_matches(&filter, &(Document){.text = label});
    return status == STATUS_INVALID ? STATUS_OK : status;
}

/* A label is made of a cluster's best terms, so it has a rare one only if the best are that rare. */
static Status has_forgotten_term(Forgetting *forgetting, const Description *description, size_t cluster,
                                 bool *has) {
    SCOPED(arena_free) Arena scratch = {0};
    const ClusterDescription *described = &description->clusters[cluster];
    RankedTerm *terms;
    size_t count = 0;
    bool thin = false;
    for (size_t i = 0; i < described->term_count && !thin; i++)
        TRY(term_is_rare(forgetting, described->terms[i].stem, &thin));
    if (thin)
        TRY(description_terms(&scratch, description, cluster, RANK_FREQUENCY, &terms, &count));
    *has = false;
    for (size_t i = 0; i < count && !*has; i++) {
        TRY(label_has_term(described->label, terms[i].term, has));
        if (*has)
            TRY(term_is_forgotten(forgetting, terms[i].stem, has));
    }
    return STATUS_OK;
}

/* The clusters of few documents, all of them deleted. Their labels may quote fields, or words too rare to be
 * terms. */
static Status find_emptied(Model *model, Arena *arena, bool **emptied) {
    const Members *members;
    const Roster *roster = NULL;
    Grouping groups;
    TRY(model_members(model, &members));
    TRY(group_by_label(arena, members->assignments.labels, members->count, model->k, &groups));
    TRY(ALLOC(arena, *emptied, model->k));
    for (size_t cluster = 0; cluster < model->k; cluster++) {
        if (group_size(&groups, cluster) >= FEW_DOCUMENTS)
            continue;
        if (!roster)
            TRY(model_roster(model, &roster));
        (*emptied)[cluster] = true;
        for (size_t i = groups.starts[cluster]; i < groups.starts[cluster + 1]; i++)
            (*emptied)[cluster] &= roster->times[groups.members[i]] == TIME_NONE;
    }
    return STATUS_OK;
}

static Status vet_labels(void *context, Arena *arena, void *part) {
    Model *model = context;
    Str *labels = part;
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(forgetting_end) Forgetting forgetting = model_forgetting(model);
    const Description *description;
    bool *withheld;
    TRY(MODEL_PART(model, PART_DESCRIPTION, description));
    TRY(find_emptied(model, &scratch, &withheld));
    for (size_t cluster = 0; cluster < model->k; cluster++) {
        if (!withheld[cluster])
            TRY(has_forgotten_term(&forgetting, description, cluster, &withheld[cluster]));
        char number[32];
        Str plain = {number, (size_t)snprintf(number, sizeof number, "cluster %zu", cluster)};
        TRY(str_copy(arena, withheld[cluster] ? plain : description->clusters[cluster].label,
                     &labels[cluster]));
    }
    return STATUS_OK;
}

static Status own_labels(Model *model, const void **labels) {
    SCOPED(forgetting_end) Forgetting forgetting = model_forgetting(model);
    const SummaryPart *summary;
    bool applies;
    TRY(MODEL_PART(model, PART_SUMMARY, summary));
    TRY(forgetting_applies(&forgetting, &applies));
    *labels = summary->labels;
    Recipe recipe = {
        .name = STR("labels"), .size = model->k * sizeof(Str), .make = vet_labels, .context = model};
    return applies ? model_derive(model, recipe, NULL, labels) : STATUS_OK;
}

Status model_labels(Model *model, Str **labels) {
    if (model->monitor) {
        TRY(ALLOC(&model->arena, *labels, model->monitor->cluster_count));
        for (size_t id = 0; id < model->monitor->cluster_count; id++)
            TRY(view_label(&model->arena, model->monitor, id, &(*labels)[id]));
        return STATUS_OK;
    }
    const void *own;
    TRY(own_labels(model, &own));
    TRY(COPY(&model->arena, *labels, own, model->k));
    return results_get_labels(model->read, model->result.id, &model->arena, model->k, *labels);
}
