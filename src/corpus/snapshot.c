#include "kindred/corpus/snapshot.h"

enum { NAME_LIMIT = 128 };

Status check_name(const char *what, Str name) {
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    bool good = name.length > 0 && name.length <= NAME_LIMIT && name.data[0] != '.';
    for (size_t i = 0; good && i < name.length; i++)
        good = name.data[i] && strchr(allowed, name.data[i]);
    return good ? STATUS_OK
                : FAIL_FIELD(
                      STATUS_INVALID, "invalid_name", "name",
                      "`%.*s` cannot name a %s. Use up to %d ASCII letters, digits, `_`, `-` and `.`, not "
                      "starting with `.`.",
                      STR_ARG(name), what, NAME_LIMIT);
}

Status snapshot_open(Service *service, int64_t corpus_id, Snapshot *at) {
    at->service = service;
    TRY(transaction_read(service->database, &at->read));
    return corpora_get(at->read, corpus_id, &at->arena, &at->corpus);
}

Status snapshot_open_named(Service *service, Str corpus, Snapshot *at) {
    at->service = service;
    TRY(check_name("corpus", corpus));
    TRY(transaction_read(service->database, &at->read));
    return corpora_find(at->read, corpus.data, &at->arena, &at->corpus);
}

void snapshot_close(Snapshot *at) {
    transaction_end(&at->read);
    arena_free(&at->arena);
}
