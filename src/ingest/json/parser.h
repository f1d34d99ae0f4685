/* JSON and NDJSON. tokens.c streams the text through yajl, and parser.c builds a tree of Nodes for one value
 * at a time. The elements of a top-level array, or of a large page's list, are read and dropped as they end,
 * so memory does not grow with the body.
 *
 * pages.c finds the records in each value. record.c reads a plain one by the names of its keys, and hands a
 * service's post to social_media_posts.c. */
#pragma once

#include "outline.h"
#include "records.h"

/* One pass over the body. `outline` may be NULL. A first look leaves the stream at its start again, and no
 * trace in the report: whatever is wrong with the body, the last pass will meet it too. */
Status json_run_pass(JsonRecords *records, Outline *outline, bool is_first_look);

/* passes.c */
Status json_read_records(Ingest *ingest);
