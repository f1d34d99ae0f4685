/* The loaded encoders, as clients see and call them. */
#pragma once

#include "kindred/render/listing.h"
#include "kindred/service/service.h"

Status service_list_encoders(Listing *listing);

/* `request` and what is written to `output` are those of OpenAI's embeddings call. Stores nothing. */
Status service_embed(Service *service, const cJSON *request, Spool *output);
