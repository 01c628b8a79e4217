#include "cases.h"

#include <sys/mman.h>
#include <sys/stat.h>

CASE(fopen, "file-leak", "") { for (int i = 0; i < 3; i++) { FILE *f = fopen("/dev/null", "r"); if (!bad) fclose(f); } }
CASE(fopen_failed, "file-misuse", "-1 9") { FILE *f = fopen(bad ? "/no/such/file" : "/dev/null", "r"); num(fgetc(f)); num(errno); if (f) fclose(f); }
static FILE *kept;
CASE(fopen_kept, "", "") { kept = fopen("/dev/null", "w"); hide(&kept); }
CASE(fopen_closed_elsewhere, "", "") { int (*close_it)(FILE *) = hide(fclose); close_it(fopen("/dev/null", "r")); }
CASE(fopen_again_and_again, "", "") { for (int i = 0; i < 2000; i++) { FILE *f = i % 2 ? fopen("/dev/null", "r") : ((FILE *(*)(const char *, const char *))hide(fopen))("/dev/null", "r"); if (feof(f) || fclose(f)) num(i); } }
CASE(fopen64, "file-leak", "") { for (int i = 0; i < 3; i++) { FILE *f = fopen64("/dev/null", "r"); if (!bad) fclose(f); } }
CASE(fdopen, "file-leak", "") { for (int i = 0; i < 3; i++) { FILE *f = fdopen(dup(1), "w"); if (!bad) fclose(f); } }
CASE(tmpfile, "file-leak", "") { for (int i = 0; i < 3; i++) { FILE *f = tmpfile(); if (!bad) fclose(f); } }
CASE(fmemopen, "file-misuse", "-1") { char s[4]; FILE *f = fmemopen(s, 4, "w"); fclose(f); if (bad) num(fputc('a', f)); }
CASE(open_memstream, "file-misuse", "a") { char *s; size_t n; FILE *f = open_memstream(&s, &n); fputs("a", f); fclose(f); if (bad) fclose(f); str(s); free(s); }
CASE(popen, "file-misuse", "0 -1") { FILE *f = popen("true", "r"); num(pclose(f)); if (bad) num(pclose(f)); }
CASE(freopen, "null-dereference", "STOP") { fclose(stdin); num(!freopen("/dev/null", bad ? hide(0) : "r", stdin)); num(getc(stdin)); }
CASE(fclose, "file-misuse", "-1") { STREAM(f); num(fclose(f)); }
CASE(fclose_null, "file-misuse", "-1") { num(fclose(bad ? hide(0) : reading(""))); }
CASE(fclose_stdin, "file-misuse", "-1") { feed_stdin("a"); if (bad) fclose(stdin); num(getc(stdin)); }
CASE(fflush, "file-misuse", "0 -1") { STREAM(f); num(fflush(NULL)); num(fflush(f)); }
CASE(fgetc, "file-misuse", "-1") { STREAM(f); num(fgetc(f)); }
CASE(getc, "file-misuse", "-1") { STREAM(f); num(getc(f)); }
CASE(getc_unlocked, "file-misuse", "-1") { STREAM(f); num(getc_unlocked(f)); }
CASE(fputc, "file-misuse", "-1") { STREAM(f); num(fputc('a', f)); }
CASE(putc, "file-misuse", "-1") { STREAM(f); num(putc('a', f)); }
CASE(putc_unlocked, "file-misuse", "-1") { STREAM(f); num(putc_unlocked('a', f)); }
CASE(ungetc, "file-misuse", "-1") { STREAM(f); num(ungetc('a', f)); }
CASE(fgetwc, "file-misuse", "-1") { STREAM(f); num((int)fgetwc(f)); }
CASE(getwc, "file-misuse", "-1") { STREAM(f); num((int)getwc(f)); }
CASE(fputwc, "file-misuse", "-1") { STREAM(f); num((int)fputwc('a', f)); }
CASE(putwc, "file-misuse", "-1") { STREAM(f); num((int)putwc('a', f)); }
CASE(fseek, "file-misuse", "-1") { STREAM(f); num(fseek(f, 1, SEEK_SET)); }
CASE(fseeko, "file-misuse", "-1") { STREAM(f); num(fseeko(f, 1, SEEK_SET)); }
CASE(ftell, "file-misuse", "-1") { STREAM(f); num(ftell(f)); }
CASE(ftello, "file-misuse", "-1") { STREAM(f); num(ftello(f)); }
CASE(feof, "file-misuse", "-1") { STREAM(f); num(feof(f)); }
CASE(ferror, "file-misuse", "-1") { STREAM(f); num(ferror(f)); }
CASE(fileno, "file-misuse", "-1") { STREAM(f); num(fileno(f) >= 0 ? 0 : -1); }
CASE(setvbuf, "file-misuse", "-1") { STREAM(f); num(setvbuf(f, NULL, _IONBF, 0)); }
CASE(rewind, "file-misuse", "") { STREAM(f); rewind(f); }
CASE(clearerr, "file-misuse", "") { STREAM(f); clearerr(f); }
CASE(setbuf, "file-misuse", "") { STREAM(f); setbuf(f, NULL); }
CASE(flockfile, "file-misuse file-misuse", "") { STREAM(f); flockfile(f); funlockfile(f); }
CASE(fgetpos, "file-misuse file-misuse", "-1 -1") { fpos_t at; STREAM(f); num(fgetpos(f, &at)); num(fsetpos(f, &at)); }
CASE(setvbuf_short, "out-of-bounds", "116") { static char buffer[8]; FILE *f = reading("text"); setvbuf(f, buffer, _IOFBF, bad ? 99 : 8); num(getc(f)); }

