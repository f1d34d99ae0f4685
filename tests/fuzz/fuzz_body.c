/* Bodies that do not say what they are, multipart forms and gzip. */
#include "fuzz.h"

#include "http/multipart.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Str bytes = {(const char *)data, size};
    fuzz_upload((IngestBody){bytes, .content_type = size % 2 ? "text/plain" : NULL});
    SCOPED(arena_free) Arena arena = {0};
    IngestBody form = {bytes, .size = size, .content_type = "multipart/form-data; boundary=b"};
    if (multipart_unwrap(&arena, &form) == STATUS_OK)
        fuzz_upload(form);
    return 0;
}
