/* What the fuzzers share. A harness aborts when a promise of the library is broken. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include <tally/tally.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, ""))
_Noreturn void fuzz_fail(const char *promise, const char *detail);

/* The input as a string, to free. */
char *fuzz_text(const uint8_t *data, size_t size);

/* A directory of this process's own, removed at exit. */
const char *fuzz_directory(void);

/* Writes a file below it, with any directories above the file. The path lasts until the next call.
 */
const char *fuzz_write(const char *relative, const void *data, size_t size);

/* Plans `events`. A refusal must have a cause; a plan must explain and evaluate itself, and every
 * name and formula that it prints must parse back. */
void fuzz_plan(struct tally_context *context, const char *events);

#endif
