/* Prints what the library took from its configuration, and marks a region. */
#include <stdio.h>
#include <sys/auxv.h>
#include <tally/tally.h>

static int print_component(const struct tally_component_info *component, void *unused)
{
    (void)unused;
    return puts(component->name) < 0;
}

int main(void)
{
    printf("AT_SECURE=%lu\n", getauxval(AT_SECURE));
    struct tally_error error;
    const struct tally_machine *machine = tally_context_machine(NULL, &error);
    if (!machine || tally_list_components(NULL, print_component, NULL, &error))
        return fputs(error.message, stderr), 1;
    puts(machine->sysroot);
    for (const char *const *directory = machine->vendor_events; *directory; directory++)
        puts(*directory);
    if (tally_find_definition(NULL, "planted_event"))
        puts("planted_event");
    return tally_region_begin("work") || tally_region_end("work");
}
