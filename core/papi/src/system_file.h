/* Small files of /proc and /sys, on the machine that the context describes. */
#ifndef PAPI_SYSTEM_FILE_H
#define PAPI_SYSTEM_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Reads as much as fits. Leaves "" if it cannot. */
__attribute__((format(printf, 3, 4))) bool papi_read_text(char *text, size_t capacity,
                                                          const char *format, ...);

/* The number that a file starts with, or -1. */
__attribute__((format(printf, 1, 2))) long papi_read_number(const char *format, ...);

/* The number after `label` in a text, or 0. */
long long papi_number_after(const char *text, const char *label);

/* In a list such as "0-3,8": the lowest member above `previous`, or -1; and how many it has. */
int papi_next_in_list(const char *list, int previous);
int papi_count_list(const char *list);

#endif
