/* When an allocation fails, ICU may crash, leave words undivided or remember the failure for good. So some
 * memory is kept back, to be given up when ICU needs it. */
#pragma once

/* Before any thread uses ICU. */
void icu_reserve_start(void);
