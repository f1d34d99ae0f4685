/* Where X, Mastodon and Bluesky keep the parts of a post.
 * Paths have dots; `|` separates alternatives, best first. */
#pragma once

#include "../values/column_names.h"
#include "../values/json_node.h"
#include "strip_html.h"

typedef struct {
    const char *name, *paths;
    bool is_count; /* a number, even when the service writes it as a string */
} LayoutField;

enum { LAYOUT_FIELDS = 9 };

/* A feed that lists the original post, and beside it who reposted it. Paths start outside the wrapper. */
typedef struct {
    const char *by, *id, *time;
    LayoutField fields[LAYOUT_FIELDS];
} FeedRepost;

typedef struct {
    const char *name;
    const char *wrapper;     /* a key that the post may be under */
    const char *signs[2];    /* a post has a path from each */
    const char *page_signs;  /* or its page has one of these */
    const char *event_signs; /* a record that is no post but has all of these is another of its events */
    const char *roles[ROLE_COUNT];
    const char *address;    /* the parts of its at:// id, if it has no id in one piece */
    const char *original;   /* the post that a repost repeats, whose text it takes */
    const char *references; /* or the list that gives its id, to be found in the page's `includes` */
    const FeedRepost *repost;
    const char *edits;   /* the ids of the post's versions, oldest first */
    const char *seen_at; /* the latest that its time can be */
    Markup markup;
    LayoutField fields[LAYOUT_FIELDS];
    const char *dropped; /* the service's keys that are not kept; any other key is a field */
} Layout;

enum { LAYOUT_DOCUMENTS = 0, LAYOUT_COUNT = 7 };

extern const Layout LAYOUTS[LAYOUT_COUNT];

/* The choices of the `layout` option. */
extern const char *const LAYOUT_NAMES[];

/* NULL for a plain document. Moves `*post` inside its wrapper. `choice` is the option's value. */
const Layout *layout_find(int choice, const Layout *of_page, const Node **post);

bool is_event_without_post(const Node *record);

/* NULL unless the page shows which service it is from. */
const Layout *layout_of_page(const Node *page);
