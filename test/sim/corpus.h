/* Code on which the engine and the oracle must agree. */
#ifndef TALLY_TEST_CORPUS_H
#define TALLY_TEST_CORPUS_H

#include <stddef.h>

enum { CORPUS_MEMORY = 16384 };

struct sample {
    const char *name;
    void (*run)(double *memory); /* CORPUS_MEMORY bytes of zeros, aligned to 64 */
};

/* The first one does nothing. */
extern const struct sample corpus[];
extern const size_t corpus_size;

#endif
