/* Follows model_start and model_call. Reads each message from descriptor 3 and writes its reply to 4, each after its
   length. The linker's --wrap sends the start-up code here, even if the user's files have a main. */
#include <unistd.h>

static int transfer(int descriptor, void *data, size_t size)
{
    for (char *at = data; size > 0;) {
        ssize_t done = descriptor == 3 ? read(descriptor, at, size) : write(descriptor, at, size);
        if (done <= 0)
            return 0;
        at += done;
        size -= (size_t)done;
    }
    return 1;
}

int __wrap_main(void)
{
    char *out = calloc(MODEL_CAPACITY + 1, 1);
    uint32_t length;
    model_start();
    while (transfer(3, &length, sizeof length)) {
        char *message = malloc((size_t)length + 1);
        int alive = transfer(3, message, length);
        if (alive)
            length = (uint32_t)model_call(message, length, out);
        free(message);
        if (!alive || !transfer(4, &length, sizeof length) || !transfer(4, out, length))
            break;
    }
    free(out);
    return 0;
}
