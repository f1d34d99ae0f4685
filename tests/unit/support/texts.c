#include "support/texts.h"

#include "support/unit.h"

Dataset texts_dataset(Arena *arena, const char *const *texts) {
    Dataset dataset = {0};
    while (texts[dataset.count])
        dataset.count++;
    assert_ok(ALLOC(arena, dataset.texts, dataset.count));
    for (size_t i = 0; i < dataset.count; i++)
        assert_ok(str_copy(arena, str_from(texts[i]), &dataset.texts[i]));
    return dataset;
}

FeatureOptions settled_options(Arena *arena, FeatureSource source, const char *const *settings) {
    FeatureOptions options = {0};
    assert_ok(options_reset(arena, feature_options, &options));
    options.source = (int)source;
    for (; settings && *settings; settings += 2) {
        const Option *option;
        assert_ok(options_find(feature_options, settings[0], &option));
        assert_ok(option_parse(arena, option, settings[1], &options));
    }
    assert_ok(feature_options_check(&options));
    feature_options_settle(&options);
    return options;
}

Features fitted_features(Arena *arena, const Dataset *dataset, FeatureSource source,
                         const char *const *settings) {
    FeatureOptions options = settled_options(arena, source, settings);
    Features features;
    assert_ok(features_fit(&(Run){0}, arena, dataset, &options, &features, &(Bundle){arena}));
    return features;
}

const char *joined_strings(Arena *arena, const Str *strings, size_t count, const char *between) {
    SCOPED(buffer_free) Buffer text = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&text, "%s%.*s", i ? between : "", (int)strings[i].length, strings[i].data);
    Str copy;
    assert_ok(str_copy(arena, buffer_str(&text), &copy));
    return copy.data;
}
