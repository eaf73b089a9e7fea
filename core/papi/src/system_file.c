#include "system_file.h"

#include "library.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static bool read_text(char *text, size_t capacity,
                                                            const char *format, va_list arguments)
{
    struct tally_context *context = papi_context();
    const struct tally_machine *machine = context ? tally_context_machine(context, NULL) : NULL;
    char relative[256], path[PATH_MAX + sizeof relative];
    vsnprintf(relative, sizeof relative, format, arguments);
    snprintf(path, sizeof path, "%s%s", machine ? machine->sysroot : "", relative);

    FILE *file = fopen(path, "re");
    size_t length = file ? fread(text, 1, capacity - 1, file) : 0;
    text[length] = '\0';
    if (file)
        fclose(file);
    return length > 0;
}

bool papi_read_text(char *text, size_t capacity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bool is_read = read_text(text, capacity, format, arguments);
    va_end(arguments);
    return is_read;
}

long papi_read_number(const char *format, ...)
{
    char text[32];
    va_list arguments;
    va_start(arguments, format);
    bool is_read = read_text(text, sizeof text, format, arguments);
    va_end(arguments);
    return is_read ? strtol(text, NULL, 10) : -1;
}

long long papi_number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoll(found + strlen(label), NULL, 10) : 0;
}

int papi_next_in_list(const char *list, int previous)
{
    for (char *end; *list >= '0' && *list <= '9'; list = end + (*end == ',')) {
        long first = strtol(list, &end, 10);
        long last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        if (last > previous && last < INT_MAX)
            return first > previous ? (int)first : previous + 1;
    }
    return -1;
}

int papi_count_list(const char *list)
{
    int count = 0;
    for (int member = -1; (member = papi_next_in_list(list, member)) >= 0;)
        count++;
    return count;
}
