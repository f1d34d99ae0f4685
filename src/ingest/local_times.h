/* Which zone a time without an offset is in: that of its abbreviation, of `tz` or of a column of zones. */
#pragma once

#include "dates.h"

/* `local` is what the clock showed. `abbreviation` may be NULL. */
Status record_set_local_time(Reader *reader, const TimeValue *time, const ZoneAbbreviation *abbreviation,
                             int64_t local);
