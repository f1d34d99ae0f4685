#include "remaining_features.h"

#include "kindred/view/members.h"
#include "live_members.h"

Status model_load_features(const Run *run, Arena *arena, OpenResult *model, const Predictor *predictor,
                           const ColumnRequest *extra, Loaded *loaded) {
    DatasetParts parts = vectorizer_parts(predictor->vectorizer);
    const MemberLocations *locations;
    ColumnRequest *columns;
    TRY(ALLOC(arena, columns, parts.column_count + 1));
    for (size_t i = 0; i < parts.column_count; i++)
        columns[i] = parts.columns[i];
    if (extra)
        columns[parts.column_count++] = *extra;
    parts.columns = columns;
    parts.texts |= model->at.corpus.with_text > 0;
    TRY(live_members_locate(model, &locations));
    TRY(locations_load(run, arena, &model->at, locations, NULL, &parts, loaded));
    Dataset inputs = loaded->dataset;
    inputs.column_count -= extra != NULL;
    return vectorizer_transform(run, arena, predictor->vectorizer, &inputs, &loaded->features);
}
