/* The encoders of this process: loaded before any other thread starts, and the same until it ends. */
#pragma once

#include "kindred/base/option.h"
#include "kindred/encoder/encoder.h"

#include <limits.h>

#define ENGLISH_ENCODER "all-MiniLM-L6-v2"
#define MULTILINGUAL_ENCODER "paraphrase-multilingual-MiniLM-L12-v2"

/* The name itself, unless it is "multilingual", which is short for the one above. */
const char *encoders_full_name(const char *name);

/* The folder of the pulled encoder of that name, there or not. With "", the one that holds them all. */
Status encoders_pulled_path(const char *name, char path[PATH_MAX]);

/* Fails unless an encoder may have that name. */
Status encoders_check_name(const char *name);

/* `names` is the setting `encoder`: "none", or folders and pulled names. Unset, it is all that were pulled.
 */
Status encoders_load(const TextList *names);
void encoders_unload(void);

/* Ends with NULL. */
const Encoder *const *encoders_loaded(void);

/* NULL if none has that name. */
const Encoder *encoders_find(const char *name);

/* The same for a name that a user gave in `field`; NULL is the first. The failure says what is loaded, and
 * how to add one. */
Status encoders_require(const char *name, const char *field, const Encoder **encoder);
