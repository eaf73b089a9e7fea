/* The table of commands, which CMake makes from the names of the files in commands/. */
#ifndef TALLY_COMMANDS_H
#define TALLY_COMMANDS_H

#include "cli/command.h"

/* Ends with NULL. */
extern const struct command *const commands[];

#endif
