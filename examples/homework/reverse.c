/* The second loop starts one element too far. */
#include <stdio.h>

int main(void) {
    int numbers[3], count = 0;
    while (count < 3 && scanf("%d", &numbers[count]) == 1)
        count++;
    for (int i = count; i >= 0; i--)
        printf("%d\n", numbers[i]);
    return 0;
}
