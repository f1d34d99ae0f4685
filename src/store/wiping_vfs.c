/* SQLite's secure_delete zeroes a row that is deleted. But when rows move between pages, it can leave old
 * copies of them in a page's unallocated middle, and those outlive the deletion. So the database file is
 * reached through this VFS, which zeroes that region of each table leaf that a checkpoint writes. The layout
 * is that of https://sqlite.org/fileformat2.html#b_tree_pages. Index pages cannot be told by their first
 * byte, so no index or WITHOUT ROWID table holds anything from a document. */
#include "connection.h"

/* Other pages start with another type or with a page number, which MAX_PAGES keeps below this in its top
 * byte. */
enum { TABLE_LEAF = 0x0d, LEAF_HEADER_BYTES = 8 };
_Static_assert(MAX_PAGES >> 24 < TABLE_LEAF, "a page number must not look like a leaf");

/* Follows the system's own part of a file. */
typedef struct {
    sqlite3_io_methods wiping;
    const sqlite3_io_methods *plain;
} Methods;

static sqlite3_vfs *system_vfs;
static sqlite3_vfs wiping_vfs;

static size_t two_bytes(const uint8_t *at) {
    return (size_t)at[0] << 8 | at[1];
}

static int write_wiped(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
    const sqlite3_io_methods *plain = ((const Methods *)file->pMethods)->plain;
    const uint8_t *page = bytes;
    if (size != PAGE_BYTES || page[0] != TABLE_LEAF)
        return plain->xWrite(file, bytes, size, offset);
    uint8_t wiped[PAGE_BYTES];
    size_t pointers_end = LEAF_HEADER_BYTES + 2 * two_bytes(page + 3), cells_start = two_bytes(page + 5);
    memcpy(wiped, page, PAGE_BYTES);
    if (pointers_end < cells_start && cells_start <= PAGE_BYTES)
        memset(wiped + pointers_end, 0, cells_start - pointers_end);
    return plain->xWrite(file, wiped, size, offset);
}

static int open_file(UNUSED sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *granted) {
    int code = system_vfs->xOpen(system_vfs, name, file, flags, granted);
    if (code == SQLITE_OK && flags & SQLITE_OPEN_MAIN_DB) {
        Methods *methods = (Methods *)((char *)file + system_vfs->szOsFile);
        *methods = (Methods){*file->pMethods, file->pMethods};
        methods->wiping.xWrite = write_wiped;
        file->pMethods = &methods->wiping;
    }
    return code;
}

static void set_up(void) {
    /* Counting allocations takes a global lock. This must come before any other call. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    system_vfs = sqlite3_vfs_find(NULL);
    if (!system_vfs)
        return;
    wiping_vfs = *system_vfs;
    wiping_vfs.zName = "kindred";
    wiping_vfs.szOsFile += (int)sizeof(Methods);
    wiping_vfs.xOpen = open_file;
    sqlite3_vfs_register(&wiping_vfs, false);
}

const char *wiping_vfs_name(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return wiping_vfs.zName;
}
