/* The library's life: its context, its lock, initialisation, shutdown and fork. */
#ifndef PAPI_LIBRARY_H
#define PAPI_LIBRARY_H

#include "failure.h"

/* The version that the soname promises. */
extern const int papi_version;

/* Guards the tables of components, events, handles and threads. It is recursive. */
void papi_lock(void);
void papi_unlock(void);

/* Made on first use, since components and clocks are asked about before initialisation. NULL, with
 * the failure recorded, if the configuration is faulty. */
struct tally_context *papi_context(void);

/* Lets the context outlive PAPI_shutdown(), for regions. */
void papi_keep_context(void);

/* PAPI_OK, or a recorded PAPI_ENOINIT. */
int papi_require_init(void);

/* Initialises, for calls that need no PAPI_library_init(), and adds a bit of PAPI_is_initialized().
 */
int papi_ensure_init(int level);

/* PAPI_USER_EVENTS_FILE, the option. */
int papi_set_user_events_file(const char *path);

/* Copies a string into an array, as far as it fits. NULL is "". */
#define PAPI_COPY(array, text) papi_copy(array, sizeof(array), text)
void papi_copy(char *array, size_t capacity, const char *text);

#endif
