/* Takes out of a result whatever only deleted or rewritten documents held: ids, words, values and the names
 * of fields. Reads do it to the arrays that they load, and erasure.c later stores the same for good. */
#pragma once

#include "kindred/model/open_result.h"

/* `bundle` has some or all of the result's arrays, and owns them. `*changed` may be true needlessly. */
Status redact_bundle(OpenResult *open, Bundle *bundle, bool *changed);

/* The same for the field names in a result's summary. */
Status redact_resource(const Corpus *corpus, cJSON *resource);

/* As result_part(), but redacted. */
const void *redacted_part(OpenResult *open, const PartKind *kind);
