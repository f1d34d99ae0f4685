/* Delimiters, headers, quotes and the typing of columns. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_upload((IngestBody){{(const char *)data, size}, .content_type = "text/csv"});
    return 0;
}