CASE(remove, "out-of-bounds", "-1") { OPEN(s); num(remove(s)); }
CASE(unlink, "out-of-bounds", "-1") { OPEN(s); num(unlink(s)); }
CASE(rename, "out-of-bounds", "-1") { OPEN(s); num(rename(s, "/no/such")); }
CASE(access, "out-of-bounds", "-1") { OPEN(s); num(access(s, F_OK)); }
CASE(chdir, "out-of-bounds", "-1") { OPEN(s); num(chdir(s)); }
CASE(open, "out-of-bounds", "-1") { OPEN(s); num(open(s, O_RDONLY)); }
CASE(open_with_mode, "", "") { struct stat facts; umask(0); fstat(open(".", O_TMPFILE | O_WRONLY, 0640), &facts); num(facts.st_mode); }
CASE(mkstemp, "literal-write", "0") { char s[] = "tXXXXXX", *name = bad ? "tXXXXXX" : s; mkstemp(name); num(unlink(hide(name))); }
CASE(pipe, "out-of-bounds", "0") { int ends[2]; num(pipe(ends + bad)); }
CASE(read, "out-of-bounds", "4") { char s[4]; num(read(descriptor_of(bad ? "abcde" : "abcd"), s, opaque(99))); }
CASE(read_fails, "uninitialized", "1") { int n; read(bad ? -1 : descriptor_of("abcd"), &n, sizeof n); num(n != 0); }
CASE(read_at_the_end_of_a_page, "", "") {
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *end = pages + 4096;
    mprotect(end, 4096, PROT_NONE);
    num(read(descriptor_of("ab"), end - 2, 9)), num(write(descriptor_of(""), end, 1)), num(errno);
    num(strncmp(end - 2, "ax", 9) < 0), num(memchr(end - 2, 'b', 9) == end - 1), num(snprintf(end - 2, 9, "a"));
}
CASE(pread, "out-of-bounds", "4") { char s[4]; num(pread(fileno(reading("abcdef")), s, 4 + bad, 1)); }
CASE(write, "out-of-bounds", "") { char s[4] = "abcd"; write(descriptor_of(""), s, 4 + bad); }
CASE(pwrite, "out-of-bounds", "") { char s[4] = "abcd"; pwrite(fileno(reading("")), s, 4 + bad, 0); }
CASE(recv, "out-of-bounds", "100") { char s[4]; recv(descriptor_of("abcde"), s, 4 + bad, 0); num(s[3]); }
CASE(send, "out-of-bounds", "") { char s[4] = "abcd"; send(descriptor_of(""), s, 4 + bad, 0); }
CASE(readlink, "out-of-bounds", "2") { char s[2]; num(readlink("/proc/self/exe", s, 2 + bad)); }
CASE(getcwd, "out-of-bounds", "/ /") { char s[2], *all; chdir(bad ? "/dev" : "/"); str(getcwd(s, opaque(99))); chdir("/"); str(all = getcwd(NULL, 0)); free(all); }
CASE(realpath, "out-of-bounds", "/ /") { char s[2], *all; str(realpath(bad ? "/dev" : "/", s)); str(all = realpath("/", NULL)); free(all); }

CASE(getenv, "out-of-bounds", "NULL") { OPEN(s); str(getenv(s)); }
CASE(setenv, "out-of-bounds", "abcd") { OPEN(s); setenv("NAME", s, 1); str(getenv("NAME")); }
CASE(system, "out-of-bounds", "0") { char s[2] = {':', bad ? ' ' : 0}; num(system(s)); }
CASE(time, "out-of-bounds", "1") { time_t now[1]; num(time(now + bad) > time(NULL) - 99); }
CASE(exit, "invalid-free", "STOP") { free(hide(bad ? "a" : NULL)); exit(0); }
CASE(_exit, "invalid-free", "STOP") { free(hide(bad ? "a" : NULL)); _exit(0); }
CASE(_Exit, "invalid-free", "STOP") { free(hide(bad ? "a" : NULL)); _Exit(0); }
CASE(quick_exit, "invalid-free", "STOP") { free(hide(bad ? "a" : NULL)); quick_exit(0); }
