/* Formats and risky calls. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

char *gets(char *);

void risky(const char *s, char *anywhere, int n) {
    char small[8], line[80];
    gets(small);                // want warning risky-call
    strcpy(small, s);           // want warning risky-call
    strcpy(anywhere, s);        // want warning risky-call
    sprintf(small, "%d", n);    // want warning risky-call
    sprintf(line, "<%s>", s);   // want warning risky-call
    scanf("%[^\n]", line);      // want warning risky-call
    scanf("%8s", small);        // want warning risky-call
    strcpy(small, line);        // want warning risky-call
    strcat(line, s);            // want warning risky-call
    scanf("%7s %*s", small);
    sscanf("short", "%s", small);
    snprintf(small, sizeof small, "%s", s);
}

void formats(int n, long l, double d, float f, char c, short h, const char *s, size_t size, int64_t big) {
    char *text;
    printf("%d %ld %f %lf %c %hd %s %zu %" PRId64 " %p %% %m", n, l, d, f, c, h, s, size, big, (void *)s);
    printf("%2$*1$d %-+5.2f", n, n); // want format
    printf("%2$*1$d %3$.*1$s", n, n, s);
    scanf("%d %ld %lf %f %c %hd %*d %ms %n", &n, &l, &d, &f, &c, &h, &text, &n);
    printf("%d %d", n);  // want error format
    printf("%d", n, n);  // want warning format
    printf("%s", n);     // want error format
    printf("%d", d);     // want error format
    printf("%f", n);     // want error format
    printf("%ld", n);    // want error format
    printf("%d", size);  // want warning format
    printf("%*d", d, n); // want error format
    printf("100%");      // want warning format
    scanf("%d", n);      // want error format
    scanf("%f", &d);     // want error format
    scanf("%d", &h);     // want error format
    if (sizeof(long) == 1)
        printf("%c", d);
}
