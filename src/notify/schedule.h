/* When events become deliveries, and when a delivery is tried again. */
#pragma once

#include "call.h"
#include "kindred/service/service.h"

/* Makes the deliveries that it is time for, and lists all that are due. */
Status schedule_due(Service *service, Arena *arena, Delivery **due, size_t *count);

/* Stores how an attempt went, and what follows from that. */
Status schedule_record(Service *service, Delivery delivery, const Outcome *outcome);
