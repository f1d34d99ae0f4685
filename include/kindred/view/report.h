/* A period of a model or a monitor, against the one before it, as docs/reports.md describes. */
#pragma once

#include "kindred/view/view.h"

typedef enum { REPORT_JSON, REPORT_HTML, REPORT_MARKDOWN } ReportFormat;

typedef struct {
    const char *by, *sentiment; /* fields; either may be NULL */
    const char *tz;
    int64_t themes; /* the most to list */
    int format;
} ReportRequest;

/* Takes a view that has just been opened. `filter` may be NULL. */
Status view_write_report(View *view, const ReportRequest *request, const cJSON *filter, Buffer *text);
