/* Texts as vectors of their meaning, at nearly the speed of words.
 *
 * A transformer is too slow for every text, so a sample is encoded, chosen by content hash. It teaches a
 * linear map from word pieces to vectors, which then places any text. Where the sample is the whole corpus,
 * the encoder's own vectors are used. Terms are counted as usual beside them, for the algorithm to weigh and
 * for labels. A text that the encoder cannot read has a vector of zeros. */
#pragma once

#include "kindred/encoder/encoder.h"
#include "kindred/features/features.h"

/* The loaded encoder that suits the texts' languages, or NULL if there is none. It reads only a sample. */
Status encoder_choose(const Run *run, const Str *texts, size_t count, const Encoder **encoder);

/* Turns an `encoder` of "auto" into a name or "none", and refuses a named one that cannot read the texts. */
Status feature_options_choose_encoder(const Run *run, const Dataset *dataset, FeatureOptions *options);

/* Fails unless that encoder is loaded and its files are the same. */
Status encoder_find_same(const char *name, const char *fingerprint, const Encoder **encoder);

/* The same for the one that the vectorizer was fitted with, if any. */
Status vectorizer_check_encoder(const Vectorizer *vectorizer);

/* That encoder, or NULL if there was none or it is not loaded. */
const Encoder *vectorizer_encoder(const Vectorizer *vectorizer);

typedef Status (*PieceTest)(void *context, uint32_t id, bool *passes);

/* Puts in `kept` the map of a vectorizer's `state`, which is spoilt, without the pieces that fail. */
Status meaning_keep_pieces(const Bundle *state, PieceTest test, void *context, Bundle *kept);

/* From now on it only counts terms, which needs no encoder. */
void vectorizer_drop_meaning(Vectorizer *vectorizer);

/* The size of the vectors, and the peak bytes of making them. */
size_t meaning_estimate(const FeatureOptions *options, size_t rows, size_t text_bytes, size_t *columns);
