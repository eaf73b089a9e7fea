/* `tally components`, under the name that PAPI's users look for. */
#include "cli/command.h"

extern const struct command command_components;

int main(int argc, char **argv)
{
    return run_command_line(NULL, &command_components, argc, argv);
}
