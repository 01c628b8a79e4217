/* Two faults that a plain build runs past in silence, and branches that main never takes. */
#include "grades.h"

#include <string.h>

void enrol(struct student *student, const char *name, int score) {
    strcpy(student->name, name);
    student->score = score;
}

char grade(int score) {
    if (score < 0 || score > 100)
        return '?';
    return score >= 90 ? 'A' : score >= 60 ? 'B' : 'C';
}

int bonus(int score) {
    int points;
    if (score >= 90)
        points = 5;
    return points;
}
