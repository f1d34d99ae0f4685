/* Prints the daemon's routes, for comparing with the OpenAPI document. */
#include "kindred/http/route.h"

#include <stdio.h>

int main(void) {
    for (const Route *const *table = route_tables; *table; table++)
        for (const Route *route = *table; route->method; route++)
            printf("%s %s\n", route->method, route->path);
    return 0;
}
