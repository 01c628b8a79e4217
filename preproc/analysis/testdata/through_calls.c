#include <stdlib.h>
#include <string.h>

struct node { struct node *next; int value; };

static int last(const struct node *n, const int *fallback) {
    return n ? last(n->next, fallback) : *fallback; // want warning uninitialized
}

int input_that_is_mostly_read(const struct node *n) {
    int fallback;
    return last(n, &fallback);
}

static void keep_larger(int *best, int *have, int n) {
    if (!*have || n > *best)
        *best = n;
    *have = 1;
}

int guarded_by_another_argument(const struct node *n) {
    int best, have = 0;
    for (; n; n = n->next)
        keep_larger(&best, &have, n->value);
    return have ? best : 0;
}

char *found_in_a_local(const char *text) {
    char copy[16] = "";
    strncat(copy, text, 15);
    return strchr(copy, '='); // want use-after-scope
}

int lost_when_not_found(const char *text) {
    char *copy = strdup(text); // want leak
    if (!copy)
        return -1;
    char *sign = strchr(copy, '=');
    if (!sign)
        return -1;
    *sign = 0;
    int n = atoi(sign + 1) + atoi(copy);
    free(copy);
    return n;
}

char *kept_by_an_inner_pointer(void) {
    char *copy = strdup("a=b");
    return copy ? strchr(copy, 'a') : 0;
}
