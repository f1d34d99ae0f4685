/* A report on a period of a model or a monitor. */
#include "../model_route.h"
#include "kindred/view/report.h"

static const Option report_query[] = {
    {"by", OPTION_TEXT, offsetof(ReportRequest, by)},
    {"sentiment", OPTION_TEXT, offsetof(ReportRequest, sentiment)},
    {"themes", OPTION_INTEGER, offsetof(ReportRequest, themes), "20", .min = 1, .max = 200},
    {"format", OPTION_CHOICE, offsetof(ReportRequest, format), "json",
     .choices = CHOICES("json", "html", "markdown")},
    {"tz", OPTION_TEXT, offsetof(ReportRequest, tz), "UTC"},
    {0},
};

static Status get_report(Request *request) {
    static const char *const content_types[] = {[REPORT_JSON] = "application/json",
                                                [REPORT_HTML] = "text/html; charset=utf-8",
                                                [REPORT_MARKDOWN] = "text/markdown; charset=utf-8"};
    const ReportRequest *query = request->query;
    return view_write_report(request->view, query, request->filter,
                             &reply_stream(request, content_types[query->format])->buffer);
}

const Route reports_routes[] = {
    {"GET", MODEL "/report", get_report, ROUTE_VIEWS | ROUTE_FILTERS, QUERY(report_query, ReportRequest),
     .version = model_version},
    {"GET", MONITOR "/report", get_report, ROUTE_VIEWS | ROUTE_FILTERS, QUERY(report_query, ReportRequest),
     .version = monitor_version},
    {0},
};
