/* Finds the handles that much of a corpus addresses. Their names say nothing of any one cluster. */
#include "description_steps.h"

#include "kindred/base/numbers.h"

/* Handles are looked for in the first bytes of a sample of the texts. */
enum { BRAND_SAMPLE = 1000, BRAND_BYTES = 600 };

/* A brand is mentioned once in this many texts, and at least this often. */
enum { BRAND_ONE_IN = 25, BRAND_MENTIONS = 3 };

/* A shorter start of a handle could be any word. */
enum { BRAND_LETTERS = 4 };

/* Lists each mention of a handle, as written, in a sample of the distinct texts. */
static Status list_handles(const CorpusProfile *corpus, Interner *handles, Buffer *mentions,
                           size_t *sampled) {
    SCOPED(tokenizer_free) Tokenizer tokenizer = {.social = true};
    size_t step = (size_t)(corpus->total_weight / BRAND_SAMPLE) + 1, passed = 0;
    for (const ClusterProfile *profile = corpus->profiles; profile <= corpus->profiles + corpus->input->k;
         profile++)
        for (size_t place = 0; place < profile->size; place++) {
            if (profile->member_weights[place] == 0 || passed++ % step)
                continue;
            Str text = row_text(corpus, profile->rows[place]);
            const Token *tokens;
            size_t count = 0;
            text.length = min_size(text.length, BRAND_BYTES);
            ++*sampled;
            if (text.length && memchr(text.data, '@', text.length))
                TRY(tokenizer_split(&tokenizer, text, &tokens, &count));
            for (uint32_t i = 0, id; i < count; i++) {
                if (tokens[i].kind != TOKEN_HANDLE)
                    continue;
                TRY(interner_add(handles, tokens[i].written, &id));
                BUFFER_PUSH(mentions, uint32_t, id);
            }
        }
    return STATUS_OK;
}

/* @AcmeAir and @acme_help are also called "acme". If people write "acmeair" as a word, its
 * parts are the brand too. */
static Status add_brand(Str handle, CorpusProfile *corpus) {
    char name[64];
    size_t ends[sizeof name], parts = 0, length = 0;
    for (size_t at = 0; at < min_size(handle.length, sizeof name); at++) {
        char letter = handle.data[at], next = (char)(at + 1 < handle.length ? handle.data[at + 1] : '_');
        if (letter != '_')
            name[length++] = to_lower(letter);
        if (next == '_' || (letter >= 'a' && is_capital(next)))
            ends[parts++] = length;
    }
    const Vocabulary *vocabulary = &corpus->features->vocabulary;
    bool spoken = false;
    for (size_t column = 0; parts > 1 && column < vocabulary->count; column++)
        spoken |= str_equal(without_hash(vocabulary->terms[column]), (Str){name, length});
    uint32_t id;
    for (size_t part = 0, begin = 0; part < parts; begin = ends[part++]) {
        if (ends[part] >= BRAND_LETTERS || ends[part] == length)
            TRY(interner_add(&corpus->brands, (Str){name, ends[part]}, &id));
        if (spoken)
            TRY(interner_add(&corpus->brands, (Str){name + begin, ends[part] - begin}, &id));
    }
    return STATUS_OK;
}

/* A hashtag need only start with it, as #AcmeAirlines does. */
bool is_brand(const CorpusProfile *corpus, Str term) {
    Str word = without_hash(term);
    size_t shortest = word.length < term.length ? min_size(word.length, BRAND_LETTERS + 1) : word.length;
    for (size_t length = shortest; length <= word.length; length++)
        if (interner_find(&corpus->brands, (Str){word.data, length}) != INTERNER_ABSENT)
            return true;
    return false;
}

Status brands_find(CorpusProfile *corpus) {
    SCOPED(interner_free) Interner handles = {0};
    SCOPED(buffer_free) Buffer mentions = {0};
    size_t sampled = 0, *counts;
    TRY(list_handles(corpus, &handles, &mentions, &sampled));
    TRY(buffer_status(&mentions));
    TRY(ALLOC(&handles.bytes, counts, handles.count));
    for (size_t i = 0; i < BUFFER_COUNT(&mentions, uint32_t); i++)
        counts[BUFFER_ITEMS(&mentions, uint32_t)[i]]++;
    TRY(ALLOC(&corpus->arena, corpus->handles, handles.count));
    for (uint32_t id = 0; id < handles.count; id++) {
        if (counts[id] < BRAND_MENTIONS || counts[id] * BRAND_ONE_IN < sampled)
            continue;
        BrandHandle *handle = &corpus->handles[corpus->handle_count++];
        handle->share = (float)counts[id] / (float)max_size(sampled, BUFFER_COUNT(&mentions, uint32_t));
        TRY(str_copy(&corpus->arena, interner_get(&handles, id), &handle->name));
        TRY(add_brand(handle->name, corpus));
    }
    return STATUS_OK;
}
