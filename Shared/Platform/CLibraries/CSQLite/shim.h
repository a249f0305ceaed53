#pragma once
#include <sqlite3.h>
#include <stddef.h>

// Swift can call neither variadic functions nor macros that cast.

static inline int virga_sqlite_disable_memory_statistics(void) {
    return sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static inline int virga_sqlite_keep_plans(sqlite3 *connection) {
    return sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_QPSG, 1, NULL);
}

static inline int virga_sqlite_bind_blob(sqlite3_stmt *statement, int index, const void *bytes, size_t count) {
    // A null pointer would bind NULL rather than an empty blob.
    return sqlite3_bind_blob64(statement, index, count ? bytes : "", count, SQLITE_TRANSIENT);
}

static inline int virga_sqlite_bind_text(sqlite3_stmt *statement, int index, const void *bytes, size_t count) {
    return sqlite3_bind_text64(statement, index, count ? bytes : "", count, SQLITE_TRANSIENT, SQLITE_UTF8);
}
