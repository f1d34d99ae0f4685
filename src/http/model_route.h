/* For routes whose first parameter is a model. */
#pragma once

#include "kindred/http/route.h"
#include "kindred/service/models.h"

static inline Status request_model(const Request *request, Model *model) {
    return model_open(request->service, request->path[0], model);
}

static inline uint64_t model_version(const Request *request) {
    return service_model_version(request->service, request->path[0]);
}
