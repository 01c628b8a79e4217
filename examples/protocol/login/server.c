/* A server for login.dot, on standard input and output. It has a planted fault, which -DFIXED takes out. */
#include <stdio.h>
#include <string.h>

static enum { IDLE, NAMED, AUTHED } state;

/* Returns the reply to a command, or NULL for none. */
const char *handle(const char *command)
{
    if (strcmp(command, "USER") == 0) {
#ifndef FIXED
        /* The fault: the new user inherits the last one's login. The reply is right, so only a later step shows it. */
        if (state == AUTHED)
            return "NEED_PASS";
#endif
        state = NAMED;
        return "NEED_PASS";
    }
    if (strcmp(command, "PASS") == 0 && state == NAMED) {
        state = AUTHED;
        return "WELCOME";
    }
    if (strcmp(command, "GET") == 0)
        return state == AUTHED ? "DATA" : "DENIED";
    if (strcmp(command, "LOGOUT") == 0 && state != IDLE) {
        state = IDLE;
        return "BYE";
    }
    if (strcmp(command, "NOOP") == 0)
        return NULL;
    return "ERROR";
}

int main(void)
{
    char line[80];
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\r\n")] = '\0';
        const char *reply = handle(line);
        if (reply)
            puts(reply);
    }
    return 0;
}
