/* Given themes as rows beside a training set. */
#pragma once

#include "kindred/cluster/guides.h"
#include "kindred/model/given_themes.h"
#include "kindred/model/training_set.h"

/* Texts go through the training set's vectorizer, whose `options` these are, and through its encoder itself
 * rather than the map. Words outside its vocabulary are lost, so set the FeatureSpec's `kept_texts` to
 * given_themes_texts() before it is made. Fails for a document that is not in the training set, and for a
 * theme that has nothing to go by, unless the list is a standing one. */
Status guides_make(const Run *run, Arena *arena, Service *service, const GivenThemes *given,
                   const FeatureOptions *options, const TrainingSet *training, Guides *guides);

/* Refuses, without the corpus, a theme that will have nothing to go by. */
Status given_theme_check_content(const Run *run, Service *service, const GivenTheme *theme,
                                 const FeatureOptions *options);
