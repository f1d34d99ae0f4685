/* What is clustered when a request does not say: which source, and which fields. */
#pragma once

#include "kindred/model/feature_spec.h"

/* `source` is a FeatureSource. */
size_t documents_with(const Corpus *corpus, int source);

/* `algorithm` is NULL for a vectorization. */
int default_source(const Corpus *corpus, const Algorithm *algorithm, const FeatureOptions *options);

/* In order of name. Fails as STATUS_NO_FEATURES if there are none. */
Status default_fields(Arena *arena, const Corpus *corpus, FeatureUse use, TextList *fields);

/* Sets `left_out`, if the fields that the default passed over are worth a warning. */
Status note_left_out(Arena *arena, const Corpus *corpus, FeatureUse use, FeatureSpec *spec);
