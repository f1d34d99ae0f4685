#include "machine.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* A file of "LIMIT" or "QUOTA PERIOD". Infinite when it is missing or says "max". */
static double read_limit(const char *group, const char *name) {
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", group, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    double limit, period = 1;
    int found = fscanf(file, "%lf %lf", &limit, &period);
    fclose(file);
    return found >= 1 ? limit / period : INFINITY;
}

/* The tightest limit of this process's control group and those above it. */
static double group_limit(const char *name) {
    char line[PATH_MAX] = "", group[PATH_MAX] = "";
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return INFINITY;
    while (fgets(line, sizeof line, file))
        sscanf(line, "0::%4095[^\n]", group);
    fclose(file);
    double limit = read_limit(group, name);
    for (char *slash; (slash = strrchr(group, '/'));) {
        *slash = '\0';
        limit = fmin(limit, read_limit(group, name));
    }
    return limit;
}

int64_t machine_cores(void) {
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                     : sysconf(_SC_NPROCESSORS_ONLN);
    return (int64_t)ceil(fmin((double)cores, group_limit("cpu.max")));
}

int64_t machine_memory(void) {
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0)
        bytes = fmin(bytes, (double)address_space.rlim_cur);
    return (int64_t)fmin(bytes, group_limit("memory.max"));
}
