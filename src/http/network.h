/* What libmicrohttpd calls, on the network threads. Each `context` is the Server. */
#pragma once

#include <microhttpd.h>

void network_connection_changed(void *context, struct MHD_Connection *handle, void **connection,
                                enum MHD_ConnectionNotificationCode change);
void *network_request_began(void *context, const char *url, struct MHD_Connection *handle);
enum MHD_Result network_request_advanced(void *context, struct MHD_Connection *handle, const char *path,
                                         const char *method, const char *version, const char *bytes,
                                         size_t *length, void **connection);
void network_request_ended(void *context, struct MHD_Connection *handle, void **connection,
                           enum MHD_RequestTerminationCode reason);
