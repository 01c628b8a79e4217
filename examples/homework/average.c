/* Reads numbers to the end of the input. With none, it divides by zero. */
#include <stdio.h>

int main(void) {
    int number, sum = 0, count = 0;
    while (scanf("%d", &number) == 1) {
        sum += number;
        count++;
    }
    printf("average %d\n", sum / count);
    return 0;
}
