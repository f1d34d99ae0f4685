/* The input is tried as a tokenizer.json, as a text, and as a change to two sound files. Whatever is accepted
 * must give known ids, and a limit must only cut them short. */
#include "fuzz.h"

#include "kindred/encoder/pieces.h"
#include "kindred/text/prose.h"

#define FRAME "'post_processor':{'type':'BertProcessing','cls':['a',0],'sep':['b',1]},"
#define ADDED "'added_tokens':[{'id':9,'content':'<m>','lstrip':true,'rstrip':true}],"

static const char *const sound_files[] = {
    "{" FRAME ADDED "'normalizer':{'type':'BertNormalizer'},'pre_tokenizer':{'type':'BertPreTokenizer'},"
    "'model':{'unk_token':'?','max_input_chars_per_word':9,'vocab':{'a':0,'##b':1,'?':2,'é':3}}}",
    "{" FRAME ADDED
    "'normalizer':{'type':'Precompiled','precompiled_charsmap':'DAAAAACAAQBhDQAAAAAAgGJjAA=='},"
    "'pre_tokenizer':{'type':'Metaspace','replacement':'▁'},"
    "'model':{'unk_id':2,'vocab':[['a',-1.5],['▁b',-2e0],['?',0],['ab',-3]]}}",
};

static bool check(Str json, Str text) {
    SCOPED(piece_tokenizer_free) PieceTokenizer *tokenizer = NULL;
    if (piece_tokenizer_parse(json, &tokenizer) != STATUS_OK)
        return false;
    SCOPED(piece_scratch_free) PieceScratch scratch = {0};
    SCOPED(buffer_free) Buffer all = {0}, cut = {0};
    REQUIRE(pieces_append(tokenizer, &scratch, text, SIZE_MAX, &all) == STATUS_OK);
    REQUIRE(pieces_append(tokenizer, &scratch, text, 16, &cut) == STATUS_OK);
    size_t count = BUFFER_COUNT(&all, uint32_t);
    REQUIRE(BUFFER_COUNT(&cut, uint32_t) == (count < 16 ? count : 16));
    REQUIRE(memcmp(all.data, cut.data, cut.length / 2) == 0);
    for (size_t i = 0; i < count; i++)
        REQUIRE(BUFFER_ITEMS(&all, uint32_t)[i] < piece_tokenizer_size(tokenizer));
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Str text = {(const char *)data, size};
    check(text, text);
    for (size_t i = 0; i < COUNT_OF(sound_files); i++) {
        char json[512];
        size_t length = strlen(sound_files[i]);
        for (size_t at = 0; at < length; at++)
            json[at] = (char)(sound_files[i][at] == '\'' ? '"' : sound_files[i][at]);
        REQUIRE(check((Str){json, length}, text));
        for (size_t at = 0; at + 3 <= size && at < 3U * (1 + size % 3); at += 3)
            json[(size_t)(data[at] << 8 | data[at + 1]) % length] = (char)data[at + 2];
        check((Str){json, length}, text);
    }
    SCOPED(tokenizer_free) Tokenizer cleaner = {0};
    SCOPED(buffer_free) Buffer prose = {0};
    REQUIRE(text_append_prose(&cleaner, text, 128, &prose) == STATUS_OK);
    return 0;
}
