/* A database in a folder of its own, and documents that can be told from their number and version. */
#pragma once

#include "kindred/store/changes.h"
#include "kindred/store/documents.h"
#include "unit.h"

typedef struct {
    char folder[64];
    Database *database;
} Fixture;

void fixture_open(Fixture *fixture);
void fixture_reopen(Fixture *fixture);
void fixture_close(Fixture *fixture);

#define FIXTURE(name)                                                                                        \
    SCOPED(fixture_close) Fixture name;                                                                      \
    fixture_open(&name)

/* Runs SQL, and gives the first column of its first row. */
int64_t fixture_sql(Fixture *fixture, const char *sql);

/* Adds or replaces, in corpus "c", the documents numbers[count]. Each has the id "7", the timestamp 7, the
 * field `version`, and a text that starts "<7 v1>" and has `padding` more bytes. */
Status fixture_upload(Fixture *fixture, const uint32_t *numbers, size_t count, int version, size_t padding,
                      ChangeOutcome *outcome);

/* Whether corpus "c" holds exactly these versions (0 for absent), by scan and by id. */
bool fixture_holds(Fixture *fixture, const int *versions, size_t count);

/* The list 0, 1, ... count - 1. */
const uint32_t *first_numbers(Arena *arena, size_t count);

/* Every "<7 v1>" anywhere in the files must be a document that is still there. */
void assert_no_trace(Fixture *fixture, const int *versions);

/* A commit hook that lets through as many commits as the int `countdown` says. */
int refuse_commit_after(void *countdown);

/* Adds 1 to the size_t `count`. */
Status count_visit(void *count, const StoredDocument *stored, bool *stop);
