/* `kindred dump`: a data directory or a backup as plain SQLite tables.
 *
 * The database is copied to a scratch folder beside the output and opened there as a service without
 * workers, so the source is only read, whoever is using it and however old its format. Each table is then
 * filled from the list that the API would give, and so shows nothing that has been deleted. */
#pragma once

#include "kindred/service/service.h"

/* The source is the settings' `data_dir`. The output must not exist, and appears whole or not at all. */
Status dump_write(const Settings *settings, const char *output);

/* Writes all that the service has to a new file. */
Status dump_tables(Service *service, const char *path);
