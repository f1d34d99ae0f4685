/* A post as a sentence encoder should read it. */
#pragma once

#include "kindred/text/tokenizer.h"

/* Appends the text without markup, links, handles and a leading "RT @name:", and with hashtags split into
 * words. It may stop once `enough_words` are written. Appends nothing if no letter, digit or emoji is left.
 */
Status text_append_prose(Tokenizer *tokenizer, Str text, size_t enough_words, Buffer *prose);
