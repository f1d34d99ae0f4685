#pragma once

#include "zip_file.h"

#include "kindred/base/buffer.h"

/* Appends a zip_stat_t for each of the archive's files that is to be read. */
Status archive_choose_files(ZipFile *zip, Buffer *files);
