#pragma once

#include <stdint.h>

/* Milliseconds since 1970, UTC: the unit of every stored time. */
int64_t clock_now(void);

enum { SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

/* Seconds from an arbitrary start; never goes back. */
double clock_seconds(void);
