/* What a model's clusters are called: the user's label, or else the model's own unless that would repeat
 * what only deleted documents said. */
#include "../monitors/view.h"
#include "forgetting.h"
#include "joined.h"
#include "parts.h"

#include <stdio.h>

/* A label is withheld once any of its rare terms is forgotten, or once a cluster of few documents has lost
 * them all: the label of that may quote fields, or words too rare to be terms. */
typedef struct {
    Str *stems;
    uint32_t *members; /* NULL unless they are few */
    size_t stem_count, member_count;
} LabelRisk;

static Status label_has_term(Str label, Str term, bool *has) {
    SCOPED(arena_free) Arena scratch = {0};
    Filter filter = FILTER_ALL;
    Status status = filter_set_words(&scratch, &filter, term);
    *has = status != STATUS_OK || filter_matches(&filter, &(Document){.text = label});
    return status == STATUS_INVALID ? STATUS_OK : status;
}

/* A label is made of a cluster's best terms, so it has a rare one only if the best are that rare. */
static Status find_rare_stems(Forgetting *forgetting, const Description *description, size_t cluster,
                              Arena *arena, LabelRisk *risk) {
    SCOPED(buffer_free) Buffer stems = {0};
    SCOPED(arena_free) Arena scratch = {0};
    const ClusterDescription *described = &description->clusters[cluster];
    RankedTerm *terms;
    size_t count = 0;
    bool thin = false;
    for (size_t i = 0; i < described->term_count && !thin; i++)
        TRY(term_is_rare(forgetting, described->terms[i].stem, &thin));
    if (thin)
        TRY(description_terms(&scratch, description, cluster, RANK_FREQUENCY, &terms, &count));
    for (size_t i = 0; i < count; i++) {
        bool risky;
        TRY(term_is_rare(forgetting, terms[i].stem, &risky));
        if (risky)
            TRY(label_has_term(described->label, terms[i].term, &risky));
        if (!risky)
            continue;
        Str stem;
        TRY(str_copy(arena, terms[i].stem, &stem));
        BUFFER_PUSH(&stems, Str, stem);
    }
    TRY(buffer_status(&stems));
    risk->stem_count = BUFFER_COUNT(&stems, Str);
    return COPY(arena, risk->stems, buffer_str(&stems).data, risk->stem_count);
}

static Status find_risks(void *context, Arena *arena, void *part) {
    Model *model = context;
    LabelRisk *risks = part;
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(forgetting_end) Forgetting forgetting = {model->survivors};
    const Description *description;
    const Members *members;
    Grouping groups;
    TRY(MODEL_PART(model, PART_DESCRIPTION, description));
    TRY(model_members(model, &members));
    TRY(group_by_label(&scratch, members->assignments.labels, members->count, model->k, &groups));
    for (size_t cluster = 0; cluster < model->k; cluster++) {
        LabelRisk *risk = &risks[cluster];
        TRY(find_rare_stems(&forgetting, description, cluster, arena, risk));
        risk->member_count = group_size(&groups, cluster);
        if (risk->member_count < FEW_DOCUMENTS)
            TRY(COPY(arena, risk->members, groups.members + groups.starts[cluster], risk->member_count));
    }
    return STATUS_OK;
}

static Status is_withheld(Forgetting *forgetting, const LabelRisk *risk, bool *withheld) {
    const Roster *roster = NULL;
    *withheld = risk->members != NULL;
    if (risk->members)
        TRY(survivors_roster(forgetting->survivors, &roster));
    for (size_t i = 0; roster && i < risk->member_count; i++)
        *withheld &= roster->times[risk->members[i]] == TIME_NONE;
    for (size_t i = 0; i < risk->stem_count && !*withheld; i++)
        TRY(term_is_forgotten(forgetting, risk->stems[i], withheld));
    return STATUS_OK;
}

static Status withhold_labels(Model *model, Str *labels) {
    SCOPED(forgetting_end) Forgetting forgetting = {model->survivors};
    const void *risks;
    Recipe recipe = {.name = STR("label risks"),
                     .size = model->k * sizeof(LabelRisk),
                     .make = find_risks,
                     .context = model};
    TRY(model_keep(model, recipe, NULL, &risks));
    for (size_t cluster = 0; cluster < model->k; cluster++) {
        bool withheld;
        char plain[32];
        TRY(is_withheld(&forgetting, (const LabelRisk *)risks + cluster, &withheld));
        if (!withheld)
            continue;
        snprintf(plain, sizeof plain, "cluster %zu", cluster);
        TRY(str_copy(&model->arena, str_from(plain), &labels[cluster]));
    }
    return STATUS_OK;
}

Status model_labels(Model *model, Str **labels) {
    if (model->monitor) {
        TRY(ALLOC(&model->arena, *labels, model->monitor->cluster_count));
        for (size_t id = 0; id < model->monitor->cluster_count; id++)
            TRY(view_label(&model->arena, model->monitor, id, &(*labels)[id]));
        return STATUS_OK;
    }
    const SummaryPart *summary;
    bool in_doubt;
    TRY(MODEL_PART(model, PART_SUMMARY, summary));
    TRY(COPY(&model->arena, *labels, summary->labels, model->k));
    TRY(survivors_in_doubt(model->survivors, &in_doubt));
    if (in_doubt)
        TRY(withhold_labels(model, *labels));
    return results_get_labels(model->read, model->result.id, &model->arena, model->k, *labels);
}
