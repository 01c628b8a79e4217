/* A Wayland client and its server in one thread: the client asks for many callbacks, and the server answers each. */
#include <stdio.h>
#include <sys/socket.h>

#include "wayland-client.h"
#include "wayland-server.h"

static void count(void *answers, struct wl_callback *callback, uint32_t serial) {
    (void)serial;
    ++*(long *)answers;
    wl_callback_destroy(callback);
}

int main(void) {
    static const struct wl_callback_listener listener = {count};
    enum { BATCH = 100 };
    struct wl_display *server = wl_display_create();
    long answers = 0;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
        return 1;
    struct wl_client *peer = wl_client_create(server, ends[0]);
    struct wl_display *client = wl_display_connect_to_fd(ends[1]);
    for (long asked = BATCH; asked <= 400000; asked += BATCH) {
        for (int i = 0; i < BATCH; i++)
            wl_callback_add_listener(wl_display_sync(client), &listener, &answers);
        wl_display_flush(client);
        wl_event_loop_dispatch(wl_display_get_event_loop(server), 0);
        wl_display_flush_clients(server);
        while (answers < asked)
            if (wl_display_dispatch(client) < 0)
                return 1;
    }
    wl_display_disconnect(client);
    wl_client_destroy(peer);
    wl_display_destroy(server);
    printf("%ld\n", answers);
    return 0;
}
