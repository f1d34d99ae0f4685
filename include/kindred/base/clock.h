#pragma once

#include <stdint.h>

/* Milliseconds since 1970, UTC: the unit of every stored time. */
int64_t clock_now(void);

/* Seconds from an arbitrary start; never goes back. */
double clock_seconds(void);
