#include <stdio.h>

#include "grades.h"

int main(void) {
    static const char *const names[] = {"first", "the second"};
    struct student class[2];
    int bonuses = 0;
    for (int i = 0; i < 2; i++) {
        enrol(&class[i], names[i], 95 - 20 * i);
        bonuses += bonus(class[i].score) > 0;
        printf("%s: %c\n", class[i].name, grade(class[i].score));
    }
    return bonuses > 2;
}
