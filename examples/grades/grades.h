#ifndef GRADES_H
#define GRADES_H

struct student {
    char name[8];
    int score;
};

void enrol(struct student *student, const char *name, int score);
char grade(int score);
int bonus(int score);

#endif
