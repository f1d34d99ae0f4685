/* A service with its background work: the monitors, their webhooks, the job workers and the upkeep thread. */
#pragma once

#include "kindred/service/service.h"

/* Starts as {0}. */
typedef struct {
    Service service;
    BackgroundThread upkeep, notifier, judge;
} Daemon;

/* The workers take up the jobs left from last time. It is to be closed even after a failure. */
Status daemon_open(const Settings *settings, Daemon *daemon);
void daemon_close(Daemon *daemon);

/* The upkeep thread: it applies `retain`, drops old records, redacts results and frees space. */
void *upkeep_main(void *service);
