#include "describing.h"

#include "kindred/base/parallel.h"

typedef struct {
    const Run *run;
    Describing describing;
    double **sums; /* by worker */
} Work;

static void work_free(Work *work) {
    Describing *describing = &work->describing;
    for (size_t cluster = 0; describing->portraits && cluster <= describing->input->k; cluster++)
        arena_free(&describing->portraits[cluster].arena);
    interner_free(&describing->brands);
    arena_free(&describing->arena);
}

static Status listen_to(void *context, Chunk chunk) {
    Work *work = context;
    Portrait *portrait = &work->describing.portraits[chunk.begin];
    TRY(voices_find(&work->describing, portrait));
    return terms_count(&work->describing, work->sums[chunk.worker], portrait);
}

static Status portray(void *context, Chunk chunk) {
    const Work *work = context;
    const Describing *describing = &work->describing;
    Portrait *portrait = &describing->portraits[chunk.begin];
    TRY(terms_rank(describing, portrait));
    TRY(examples_choose(describing, portrait));
    if (describing->input->names || !portrait->size)
        return STATUS_OK;
    if (describing->features->source == SOURCE_FIELDS)
        return traits_propose(describing, portrait);
    bool worded = describing->features->lexicon && describing->input->texts;
    return worded ? wording_propose(work->run, describing, portrait) : STATUS_OK;
}

Status description_make(const Run *run, Arena *arena, const DescriptionInput *input, Bundle *bundle) {
    SCOPED(work_free) Work work = {run, {input, input->features}};
    Describing *describing = &work.describing;
    Arena *scratch = &describing->arena;
    Grouping members;
    Str *labels;
    TRY(group_by_label(scratch, input->labels, input->features->rows, input->k, &members));
    TRY(ALLOC(scratch, describing->portraits, input->k + 1));
    for (size_t cluster = 0; cluster <= input->k; cluster++) {
        describing->portraits[cluster].rows = members.members + members.starts[cluster];
        describing->portraits[cluster].size = group_size(&members, cluster);
    }
    TRY(ALLOC(scratch, work.sums, run_threads(run)));
    for (size_t worker = 0; worker < run_threads(run); worker++)
        TRY(ALLOC(scratch, work.sums[worker], 2 * input->features->vocabulary.count));

    TRY(parallel_for(run, input->k + 1, 1, listen_to, &work));
    TRY(terms_survey(describing));
    if (input->features->source == SOURCE_FIELDS)
        TRY(traits_survey(describing));
    TRY(parallel_for(run, input->k, 1, portray, &work));
    TRY(ALLOC(scratch, labels, input->k));
    TRY(labels_choose(scratch, describing, labels));
    return description_save(arena, describing, labels, bundle);
}
