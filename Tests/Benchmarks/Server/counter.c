// Preloaded into Virga's processes, to count in the file VIRGA_COUNTS what they ask of a database. See counts.py.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <postgresql/libpq-fe.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define ORIGINAL(function) ((typeof(&function))dlsym(RTLD_NEXT, #function))

static struct {
    _Atomic int64_t statements, pages, round_trips;
} *counts;

// For each socket, whether libpq has sent something since it last received.
static bool is_awaiting[1 << 16];

__attribute__((constructor)) static void map_counts(void) {
    int file = open(getenv("VIRGA_COUNTS"), O_RDWR);
    counts = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (counts == MAP_FAILED) abort();
    close(file);
}

// SQLite's own count of pages does not depend on how many system calls write them.
static int statement_ended(unsigned event, void *database, void *statement, void *nanoseconds) {
    int pages, most;
    sqlite3_db_status(database, SQLITE_DBSTATUS_CACHE_WRITE, &pages, &most, true);
    counts->statements += 1;
    counts->pages += pages;
    return 0;
}

int sqlite3_open_v2(const char *path, sqlite3 **database, int flags, const char *vfs) {
    int status = ORIGINAL(sqlite3_open_v2)(path, database, flags, vfs);
    if (status == SQLITE_OK) sqlite3_trace_v2(*database, SQLITE_TRACE_PROFILE, statement_ended, *database);
    return status;
}

// Only a statement that has run has a status. pg_stat_statements would miss a prepared BEGIN or COMMIT.
PGresult *PQgetResult(PGconn *connection) {
    PGresult *result = ORIGINAL(PQgetResult)(connection);
    if (result && *PQcmdStatus(result)) counts->statements += 1;
    return result;
}

static bool is_in_libpq(void *address) {
    Dl_info place;
    return dladdr(address, &place) && strstr(place.dli_fname, "/libpq.");
}

ssize_t send(int socket, const void *bytes, size_t size, int flags) {
    if (is_in_libpq(__builtin_return_address(0))) is_awaiting[(uint16_t)socket] = true;
    return ORIGINAL(send)(socket, bytes, size, flags);
}

// A round trip is a turn from sending to receiving, however many statements a pipeline puts in it.
ssize_t recv(int socket, void *bytes, size_t size, int flags) {
    ssize_t received = ORIGINAL(recv)(socket, bytes, size, flags);
    if (received > 0 && is_awaiting[(uint16_t)socket]) {
        is_awaiting[(uint16_t)socket] = false;
        counts->round_trips += 1;
    }
    return received;
}
