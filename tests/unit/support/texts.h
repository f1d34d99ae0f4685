/* Features from a few strings, for tests. */
#pragma once

#include "kindred/features/features.h"

#define TEXTS(arena, ...) texts_dataset((arena), CHOICES(__VA_ARGS__))

/* `texts` ends with NULL. */
Dataset texts_dataset(Arena *arena, const char *const *texts);

/* Checked and settled. `settings` is NULL, or names and values in turn and then NULL. */
FeatureOptions settled_options(Arena *arena, FeatureSource source, const char *const *settings);

Features fitted_features(Arena *arena, const Dataset *dataset, FeatureSource source,
                         const char *const *settings);

/* With `between` between them, and a NUL at the end. */
const char *joined_strings(Arena *arena, const Str *strings, size_t count, const char *between);
