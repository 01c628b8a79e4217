/* The message flow of responder.puml on a loopback UDP port, in ISAKMP's layout. It has no cryptography: the key share
   is a placeholder, nothing is encrypted, and the "hash" is the secret itself. It is only something to test. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { HEADER = 28, ATTRIBUTES = HEADER + 28 };
enum { NONE = 0, SA = 1, KE = 4, ID = 5, HASH = 8, NONCE = 10, NOTIFY = 11 };
enum { NO_PROPOSAL_CHOSEN = 14, PAYLOAD_MALFORMED = 16, AUTHENTICATION_FAILED = 24 };

static const char secret[] = "shared secret";
static int awaited = SA;
static unsigned char in[2048], out[2048];
static size_t in_size, out_size;

static unsigned get16(size_t at) { return (unsigned)in[at] << 8 | in[at + 1]; }

static void put16(size_t at, size_t value)
{
    out[at] = (unsigned char)(value >> 8);
    out[at + 1] = (unsigned char)value;
}

static void begin(int first)
{
    memcpy(out, in, HEADER);
    memcpy(out + 8, "responds", 8);
    out[16] = (unsigned char)first;
    out_size = HEADER;
}

static void add(int next, const void *body, size_t size)
{
    put16(out_size, (size_t)next << 8);
    put16(out_size + 2, size + 4);
    memcpy(out + out_size + 4, body, size);
    out_size += size + 4;
    put16(HEADER - 2, out_size);
}

static void refuse(int reason)
{
    const unsigned char body[] = {0, 0, 0, 1, 1, 0, 0, (unsigned char)reason};
    begin(NOTIFY);
    out[18] = 5;
    out[19] = 0;
    add(NONE, body, sizeof body);
    awaited = SA;
}

/* Returns the size of the body of the message's second and last payload, which then ends the message, or 0. */
static size_t second_body(int type)
{
    size_t at = HEADER + get16(HEADER + 2);
    return in[HEADER] == type && at + 4 <= in_size && at + get16(at + 2) == in_size ? in_size - at - 4 : 0;
}

static int is_acceptable(void)
{
    unsigned value[5] = {0};
    if (in_size != ATTRIBUTES + 16)
        return 0;
    for (size_t at = ATTRIBUTES; at < in_size; at += 4)
        if (in[at] == 0x80 && in[at + 1] <= 4)
            value[in[at + 1]] = get16(at + 2);
    return (value[1] == 1 || value[1] == 5) && (value[2] == 1 || value[2] == 2) && value[3] == 1 &&
           (value[4] == 1 || value[4] == 2);
}

static void handle(void)
{
    if (awaited == SA && is_acceptable()) {
        begin(SA);
        add(NONE, in + HEADER + 4, in_size - HEADER - 4);
        awaited = KE;
    } else if (awaited == SA) {
        refuse(NO_PROPOSAL_CHOSEN);
    } else if (awaited == KE && second_body(NONCE) >= 8 && second_body(NONCE) <= 256) {
        begin(KE);
        add(NONCE, "a stand-in for g^xr", 19);
        add(NONE, "a fixed nonce", 13);
        awaited = ID;
    } else if (awaited == KE) {
        refuse(PAYLOAD_MALFORMED);
    } else if (second_body(HASH) == strlen(secret) && memcmp(in + in_size - strlen(secret), secret, strlen(secret)) == 0) {
        begin(ID);
        add(HASH, "\1\0\0\0\177\0\0\1", 8);
        add(NONE, secret, strlen(secret));
        awaited = SA;
    } else {
        refuse(AUTHENTICATION_FAILED);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: responder PORT\n", stderr);
        return 2;
    }
    struct sockaddr_in address = {.sin_family = AF_INET};
    address.sin_port = htons((unsigned short)atoi(argv[1]));
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int server = socket(AF_INET, SOCK_DGRAM, 0);
    if (bind(server, (struct sockaddr *)&address, sizeof address) != 0) {
        perror("bind");
        return 1;
    }
    for (;;) {
        socklen_t length = sizeof address;
        ssize_t size = recvfrom(server, in, sizeof in, 0, (struct sockaddr *)&address, &length);
        if (size < HEADER + 4 || in[16] != awaited || (awaited != SA && memcmp(in + 8, "responds", 8) != 0))
            continue;
        in_size = (size_t)size;
        handle();
        sendto(server, out, out_size, 0, (struct sockaddr *)&address, length);
    }
}
