/* The daemon's URLs: where it listens, and `public-url`, with which the links in webhooks start. */
#pragma once

#include "kindred/base/buffer.h"
#include "kindred/service/settings.h"

/* Refuses a given `public-url` that links could not start with, and drops a slash at its end. */
Status public_url_check(Arena *arena, Settings *settings);

/* If none was given, makes one from `listen` and the port that is served on. */
Status public_url_complete(Arena *arena, Settings *settings, unsigned port);

/* Appends the URL of `listen`'s host at that port. */
void listen_url_write(const Settings *settings, unsigned port, Buffer *url);
