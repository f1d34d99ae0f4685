#include "file.h"

static Status refuse(const char *path) {
    return FAIL(STATUS_NOT_FOUND, "unreadable_file", "Cannot read %s: %m.", path);
}

void file_close(FILE **file) {
    if (*file && *file != stdin)
        fclose(*file);
}

Status file_open(const char *path, FILE **file) {
    *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    return *file ? STATUS_OK : refuse(path);
}

Status file_read(FILE *file, const char *path, size_t limit, Buffer *bytes) {
    char piece[1 << 16];
    while (!feof(file) && !ferror(file) && !bytes->failed && bytes->length <= limit)
        buffer_append(bytes, piece, fread(piece, 1, sizeof piece, file));
    return ferror(file) ? refuse(path) : buffer_status(bytes);
}
