#include "connection.h"

enum { SPARE_PAGES = 32 }; /* free pages not worth giving back */

Status database_shrink(Database *database, bool *more) {
    SCOPED(transaction_end) Transaction *write = NULL;
    int64_t free_pages, pages;
    TRY(transaction_stage(database, &write));
    TRY(query_single(QUERY(write, "PRAGMA freelist_count"), &free_pages));
    TRY(query_single(QUERY(write, "PRAGMA page_count"), &pages));
    /* Writes under way soon use a few free pages again. */
    *more = free_pages > SPARE_PAGES + pages / 64;
    if (!*more)
        return STATUS_OK;
    TRY(connection_script(write, "PRAGMA incremental_vacuum(256)"));
    atomic_store(&database->scrub_due, true);
    return transaction_commit(&write);
}
