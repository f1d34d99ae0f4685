/* Checks for an upload that leaves out an option which the corpus's earlier ones had, such as `id_field`. */
#pragma once

#include "kindred/corpus/snapshot.h"
#include "kindred/ingest/ingest.h"
#include "kindred/store/changes.h"

/* What any of an upload's documents had. */
typedef struct {
    bool id, text, time;
} PartsSeen;

/* Before storing: refuses ids that were taken from the wrong column, and warns of parts that are missing.
 * `corpus` is {0} when there is none yet. */
Status upload_check_columns(Service *service, const Corpus *corpus, const IngestOptions *options,
                            PartsSeen seen, IngestReport *report);

/* After storing: warns when a column named `id` has made the upload's documents replace each other. */
void upload_check_repeats(const Corpus *corpus, const IngestOptions *options, const ChangeOutcome *outcome,
                          IngestReport *report);
