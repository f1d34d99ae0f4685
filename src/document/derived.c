#include "kindred/document/derived.h"

#include "kindred/document/field.h"

static const Str names[DERIVED_COUNT] = {{"sentiment", 9}, {"sentiment_score", 15}};

const char *derived_name(Derived derived) {
    return names[derived].data;
}

Derived derived_find(Str name, unsigned shadowed) {
    const Str prefix = STR(DERIVED_KEY ".");
    if (name.length > prefix.length && str_equal((Str){name.data, prefix.length}, prefix)) {
        name = (Str){name.data + prefix.length, name.length - prefix.length};
        shadowed = 0;
    }
    for (Derived derived = 0; derived < DERIVED_COUNT; derived++)
        if (!(shadowed >> derived & 1) && str_equal(name, names[derived]))
            return derived;
    return NOT_DERIVED;
}

const Field *derived_field(Derived derived, Sentiment sentiment, Field *scratch) {
    *scratch = derived == DERIVED_SENTIMENT
                   ? (Field){names[derived], FIELD_TEXT, .text = str_from(polarity_name(sentiment.polarity))}
                   : (Field){names[derived], FIELD_NUMBER, sentiment_score(sentiment)};
    return sentiment.polarity == POLARITY_NONE ? NULL : scratch;
}

Status document_value(const Document *document, Str name, Field *scratch, const Field **field) {
    *field = document_field(document, name);
    Derived derived = derived_find(name, *field ? ~0U : document->shadowed);
    if (derived == NOT_DERIVED)
        return STATUS_OK;
    Sentiment sentiment;
    TRY(sentiment_judge(document->text, &sentiment));
    *field = derived_field(derived, sentiment, scratch);
    return STATUS_OK;
}
