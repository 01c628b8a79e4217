/* bist.h: checkpoints for bist, the built-in self-test toolchain. Commit this file with your code.
 *
 *     BIST_CHECKPOINT(name, values...);   logs that this place was reached, and the range of each value
 *     BIST_EXPECT(condition);             states an expected result: it is an error if the condition is false
 *
 * The name is a word or a string literal. Where bist is absent both compile to nothing, and evaluate nothing. */
#ifndef BIST_H
#define BIST_H

#if defined __GNUC__ && __INCLUDE_LEVEL__
#pragma GCC system_header /* variadic macros, under -std=c89 -pedantic too */
#endif

#define BIST_CHECKPOINT(...) BIST_CHECKPOINT_(#__VA_ARGS__, __VA_ARGS__, 0)

#ifdef __BIST__
extern void bist_checkpoint(const char *, ...) __attribute__((__visibility__("hidden")));
extern void bist_expect(const char *, int) __attribute__((__visibility__("hidden")));
#define BIST_CHECKPOINT_(text, name, ...) bist_checkpoint(text, __VA_ARGS__)
#define BIST_EXPECT(...) bist_expect(#__VA_ARGS__, !!(__VA_ARGS__))
#else
/* Never called: naming the values keeps them type-checked, and counts as using them. */
extern int bist_unevaluated(int, ...);
#define BIST_CHECKPOINT_(text, name, ...) ((void)sizeof bist_unevaluated(0, __VA_ARGS__))
#define BIST_EXPECT(...) ((void)sizeof(!(__VA_ARGS__)))
#endif

#endif
