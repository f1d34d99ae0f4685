/* Calls to other machines, on libcurl. */
#pragma once

#include <curl/curl.h>

#define CLIENT_SET(curl, option, value) (curl_easy_setopt((curl), CURLOPT_##option, value) == CURLE_OK)

/* A handle that gives our name, speaks only `protocols` and trusts SSL_CERT_FILE if that is set. NULL for
 * want of memory. */
CURL *client_open(const char *protocols);
