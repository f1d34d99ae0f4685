#include "description_steps.h"

#include "kindred/base/parallel.h"

typedef struct {
    const Run *run;
    CorpusProfile corpus;
    double **sums; /* by worker */
} Work;

static void work_free(Work *work) {
    CorpusProfile *corpus = &work->corpus;
    for (size_t cluster = 0; corpus->profiles && cluster <= corpus->input->k; cluster++)
        arena_free(&corpus->profiles[cluster].arena);
    interner_free(&corpus->brands);
    interner_free(&corpus->stems);
    arena_free(&corpus->arena);
}

static Status count_cluster(void *context, Chunk chunk) {
    Work *work = context;
    ClusterProfile *profile = &work->corpus.profiles[chunk.begin];
    TRY(members_weigh(&work->corpus, profile));
    return terms_count(&work->corpus, work->sums[chunk.worker], profile);
}

static Status describe_cluster(void *context, Chunk chunk) {
    const Work *work = context;
    const CorpusProfile *corpus = &work->corpus;
    ClusterProfile *profile = &corpus->profiles[chunk.begin];
    TRY(terms_rank(corpus, profile));
    TRY(examples_choose(corpus, profile));
    if ((corpus->input->names && corpus->input->names[chunk.begin].data) || !profile->size)
        return STATUS_OK;
    TRY(ALLOC(&profile->arena, profile->candidates, LABEL_CANDIDATES));
    if (corpus->features->source == SOURCE_FIELDS)
        return field_labels_propose(corpus, profile);
    if (corpus->features->lexicon && corpus->input->texts)
        TRY(phrase_labels_propose(work->run, corpus, profile));
    if (!profile->candidate_count)
        term_labels_propose(corpus, profile);
    return STATUS_OK;
}

Status description_make(const Run *run, Arena *arena, const DescriptionInput *input, Bundle *bundle) {
    SCOPED(work_free) Work work = {run, {input, input->features}};
    CorpusProfile *corpus = &work.corpus;
    Arena *scratch = &corpus->arena;
    Grouping members;
    Str *labels;
    TRY(group_by_label(scratch, input->labels, input->features->rows, input->k, &members));
    TRY(ALLOC(scratch, corpus->profiles, input->k + 1));
    for (size_t cluster = 0; cluster <= input->k; cluster++) {
        corpus->profiles[cluster].rows = members.members + members.starts[cluster];
        corpus->profiles[cluster].size = group_size(&members, cluster);
    }
    TRY(ALLOC(scratch, work.sums, run_threads(run)));
    for (size_t worker = 0; worker < run_threads(run); worker++)
        TRY(ALLOC(scratch, work.sums[worker], 2 * input->features->vocabulary.count));

    TRY(parallel_for(run, input->k + 1, 1, count_cluster, &work));
    TRY(terms_survey(corpus));
    if (input->features->source == SOURCE_FIELDS)
        TRY(field_labels_survey(corpus));
    TRY(parallel_for(run, input->k, 1, describe_cluster, &work));
    if (input->features->source != SOURCE_FIELDS && !input->names)
        TRY(labels_compete(run, corpus));
    TRY(ALLOC(scratch, labels, input->k));
    TRY(labels_choose(scratch, corpus, labels));
    return description_save(arena, corpus, labels, bundle);
}
