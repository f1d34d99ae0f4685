/* JSON and NDJSON. yajl streams the text, and a tree of Nodes is built for one value at a time. The elements
 * of a top-level array, or of a large page's list, are read and dropped as they end, so memory does not grow
 * with the body.
 *
 * pages.c finds the records in each value. record.c reads a plain one by the names of its keys, and hands a
 * service's post to social_media_posts.c. */
#pragma once

#include "../record/record.h"

Status json_read_records(Ingest *ingest);
