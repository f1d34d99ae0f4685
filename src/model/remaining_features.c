#include "remaining_features.h"

#include "kindred/base/clock.h"
#include "kindred/store/bundles.h"
#include "kindred/view/members.h"
#include "live_members.h"
#include "redaction/redaction.h"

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

static Status read_texts_and_groups(const Run *run, Arena *arena, OpenResult *vectorization,
                                    const char *group_field, TrainingSet *training) {
    size_t count = training->features.documents;
    DatasetParts parts = {.texts = vectorization->at.corpus.with_text > 0,
                          .columns = &(ColumnRequest){group_field, true},
                          .column_count = group_field != NULL,
                          .without_ids = true};
    if (!parts.texts && !group_field)
        return STATUS_OK;
    const MemberLocations *locations;
    Loaded loaded;
    int32_t *codes;
    TRY(live_members_locate(vectorization, &locations));
    TRY(locations_load(run, arena, &vectorization->at, locations, NULL, &parts, &loaded));
    if (parts.texts)
        TRY(ALLOC(arena, training->texts, count));
    for (size_t i = 0; parts.texts && i < loaded.dataset.count; i++)
        training->texts[loaded.places[i]] = loaded.dataset.texts[i];
    if (!group_field)
        return STATUS_OK;
    TRY(ALLOC(arena, codes, count));
    memset(codes, -1, count * sizeof *codes);
    for (size_t i = 0; i < loaded.dataset.count; i++)
        codes[loaded.places[i]] = loaded.dataset.columns->codes[i];
    return training_set_group(arena, loaded.dataset.columns, codes, training);
}

static Status drop_deleted(Arena *arena, TrainingSet *training) {
    Features *features = &training->features;
    uint32_t *numbers, kept = 0;
    TRY(ALLOC(arena, numbers, features->documents));
    for (size_t document = 0; document < features->documents; document++) {
        if (features->reasons[document] == REASON_DELETED)
            continue;
        training->ids[kept] = training->ids[document];
        if (training->texts)
            training->texts[kept] = training->texts[document];
        features->reasons[kept] = features->reasons[document];
        numbers[document] = kept++;
    }
    features->documents = kept;
    for (size_t row = 0; row < features->rows; row++)
        features->row_documents[row] = numbers[features->row_documents[row]];
    return features->rows ? STATUS_OK
                          : FAIL_FIELD(STATUS_INVALID, "no_documents", "vectorization",
                                       "All of the vectorization's documents have been deleted.");
}

Status training_set_load(const Run *run, Arena *arena, OpenResult *vectorization, const char *group_field,
                         TrainingSet *training) {
    double start = clock_seconds();
    Run loading = run_stage(run, "loading", 0, 1);
    Bundle stored = {.arena = arena};
    TRY(bundles_load(vectorization->at.read, vectorization->result.bundle, "", &stored));
    TRY(redact_bundle(vectorization, &stored, &(bool){false}));
    TRY(training_set_unpack(&stored, training));
    TRY(read_texts_and_groups(&loading, arena, vectorization, group_field, training));
    TRY(drop_deleted(arena, training));
    training->sequence = vectorization->at.corpus.sequence;
    training->load_seconds = clock_seconds() - start;
    return STATUS_OK;
}
