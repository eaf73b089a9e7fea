#include "plugin/scaffold.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int run_checker(const struct invocation *call, const char *prefix, const char *manifest)
{
    char program[PATH_MAX + 32];
    snprintf(program, sizeof program, "%s/lib/tally/plugin-check", prefix);
    if (invocation_export(call))
        return EXIT_FAILURE;
    if (call->format == FORMAT_TEXT)
        execl(program, "tally", "--", manifest, NULL);
    else
        execl(program, "tally", call->format == FORMAT_JSON ? "--json" : "--csv", "--", manifest,
              NULL);
    return complain("cannot run %s: %m", program);
}

static int run(struct invocation *call)
{
    char *const *words = call->operands;
    bool is_new = call->operand_count == 3 && strcmp(words[0], "new") == 0;
    bool is_check = call->operand_count == 2 && strcmp(words[0], "check") == 0;
    if (!is_new && !is_check)
        return usage_error(call,
                           "say `tally plugin new NAME DIR` or `tally plugin check MANIFEST`");
    struct tally_error error;
    /* The checker reports faulty rows itself, so this context is made without warnings. */
    call->context = tally_context_create(&call->config, &error);
    const struct tally_machine *machine =
        call->context ? tally_context_machine(call->context, &error) : NULL;
    if (!machine)
        return complain_of(&error);
    const struct tally_component_info *taken =
        is_new ? tally_component_locate(call->context, words[1], NULL) : NULL;
    if (taken)
        warning("%s is the name of the component in %s, which this one will hide", taken->name,
                taken->manifest);
    return is_new ? write_scaffold(call, words[1], words[2], machine->prefix)
                  : run_checker(call, machine->prefix, words[1]);
}

const struct command command_plugin = {
    .name = "plugin",
    .operands = "new NAME DIR | check MANIFEST",
    .summary = "Start a backend, or test one against the contract",
    .details = "`new` writes a small backend that works, with its manifest, presets and "
               "CMakeLists.txt. It overwrites no file.\n"
               "`check` tests a plugin against the contracts of component.h, each in a process of "
               "its own. MANIFEST is a file, or the name of a component. What cannot be tried on "
               "this machine is skipped, with the reason. The exit status is 1 if a check fails.",
    .examples = "tally plugin new acme acme\n"
                "tally plugin check acme/build/acme.ini\n"
                "tally run --component sim -- tally plugin check sim",
    .run = run,
};
