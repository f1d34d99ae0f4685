#include "model_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static Status fail_to_read(const char *name) {
    return FAIL(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_INVALID, "unreadable_encoder",
                "%s cannot be read: %m.", name);
}

Status model_file_open(const char *folder, const char *name, ModelFile *file) {
    *file = (ModelFile){.name = name, .descriptor = -1};
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= PATH_MAX)
        return FAIL_MALFORMED("The path of %s is too long.", name);
    /* Opening a pipe would otherwise wait for a writer. */
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat facts;
    if (file->descriptor < 0 || fstat(file->descriptor, &facts) != 0)
        return fail_to_read(name);
    file->size = (size_t)facts.st_size;
    return S_ISREG(facts.st_mode) ? STATUS_OK : FAIL_MALFORMED("%s is not a regular file.", name);
}

void model_file_close(ModelFile *file) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

Status model_file_read(const ModelFile *file, size_t offset, size_t size, void *bytes) {
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got <= 0)
            return got ? fail_to_read(file->name) : FAIL_MALFORMED("%s is cut short.", file->name);
        done += (size_t)got;
    }
    return STATUS_OK;
}

Status model_file_read_all(Arena *arena, const char *folder, const char *name, size_t most_bytes,
                           Str *bytes) {
    SCOPED(model_file_close) ModelFile file;
    TRY(model_file_open(folder, name, &file));
    if (file.size > most_bytes)
        return FAIL_UNSUPPORTED("%s has %zu bytes; the limit is %zu.", name, file.size, most_bytes);
    char *data;
    TRY(ALLOC(arena, data, file.size + 1));
    *bytes = (Str){data, file.size};
    return model_file_read(&file, 0, file.size, data);
}

Status model_json_parse(const char *name, Str text, cJSON **tree) {
    errno = 0;
    *tree = cJSON_ParseWithLength(text.data, text.length);
    if (*tree)
        return STATUS_OK;
    return errno == ENOMEM ? FAIL_NO_MEMORY() : FAIL_MALFORMED("%s is not JSON.", name);
}

void model_json_free(cJSON **tree) {
    cJSON_Delete(*tree);
    *tree = NULL;
}

bool model_json_size(const cJSON *item, size_t most, size_t *size) {
    double value = cJSON_GetNumberValue(item);
    if (!(value >= 0 && value <= (double)most && value == floor(value)))
        return false;
    *size = (size_t)value;
    return true;
}
