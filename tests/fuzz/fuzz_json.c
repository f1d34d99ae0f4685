/* JSON, the services' layouts, markup, counts and vectors. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_upload((IngestBody){{(const char *)data, size}, .content_type = "application/json"});
    return 0;
}
