/* A copy of the database. */
#include "kindred/base/caller.h"
#include "kindred/http/route.h"
#include "kindred/service/service.h"

static Status make_backup(Request *request) {
    Run run = caller_run();
    return database_backup(&run, request->service->database,
                           reply_stream(request, "application/vnd.sqlite3"));
}

/* A POST, so that it needs the full key and nothing fetches it unasked. */
const Route backup_routes[] = {
    {"POST", "/v1/backup", make_backup, ROUTE_SLOW | ROUTE_COPIES},
    {0},
};
