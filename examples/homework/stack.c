/* Each node is read after it has been freed. */
#include <stdio.h>
#include <stdlib.h>

struct node {
    int value;
    struct node *next;
};

int main(void) {
    struct node *top = NULL;
    for (int value; scanf("%d", &value) == 1;) {
        struct node *node = malloc(sizeof *node);
        if (!node)
            exit(1);
        *node = (struct node){value, top};
        top = node;
    }
    for (; top; top = top->next) {
        printf("%d\n", top->value);
        free(top);
    }
    return 0;
}
