#include "gathered_log.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

// SQLite's own file system takes less than 128 KiB in one write.
enum { CAPACITY = 31 * (24 + 4096) };

// Lies behind SQLite's own data about an open log.
struct methods {
    sqlite3_io_methods own;
    const sqlite3_io_methods *plain;
};

static sqlite3_vfs gathering, *plain;

static _Thread_local struct {
    // NULL outside a commit.
    char *bytes;
    sqlite3_file *file;
    sqlite3_int64 offset;
    int count;
} held;

static const sqlite3_io_methods *plain_methods(sqlite3_file *file) {
    return ((const struct methods *)file->pMethods)->plain;
}

static int flush(void) {
    int count = held.count;
    held.count = 0;
    return count ? plain_methods(held.file)->xWrite(held.file, held.bytes, count, held.offset) : SQLITE_OK;
}

static int write_log(sqlite3_file *file, const void *bytes, int count, sqlite3_int64 offset) {
    if (file != held.file || offset != held.offset + held.count || count > CAPACITY - held.count) {
        int code = flush();
        if (code != SQLITE_OK) return code;
    }
    if (!held.bytes || count > CAPACITY) return plain_methods(file)->xWrite(file, bytes, count, offset);
    if (held.count == 0) {
        held.file = file;
        held.offset = offset;
    }
    memcpy(held.bytes + held.count, bytes, (size_t)count);
    held.count += count;
    return SQLITE_OK;
}

static int read_log(sqlite3_file *file, void *bytes, int count, sqlite3_int64 offset) {
    int code = flush();
    return code != SQLITE_OK ? code : plain_methods(file)->xRead(file, bytes, count, offset);
}

static int sync_log(sqlite3_file *file, int flags) {
    int code = flush();
    return code != SQLITE_OK ? code : plain_methods(file)->xSync(file, flags);
}

static int truncate_log(sqlite3_file *file, sqlite3_int64 size) {
    int code = flush();
    return code != SQLITE_OK ? code : plain_methods(file)->xTruncate(file, size);
}

static int measure_log(sqlite3_file *file, sqlite3_int64 *size) {
    int code = flush();
    return code != SQLITE_OK ? code : plain_methods(file)->xFileSize(file, size);
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *flags_given) {
    (void)vfs;
    int code = plain->xOpen(plain, name, file, flags, flags_given);
    if (code != SQLITE_OK || !(flags & SQLITE_OPEN_WAL)) return code;
    struct methods *methods = (struct methods *)((char *)file + plain->szOsFile);
    methods->plain = file->pMethods;
    methods->own = *file->pMethods;
    methods->own.xWrite = write_log;
    methods->own.xRead = read_log;
    methods->own.xSync = sync_log;
    methods->own.xTruncate = truncate_log;
    methods->own.xFileSize = measure_log;
    file->pMethods = &methods->own;
    return SQLITE_OK;
}

const char *virga_gathered_log_name(void) { return "gathered-log"; }

int virga_register_gathered_log(void) {
    plain = sqlite3_vfs_find(NULL);
    if (!plain) return SQLITE_ERROR;
    gathering = *plain;
    gathering.zName = virga_gathered_log_name();
    gathering.szOsFile += (int)sizeof(struct methods);
    gathering.xOpen = open_file;
    return sqlite3_vfs_register(&gathering, 0);
}

void virga_begin_gathering(void) { held.bytes = malloc(CAPACITY); }

void virga_end_gathering(void) {
    free(held.bytes);
    held.bytes = NULL;
    held.count = 0;
}
