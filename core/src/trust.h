/* Whether someone untrusted could have written a file that decides what code runs. Trusted are
 * root, the user, and the owner of libtally. */
#ifndef TALLY_TRUST_H
#define TALLY_TRUST_H

#include <limits.h>
#include <tally/tally.h>

/* Checks a file or directory and all above it. Use `resolved` from then on: it has no links. */
int trust_path(const char *path, char resolved[PATH_MAX], struct tally_error *error);

/* Checks a file of a directory that has passed trust_path(). */
int trust_entry(const char *path, struct tally_error *error);

#endif
