#pragma once
#include <microhttpd.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

// Typed forms of libmicrohttpd's variadic functions, which Swift cannot call.

// Leaves URLs as sent: request signatures cover the raw path, and decoding would cut a value at %00.
static inline size_t virga_mhd_keep_escapes(void *context, struct MHD_Connection *connection, char *text) {
    return __builtin_strlen(text);
}

typedef void *(*virga_mhd_target_callback)(void *, const char *, struct MHD_Connection *);

// It is given no timeout, which any one byte would restart. `ClientTimeout` decides when a client is too slow.
static inline struct MHD_Daemon *virga_mhd_start(int listener, MHD_NotifyConnectionCallback track,
                                                 virga_mhd_target_callback begin, MHD_AccessHandlerCallback handle,
                                                 MHD_RequestCompletedCallback end, void *context, unsigned connections,
                                                 size_t connection_memory) {
    return MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_TURBO, 0, NULL, NULL, handle, context,
                            MHD_OPTION_LISTEN_SOCKET, listener,
                            MHD_OPTION_NOTIFY_CONNECTION, track, context,
                            MHD_OPTION_URI_LOG_CALLBACK, begin, context,
                            MHD_OPTION_NOTIFY_COMPLETED, end, context,
                            MHD_OPTION_UNESCAPE_CALLBACK, virga_mhd_keep_escapes, NULL,
                            MHD_OPTION_CONNECTION_LIMIT, connections,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, connection_memory,
                            MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
                            MHD_OPTION_END);
}

static inline int virga_mhd_epoll_descriptor(struct MHD_Daemon *daemon) {
    const union MHD_DaemonInfo *info = MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD);
    return info ? info->epoll_fd : -1;
}

static inline int virga_mhd_socket(struct MHD_Connection *connection) {
    const union MHD_ConnectionInfo *info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    return info ? info->connect_fd : -1;
}

static inline const struct sockaddr *virga_mhd_peer(struct MHD_Connection *connection) {
    const union MHD_ConnectionInfo *info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS);
    return info ? info->client_addr : NULL;
}

// What the `track` callback stored for the connection.
static inline void *virga_mhd_connection_state(struct MHD_Connection *connection) {
    const union MHD_ConnectionInfo *info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT);
    return info ? info->socket_context : NULL;
}

// The bytes that the peer has sent or acknowledged. glibc's `struct tcp_info` ends before these fields of Linux 4.1.
static inline uint64_t virga_tcp_bytes_moved(int socket) {
    struct {
        uint8_t earlier_fields[120];
        uint64_t bytes_acked, bytes_received;
    } info = {0};
    socklen_t size = sizeof info;
    getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
    return info.bytes_acked + info.bytes_received;
}

// Swift names the cases of these enums differently from one libmicrohttpd version to the next.

static const enum MHD_Result virga_mhd_yes = MHD_YES;
static const enum MHD_Result virga_mhd_no = MHD_NO;
static const enum MHD_ConnectionNotificationCode virga_mhd_opened = MHD_CONNECTION_NOTIFY_STARTED;
static const enum MHD_ValueKind virga_mhd_header = MHD_HEADER_KIND;
static const enum MHD_ResponseMemoryMode virga_mhd_borrow = MHD_RESPMEM_PERSISTENT;
