/* For routes whose first parameter is a model or a monitor. */
#pragma once

#include "kindred/http/route.h"
#include "kindred/model/models.h"
#include "kindred/monitor/monitors.h"

#define MODEL "/v1/models/{id}"
#define MONITOR "/v1/monitors/{name}"

static inline Status request_view(const Request *request, View **view) {
    bool of_model = strncmp(request_route(request)->path, MODEL, strlen(MODEL)) == 0;
    return (of_model ? model_open_view : monitor_open_view)(request->service, request->path[0], view);
}

static inline uint64_t model_version(const Request *request) {
    return service_model_version(request->service, request->path[0]);
}

static inline uint64_t monitor_version(const Request *request) {
    return service_monitor_version(request->service, request->path[0]);
}
