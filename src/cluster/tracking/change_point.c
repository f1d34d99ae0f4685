/* Whether some documents crowd at the end of the stream: a likelihood ratio test that their share rose, taken
 * at the point where it is strongest. */
#include "tracking_steps.h"

enum { LEAST_RISE = 4 };

static const double LEAST_EVIDENCE = 14;

static double log_likelihood(double hits, double trials) {
    return hits > 0 && hits < trials ? hits * log(hits / trials) + (trials - hits) * log1p(-hits / trials)
                                     : 0;
}

Status find_change_point(const Features *features, const uint32_t *rows, size_t count, size_t *onset) {
    SCOPED(arena_free) Arena scratch = {0};
    bool *belongs;
    TRY(ALLOC(&scratch, belongs, features->documents));
    for (size_t i = 0; i < count; i++)
        belongs[features->row_documents[rows[i]]] = true;
    double all = (double)features->documents, hits = (double)count, early_hits = 0;
    double best = log_likelihood(hits, all) + LEAST_EVIDENCE;
    *onset = 0;
    for (size_t document = 0; document < features->documents; document++) {
        if (!belongs[document])
            continue;
        double early = (double)document, late_hits = hits - early_hits;
        double likelihood = log_likelihood(early_hits, early) + log_likelihood(late_hits, all - early);
        if (likelihood > best && late_hits * early > LEAST_RISE * early_hits * (all - early)) {
            best = likelihood;
            *onset = document;
        }
        early_hits++;
    }
    return STATUS_OK;
}
