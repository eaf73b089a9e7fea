/* Finds the install from where libtally lies, so that a prefix can be moved. */
#include "context.h"
#include "files.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static char library[PATH_MAX];
static char prefix[PATH_MAX];

/* At load, before the program can change directory under a relative path. */
__attribute__((constructor)) static void find_install(void)
{
    Dl_info self;
    if (!dladdr(library, &self) || !realpath(self.dli_fname, library))
        library[0] = '\0';
    (void)path_join(prefix, "", library);
    for (int level = 0; level < 2; level++) {
        char *slash = strrchr(prefix, '/');
        if (slash)
            slash[slash == prefix] = '\0';
    }
}

const char *install_prefix(void)
{
    return prefix;
}

const char *install_library(void)
{
    return library;
}

const char *tally_version(void)
{
    return TALLY_VERSION;
}
