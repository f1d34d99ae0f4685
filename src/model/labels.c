/* What a model's clusters are called: the user's label, or else the model's own. */
#include "../monitor/monitor_view.h"

Status model_labels(Model *model, Str **labels) {
    if (model->monitor) {
        TRY(ALLOC(&model->arena, *labels, model->monitor->cluster_count));
        for (size_t id = 0; id < model->monitor->cluster_count; id++)
            TRY(view_label(&model->arena, model->monitor, id, &(*labels)[id]));
        return STATUS_OK;
    }
    const SummaryPart *summary;

    TRY(MODEL_PART(model, PART_SUMMARY, summary));
    TRY(COPY(&model->arena, *labels, summary->labels, model->k));

    return results_get_labels(model->read, model->result.id, &model->arena, model->k, *labels);
}
