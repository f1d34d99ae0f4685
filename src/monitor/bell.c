#include "registry.h"

#include <sys/eventfd.h>

int monitors_bell(const Service *service) {
    return service->monitors->bell;
}

void monitors_ring_bell(Service *service) {
    eventfd_write(monitors_bell(service), 1);
}

void monitors_silence_bell(Service *service) {
    eventfd_read(monitors_bell(service), &(eventfd_t){0});
}
