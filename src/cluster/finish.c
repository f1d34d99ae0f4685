/* From an algorithm's Fit to a Clustering: numbered, measured, and listed among its trials. */
#include "clustering_steps.h"

#include "kindred/base/sort.h"

#include <math.h>
#include <stdlib.h>

Fit fit_blank(Arena *arena) {
    return (Fit){.figures = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN}, .state = {.arena = arena}};
}

void clustering_choose_trial(Clustering *clustering, size_t k) {
    qsort(clustering->fit.trials, clustering->fit.trial_count, sizeof(Trial),
          compare_sizes); /* k comes first */
    clustering->chosen_trial = 0;
    while (clustering->fit.trials[clustering->chosen_trial].k != k)
        clustering->chosen_trial++;
}

/* Puts the measured trial among any that the algorithm made, in place of its own for that k. */
static Status add_own_trial(Arena *arena, Clustering *clustering, size_t k) {
    Fit *fit = &clustering->fit;
    Trial *trials;
    TRY(ALLOC(arena, trials, fit->trial_count + 1));
    TRY(clustering_trial(arena, clustering, k, trials));
    size_t count = 1;
    for (size_t i = 0; i < fit->trial_count; i++)
        if (fit->trials[i].k != k)
            trials[count++] = fit->trials[i];
        else if (isnan(trials->figures.merit))
            trials->figures.merit = fit->trials[i].figures.merit;
    fit->trials = trials;
    fit->trial_count = count;
    clustering_choose_trial(clustering, k);
    return STATUS_OK;
}

Status clustering_finish(const Run *run, Arena *arena, const Features *features, const Fit *fit, bool angular,
                         size_t silhouette_sample, Clustering *clustering) {
    size_t k = fit->k;
    *clustering = (Clustering){.fit = *fit, .criterion = OPTION_UNSET};
    TRY(clustering_renumber(arena, features, clustering));
    TRY(clustering_measure(run, arena, features, angular, silhouette_sample, clustering));
    return add_own_trial(arena, clustering, clustering->fit.trial_count ? k : clustering->fit.k);
}
