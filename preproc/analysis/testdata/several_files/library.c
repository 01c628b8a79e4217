#include <stdio.h>
#include <stdlib.h>

int enabled = 1, *shared;

int parse(int *out) {
    if (rand() % 2)
        return -1;
    *out = 1;
    return 0;
}

int total(const int *values, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += values[i]; // want uninitialized
    return sum;
}

int peek(void) { return *shared; } // want uninitialized
void stop(void) { exit(1); }
void drop(char *p) { free(p); }
void run(void (*call)(int *), int *p) { call(p); }
