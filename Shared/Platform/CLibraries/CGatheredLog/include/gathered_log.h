#pragma once

// A SQLite file system that turns a commit's writes to the log, which are two for each page, into one for each 31 pages.
// It holds them back until SQLite syncs the log, which with `synchronous = FULL` is before anyone can see the commit.

int virga_register_gathered_log(void);
const char *virga_gathered_log_name(void);

// Call these around COMMIT, on its thread. Outside them nothing is held back, and so nothing can be written after the
// connection has let go of the log. What a failed commit leaves unwritten is dropped.
void virga_begin_gathering(void);
void virga_end_gathering(void);
