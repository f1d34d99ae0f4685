#include "kindred/net/client.h"

#include <stdlib.h>

CURL *client_open(const char *protocols) {
    const char *certificates = getenv("SSL_CERT_FILE");
    CURL *curl = curl_easy_init();
    if (curl && CLIENT_SET(curl, USERAGENT, "kindred/" KINDRED_VERSION) &&
        CLIENT_SET(curl, PROTOCOLS_STR, protocols) && CLIENT_SET(curl, NOSIGNAL, 1L) &&
        (!certificates || !*certificates || CLIENT_SET(curl, CAINFO, certificates)))
        return curl;
    curl_easy_cleanup(curl);
    return NULL;
}
