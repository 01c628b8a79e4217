/* bist_test.h, version 1: the runner of the tests in this folder. It needs Linux, and gcc or clang. Include it first.
 *
 *     BIST_CASE(name) { ... }                    a test; each runs in a process and an empty folder of its own
 *     BIST_CHECK_INT(actual, expected);          also _UINT, _REAL and _STRING
 *     BIST_CHECK_BYTES(pointer, size, "bytes");
 *     bist_hash(pointer, size)                   for a buffer too long to spell
 *     BIST_CHECK_OUTPUT("text");                 what the test has written to standard output
 *     BIST_CHECK_ERRORS("text");                 and to standard error
 *     BIST_CHECK_EVENTS("text");                 the calls of stubs and the checkpoints so far
 *     BIST_EXIT_STATUS(call)                     the status with which a call exits, or -1 if it returns
 *     BIST_SUPPLY(queue, type, values...);       what a stub gives, call by call; then zeros
 *     bist_fail(n);                              the n-th allocation or I/O call from here on fails; 0 for none
 *     bist_unfreed_blocks()                      the blocks that the included source has allocated and not freed
 *     bist_stream_text(), bist_file_text(name)   what the last bist_stream or a file now holds
 *     bist_memory_at(address, size);             zeroed memory in place of a device's registers
 *     bist_stdin(bytes, size); bist_file(name, bytes, size); bist_stream(bytes, size); bist_heap(bytes, size)
 *
 * The program prints TAP. Its arguments, if any, name the tests to run. */
#ifndef BIST_TEST_H
#define BIST_TEST_H
#pragma GCC system_header

#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
#define BIST_SANITIZED
#elif defined __has_feature
#if __has_feature(address_sanitizer) || __has_feature(memory_sanitizer) || __has_feature(thread_sanitizer)
#define BIST_SANITIZED
#endif
#endif

