#include "kindred/base/embedded.h"

Str embedded_find(const char *path) {
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return (Str){file->data, file->length};
    return (Str){0};
}
