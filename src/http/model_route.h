/* For routes whose first parameter is a model or a monitor. */
#pragma once

#include "kindred/http/route.h"
#include "kindred/monitor/monitors.h"

static inline Status request_model(const Request *request, Model *model) {
    return model_open(request->service, request->path[0], model);
}

static inline uint64_t model_version(const Request *request) {
    return service_model_version(request->service, request->path[0]);
}

#define MONITOR "/v1/monitors/{name}"

static inline Status request_monitor(const Request *request, Model *model) {
    return monitor_open_model(request->service, request->path[0], model);
}

static inline uint64_t monitor_version(const Request *request) {
    return service_monitor_version(request->service, request->path[0]);
}
