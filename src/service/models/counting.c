#include "counting.h"

#include "../monitors/view.h"

Status model_census(Model *model, const Filter *filter, TimeSpan span, Census *own, const Census **census) {
    Filter bounded = *filter;
    bounded.from = bounded.to = TIME_NONE;
    if (model->monitor && filter_is_empty(&bounded)) {
        *census = &model->monitor->monitor->ledger.census;
        return STATUS_OK;
    }
    if (model->monitor)
        TRY(view_take_members(model, span));
    Run run = service_run(model->service);
    const Members *members;
    Dataset dataset;
    uint32_t *joined;
    bounded.from = span.from;
    bounded.to = span.to;
    TRY(model_members(model, &members));
    TRY(model_join(model, &run, &bounded, &(DatasetParts){.timestamps = true}, &model->arena, &dataset,
                   &joined));
    for (size_t i = 0; i < dataset.count; i++)
        census_add(own, members->assignments.labels[joined[i]], dataset.timestamps[i]);
    *census = own;
    return census_settle(own);
}
