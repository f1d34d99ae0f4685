#include "kindred/view/division.h"

#include "kindred/base/numbers.h"
#include "kindred/base/random.h"
#include "kindred/view/members.h"

enum { SAMPLE = 3000, BATCH = 16384, BATCH_BYTES = 16 << 20 };

static const float ORDINARY_SCORE = 0.5F;

Status view_locate_cluster(View *view, Arena *arena, size_t cluster, MemberLocations *located) {
    const MemberLocations *all;
    TRY(view->functions->locations(view, &all));
    *located = (MemberLocations){.times = all->times};
    TRY(ALLOC(arena, located->sequences.items, all->sequences.count));
    TRY(ALLOC(arena, located->members, all->sequences.count));
    for (size_t i = 0; i < all->sequences.count; i++) {
        int32_t label = view->members->assignments.labels[all->members[i]];
        if ((label == CLUSTER_NONE ? view->cluster_count : (size_t)label) == cluster) {
            located->members[located->sequences.count] = all->members[i];
            located->sequences.items[located->sequences.count++] = all->sequences.items[i];
        }
    }
    return STATUS_OK;
}

size_t divider_sample_size(const View *view) {
    return min_size(SAMPLE, corpus_documents_within(&view->at->corpus, BATCH_BYTES));
}

/* Parts differ finely, so those that shape them are encoded. Estimates will do for any others. */
static Status read_features(View *view, const Run *run, Arena *arena, SequenceList among, bool shaping,
                            Loaded *loaded) {
    const Vectorizer *vectorizer;
    TRY(view->functions->vectorizer(view, &vectorizer));
    DatasetParts parts = vectorizer_parts(vectorizer);
    TRY(load_documents(run, arena, &(DocumentSource){view->at, &among}, &parts, loaded));
    loaded->dataset.encoding.is_exacting = shaping;
    loaded->dataset.encoding.is_hurried = !shaping;
    return vectorizer_transform(run, arena, vectorizer, &loaded->dataset, &loaded->features);
}

/* With one part, all are in it already. */
static Status placements_create(Arena *arena, SequenceList sequences, size_t k, Placements *placed) {
    *placed = (Placements){.sequences.count = sequences.count};
    TRY(COPY(arena, placed->sequences.items, sequences.items, sequences.count));
    TRY(ALLOC(arena, placed->parts, sequences.count));
    TRY(ALLOC(arena, placed->scores, sequences.count));
    for (size_t i = 0; i < sequences.count; i++) {
        placed->parts[i] = k == 1 ? 0 : CLUSTER_NONE;
        placed->scores[i] = k == 1 ? ORDINARY_SCORE : 0;
    }
    return STATUS_OK;
}

static Status place_loaded(const Run *run, const Divider *divider, SequenceList among, const Loaded *loaded,
                           Placements *placed) {
    SCOPED(arena_free) Arena scratch = {0};
    Assignments by_row;
    TRY(subthemes_assign(run, &scratch, &divider->subthemes, &loaded->features, &by_row));
    for (size_t row = 0; row < loaded->features.rows; row++) {
        int64_t sequence = among.items[loaded->places[loaded->features.row_documents[row]]];
        size_t place = sequence_place(&placed->sequences, sequence);
        placed->parts[place] = by_row.labels[row];
        placed->scores[place] = by_row.scores[row];
    }
    return STATUS_OK;
}

Status divider_fit(View *view, const Run *run, Arena *arena, SequenceList sample, size_t k,
                   Divider *divider) {
    SCOPED(arena_free) Arena scratch = {0};
    Loaded loaded = {0};
    if (sample.count)
        TRY(read_features(view, run, &scratch, sample, true, &loaded));
    TRY(subthemes_fit(run, arena, &loaded.features, k, &divider->subthemes));
    TRY(placements_create(arena, sample, divider->subthemes.k, &divider->sample));
    return divider->subthemes.k > 1 ? place_loaded(run, divider, sample, &loaded, &divider->sample)
                                    : STATUS_OK;
}

static Status place_batch(View *view, const Run *run, const Divider *divider, SequenceList batch,
                          Placements *placed) {
    SCOPED(arena_free) Arena scratch = {0};
    Loaded loaded;
    TRY(read_features(view, run, &scratch, batch, false, &loaded));
    return place_loaded(run, divider, batch, &loaded, placed);
}

