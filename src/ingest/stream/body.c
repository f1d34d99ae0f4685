#include "kindred/ingest/body.h"

#include <errno.h>
#include <strings.h>
#include <unistd.h>

Status ingest_body_read(const IngestBody *body, uint64_t offset, size_t size, char *target) {
    offset += body->start;
    if (body->bytes.data) {
        memcpy(target, body->bytes.data + offset, size);
        return STATUS_OK;
    }
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(body->descriptor, target + done, size - done, (off_t)(offset + done));
        if (count == 0 || (count < 0 && errno != EINTR))
            return FAIL(STATUS_INTERNAL, "read_failed", "The upload could not be read back from the disk.");
        done += count > 0 ? (size_t)count : 0;
    }
    return STATUS_OK;
}

bool ingest_header_parameter(const char *header, const char *name, char value[HEADER_VALUE_SIZE]) {
    size_t length = strlen(name);
    for (const char *at = header; (at = strchr(at, ';'));) {
        at += 1 + strspn(at + 1, " \t");
        if (strncasecmp(at, name, length) == 0 && at[length] == '=') {
            bool quoted = at[length + 1] == '"';
            at += length + 1 + quoted;
            str_copy_valid(value, HEADER_VALUE_SIZE, (Str){at, strcspn(at, quoted ? "\"" : "; \t\r")});
            return true;
        }
    }
    return false;
}
