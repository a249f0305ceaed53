#pragma once
#include <malloc.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/signalfd.h>

// Linux interfaces that Swift's Glibc module leaves out.

static inline int virga_signal_on_parent_death(int signal) {
    return prctl(PR_SET_PDEATHSIG, signal);
}