Status divider_place(View *view, const Run *run, Arena *arena, const Divider *divider,
                     const Placements *known, SequenceList wanted, Placements *placed) {
    SCOPED(arena_free) Arena scratch = {0};
    SequenceList missing = {0};
    TRY(placements_create(arena, wanted, divider->subthemes.k, placed));
    if (divider->subthemes.k == 1)
        return STATUS_OK;
    TRY(ALLOC(&scratch, missing.items, wanted.count));
    for (size_t i = 0, at = 0; i < wanted.count; i++) {
        while (at < known->sequences.count && known->sequences.items[at] < wanted.items[i])
            at++;
        if (at < known->sequences.count && known->sequences.items[at] == wanted.items[i]) {
            placed->parts[i] = known->parts[at];
            placed->scores[i] = known->scores[at];
        } else {
            missing.items[missing.count++] = wanted.items[i];
        }
    }
    size_t batch = min_size(BATCH, corpus_documents_within(&view->at->corpus, BATCH_BYTES));
    for (size_t begin = 0; begin < missing.count; begin += batch)
        TRY(place_batch(view, run, divider,
                        (SequenceList){missing.items + begin, min_size(batch, missing.count - begin)},
                        placed));
    return STATUS_OK;
}

Status divider_describe(View *view, const Run *run, Arena *arena, const Divider *divider,
                        Description *description) {
    SCOPED(arena_free) Arena scratch = {0};
    const Placements *sample = &divider->sample;
    Loaded loaded;
    int32_t *parts;
    float *scores;
    Bundle *described;
    TRY(read_features(view, run, &scratch, sample->sequences, true, &loaded));
    const Features *features = &loaded.features;
    TRY(ALLOC(&scratch, parts, features->rows));
    TRY(ALLOC(&scratch, scores, features->rows));
    for (size_t row = 0; row < features->rows; row++) {
        parts[row] = sample->parts[loaded.places[features->row_documents[row]]];
        scores[row] = sample->scores[loaded.places[features->row_documents[row]]];
    }
    DescriptionInput input = {features, loaded.dataset.texts, divider->subthemes.k, parts, scores};
    TRY(VIEW_PART(view, FIT_VECTORIZER, input.vectorizer));
    /* A term may have been spelt as only a deleted document had it. */
    if (features->vocabulary.count)
        TRY(vocabulary_load(&scratch, input.vectorizer, &loaded.features.vocabulary));
    TRY(ALLOC(arena, described, 1));
    described->arena = arena;
    TRY(description_make(run, arena, &input, described));
    TRY(description_load(arena, described, description));
    for (ClusterDescription *part = description->clusters; part < description->clusters + input.k; part++) {
        uint32_t *places;
        TRY(ALLOC(arena, places, part->example_count));
        for (size_t i = 0; i < part->example_count; i++)
            places[i] = loaded.places[features->row_documents[part->examples[i]]];
        part->examples = places;
    }
    return STATUS_OK;
}

Status view_divide_documents(View *view, const Run *run, Arena *arena, SequenceList documents, size_t k,
                             Division *division) {
    SCOPED(arena_free) Arena scratch = {0};
    Divider divider;
    uint32_t *drawn;
    SequenceList sample = {.count = min_size(divider_sample_size(view), documents.count)};
    TRY(ALLOC(&scratch, drawn, sample.count));
    TRY(ALLOC(&scratch, sample.items, sample.count));
    random_sample(&(Random){0}, documents.count, sample.count, drawn);
    for (size_t i = 0; i < sample.count; i++)
        sample.items[i] = documents.items[drawn[i]];
    TRY(divider_fit(view, run, &scratch, sample, k, &divider));
    division->k = divider.subthemes.k;
    TRY(divider_place(view, run, arena, &divider, &divider.sample, documents, &division->members));
    return divider_describe(view, run, arena, &divider, &division->description);
}

Status view_divide_cluster(View *view, const Run *run, Arena *arena, size_t cluster, size_t k,
                           Division *division) {
    SCOPED(arena_free) Arena scratch = {0};
    MemberLocations members;
    TRY(view_locate_cluster(view, &scratch, cluster, &members));
    return view_divide_documents(view, run, arena, members.sequences, k, division);
}
