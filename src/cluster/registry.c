#include "kindred/cluster/algorithm.h"

#include <stdio.h>

#define ENTRY(name) extern const Algorithm algorithm_##name;
#include "algorithms.def"
#undef ENTRY

#define ENTRY(name) &algorithm_##name,
const Algorithm *const algorithms[] = {
#include "algorithms.def" // NOLINT(readability-duplicate-include): once to declare and once to list
    NULL,
};

Status algorithm_find(const char *name, const Algorithm **algorithm) {
    char names[256] = "";
    for (size_t i = 0; algorithms[i]; i++) {
        if (strcmp(algorithms[i]->name, name) == 0) {
            *algorithm = algorithms[i];
            return STATUS_OK;
        }
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", algorithms[i]->name);
    }
    return FAIL_FIELD(STATUS_INVALID, "invalid_option", "algorithm",
                      "There is no algorithm `%.*s`. The algorithms are %s.", STR_ARG(str_from(name)), names);
}
