#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../bist.h"

static const float unknown = NAN;
static int larger(int a, int b) { return a > b ? a : b; }

static void step(int n, const char *word) {
    BIST_CHECKPOINT("one, step", n, n / 2.0, word, (unsigned long)-1, larger(n, ','));
    BIST_EXPECT(n < 3);
}

static void *count(void *unused) {
    for (int i = 0; i < 10000; i++)
        BIST_CHECKPOINT(counted, (long)i, i ? 1.5L : unknown);
    return unused;
}

int main(void) {
    if (!fork()) {
        step(-7, NULL);
        raise(SIGKILL);
    }
    wait(NULL);
    pthread_t other;
    pthread_create(&other, NULL, count, NULL);
    count(NULL);
    pthread_join(other, NULL);
    for (int n = 0; n < 5; n++)
        step(n, "word");
}
