/* What this process may use: the machine's, or less where a control group or a resource limit says so. */
#pragma once

#include <stdint.h>

int64_t machine_cores(void);
int64_t machine_memory(void);
