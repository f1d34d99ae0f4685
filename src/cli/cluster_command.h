/* `kindred cluster FILE`: the use case of POST /v1/cluster, with no daemon or database. */
#pragma once

#include "kindred/model/one_call.h"

enum { EXIT_USAGE = 2 };

/* `arguments` follow the word `cluster`, and end with NULL. Returns the exit code. */
int cluster_command(char *const *arguments);

/* cluster_flags.c */
typedef struct {
    const char *path; /* "-" for standard input */
    ClusterOptions options;
    Settings settings;
} ClusterCommand;

Status cluster_read_flags(Arena *arena, char *const *arguments, ClusterCommand *command);
void cluster_print_help(void);

/* Appends a message of the API's, with each `text_field=NAME` in it as `--text-field NAME`. */
void cluster_reword(Buffer *reworded, const char *message);

/* theme_table.c */
Status theme_table_write(const cJSON *summary, size_t width, Buffer *table);
