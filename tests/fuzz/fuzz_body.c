/* Bodies that do not say what they are, multipart forms and gzip. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Str bytes = {(const char *)data, size};
    fuzz_upload((IngestBody){bytes, .content_type = size % 2 ? "text/plain" : NULL});
    fuzz_upload((IngestBody){bytes, .content_type = "multipart/form-data; boundary=b"});
    return 0;
}
