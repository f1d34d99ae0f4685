/* The sentiment of a view's members, which must have been taken. */
#pragma once

#include "kindred/corpus/sentiments.h"
#include "kindred/view/view.h"

/* (*sentiments)[view->members->count], by member. It lasts until the view is closed. */
Status view_sentiments(View *view, const Sentiment **sentiments);

/* (*counts)[view->cluster_count + 1], by id and then the unassigned, of those that pass and are in the span.
 */
Status view_count_sentiments(View *view, const Passing *passing, TimeSpan span, SentimentCounts **counts);

/* Adds {"negative", "neutral", "positive"} under that key. */
void json_add_sentiment_counts(cJSON *object, const char *key, const SentimentCounts *counts);
