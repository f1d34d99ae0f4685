/* `kindred pull`: fetches an encoder from Hugging Face into the folder where the daemon looks for them.
 *
 * The files go to a hidden folder. Only when their checksums hold and they open as an encoder does that
 * folder take its name, so nothing ever sees half of one. Pulls take turns, and each clears what a killed one
 * left. */
#pragma once

#include "kindred/base/status.h"

/* `name` is NULL for the English encoder, "multilingual", or OWNER/NAME. Prints what it does, and stops when
 * the caller is cancelled. */
Status pull_encoder(const char *name);
