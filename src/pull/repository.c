#include "repository.h"

#include "kindred/encoder/encoders.h"

#include <ctype.h>
#include <stdio.h>

const RepositoryFile repository_files[FILE_COUNT] = {
    {"config.json", .required = true},
    {"modules.json", .required = true},
    {"sentence_bert_config.json"},
    {"config_sentence_transformers.json"},
    {"1_Pooling/config.json"},
    {"special_tokens_map.json"},
    {"tokenizer_config.json"},
    {"tokenizer.json", .required = true},
    {"model.safetensors", .required = true},
};

/* Kindred's own encoders, at fixed commits. The checksums are in the order of `repository_files`. */
static const Repository pinned[] = {
    {"sentence-transformers/" ENGLISH_ENCODER,
     "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
     {
         "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
         "84e40c8e006c9b1d6c122e02cba9b02458120b5fb0c87b746c41e0207cf642cf",
         "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7",
         "061ca9d39661d6c6d6de5ba27f79a1cd5770ea247f8d46412a68a498dc5ac9f3",
         "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23",
         "303df45a03609e4ead04bc3dc1536d0ab19b5358db685b6f3da123d05ec200e3",
         "acb92769e8195aabd29b7b2137a9e6d6e25c476a4f15aa4355c233426c61576b",
         "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
         "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
     }},
    {"sentence-transformers/" MULTILINGUAL_ENCODER,
     "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
     {
         "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
         "8f4b264b80206c830bebbdcae377e137925650a433b689343a63bdc9b3145460",
         "70f4448f31320443fe3557cacea5abf2dcc4915dda8c80646bec9f3bb0aa5a1f",
         "b8c64b5cece00d8424b4896ea75b512b6008576088497609dfeb6bd63e6d36b8",
         "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23",
         "378eb3bf733eb16e65792d7e3fda5b8a4631387ca04d2015199c4d4f22ae554d",
         "5036ea374ffedd706e3bef33e2e0d6953cb868ef8a490e76e32ba0faa37a6b9b",
         "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
         "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
     }},
};

const char *repository_name(const Repository *repository) {
    return strchr(repository->id, '/') + 1;
}

/* The length of the owner or name at the start of `text`, in the hub's own alphabet; 0 if there is none. */
static size_t name_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' ||
           (length && (text[length] == '-' || text[length] == '.')))
        length++;
    return length;
}

Status repository_find(const char *name, Repository *repository) {
    name = name ? encoders_full_name(name) : ENGLISH_ENCODER;
    for (size_t i = 0; i < COUNT_OF(pinned); i++)
        if (strcmp(name, pinned[i].id) == 0 || strcmp(name, repository_name(&pinned[i])) == 0) {
            *repository = pinned[i];
            return STATUS_OK;
        }
    size_t owner = name_length(name), model = name[owner] == '/' ? name_length(name + owner + 1) : 0;
    if (!owner || !model || name[owner + 1 + model] || strlen(name) >= REPOSITORY_ID_SIZE)
        return FAIL(
            STATUS_INVALID, "invalid_option",
            "Cannot pull `%.200s`. Give no name for the English encoder, `multilingual`, or a model's "
            "OWNER/NAME, such as intfloat/e5-small-v2.",
            name);
    *repository = (Repository){0};
    snprintf(repository->id, sizeof repository->id, "%s", name);
    return encoders_check_name(repository_name(repository));
}
