/* Stands in for libFuzzer in ordinary builds: runs a harness on each file of a directory. */
#include "harness.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static uint8_t data[1 << 20];
    glob_t files;
    REQUIRE(argc == 2 && chdir(argv[1]) == 0 && glob("*", 0, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        fprintf(stderr, "%s\n", files.gl_pathv[i]);
        FILE *file = fopen(files.gl_pathv[i], "r");
        REQUIRE(file);
        size_t size = fread(data, 1, sizeof data, file);
        REQUIRE(feof(file) && fclose(file) == 0);
        LLVMFuzzerTestOneInput(data, size);
    }
    globfree(&files);
    return 0;
}
