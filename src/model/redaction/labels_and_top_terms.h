/* The redaction of what is said of each cluster: its label, top terms, examples, centre and modes. */
#pragma once

#include "remaining_content.h"

/* The bundle has the "summary." arrays. */
Status redact_clusters(RemainingContent *content, Bundle *bundle);

/* Those of a table's `warnings` that may name a field which has gone. */
void drop_field_warnings(const Corpus *corpus, cJSON *object);
