/* When events become deliveries, and when a delivery is tried again. */
#pragma once

#include "call.h"
#include "kindred/service/service.h"

typedef struct {
    Delivery *due;
    size_t count;
    int64_t next; /* when something else comes due, or INT64_MAX */
} Agenda;

/* Makes the deliveries that it is time for, and lists all that are due. */
Status schedule_due(Service *service, Arena *arena, Agenda *agenda);

/* Stores how an attempt went, and what follows from that. */
Status schedule_record(Service *service, Delivery delivery, const Outcome *outcome);
