/* Two threads run the same code on their own hash tables, and now and then meet at a lock. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { BUCKETS = 4096, STEPS = 16000000 };

struct entry {
    struct entry *next;
    unsigned key, count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned long total;

static void find(struct entry **table, unsigned key, struct entry ***place) {
    for (*place = &table[key % BUCKETS]; **place && (**place)->key != key;)
        *place = &(**place)->next;
}

static void *work(void *seed) {
    struct entry *table[BUCKETS] = {0}, **place, *entry;
    unsigned state = *(unsigned *)seed;
    for (int step = 0; step < STEPS; step++) {
        state = state * 1664525u + 1013904223u;
        unsigned key = (state >> 10) % 12000;
        find(table, key, &place);
        if (!(entry = *place)) {
            if (!(entry = *place = malloc(sizeof *entry)))
                exit(2);
            *entry = (struct entry){NULL, key, 0};
        } else if (++entry->count == 8) {
            *place = entry->next;
            free(entry);
        }
        if (step % 256 == 0) {
            pthread_mutex_lock(&lock);
            total += key;
            pthread_mutex_unlock(&lock);
        }
    }
    for (int bucket = 0; bucket < BUCKETS; bucket++)
        while ((entry = table[bucket])) {
            table[bucket] = entry->next;
            free(entry);
        }
    return NULL;
}

int main(void) {
    pthread_t threads[2];
    unsigned seeds[2] = {1, 2};
    for (int i = 0; i < 2; i++)
        if (pthread_create(&threads[i], NULL, work, &seeds[i]))
            return 2;
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    printf("%lu\n", total);
    return 0;
}
