#pragma once
#include <linux/sockios.h>
#include <malloc.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

// Linux interfaces that Swift's Glibc module leaves out.

static inline int virga_signal_on_parent_death(int signal) {
    return prctl(PR_SET_PDEATHSIG, signal);
}

// The cores that this process may run on, or 0.
static inline int virga_usable_cores(void) {
    unsigned long mask[64] = {0};
    int count = 0;
    syscall(SYS_sched_getaffinity, 0, sizeof mask, mask);
    for (int index = 0; index < 64; index++) count += __builtin_popcountl(mask[index]);
    return count;
}

// What has been written to a TCP socket and not acknowledged by the peer, or -1.
static inline int virga_unacknowledged_bytes(int socket) {
    int count;
    return ioctl(socket, SIOCOUTQ, &count) == 0 ? count : -1;
}

// Takes the socket's pending error, such as a reset.
static inline int virga_socket_error(int socket) {
    int error = 0;
    socklen_t size = sizeof error;
    return getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size) == 0 ? error : -1;
}
