/* Which of the documents that a result was made from are still in its corpus, and where. The answer is
 * cached, and follows the corpus by reading only what has changed since it was last asked for. */
#pragma once

#include "kindred/model/open_result.h"
#include "kindred/view/view.h"

/* False while no document of the corpus has been deleted, replaced or edited since the result was made. */
Status live_members_in_doubt(OpenResult *open, bool *in_doubt);

/* Numbers the ids of all its documents, those that have gone too. */
Status live_members_index(OpenResult *open, const Interner **index);

Status live_members_locate(OpenResult *open, const MemberLocations **locations);

/* For the cache: it changes only when one of the result's own documents goes, changes or comes back. */
Status live_members_edition(OpenResult *open, int64_t *edition);
