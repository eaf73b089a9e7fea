#include "terminal/text.h"
#include "tool.h"

/* The filters come first, in the order of PAPI_PRESET_ENUM_*. */
static const struct command_option options[] = {
    {"msc", 0, NULL, "Presets of no other class; several classes add up"},
    {"ins", 0, NULL, "Presets about instructions"},
    {"idl", 0, NULL, "Presets about stalls and idle units"},
    {"br", 0, NULL, "Presets about branches"},
    {"cnd", 0, NULL, "Presets about conditional instructions"},
    {"mem", 0, NULL, "Presets about memory"},
    {"cache", 0, NULL, "Presets about any cache"},
    {"l1", 0, NULL, "Presets about the level 1 caches"},
    {"l2", 0, NULL, "Presets about the level 2 cache"},
    {"l3", 0, NULL, "Presets about the level 3 cache"},
    {"tlb", 0, NULL, "Presets about TLBs"},
    {"fp", 0, NULL, "Presets about floating point"},
    {"avail", 'a', NULL, "Only those that count here"},
    {"check", 'c', NULL, "The same: every preset is tried anyway"},
    {"detail", 'd', NULL, "Show each one's formula and native events"},
    {"event", 'e', "NAME", "Show one event in full, with the reason if it cannot be counted"},
    {0},
};

enum { CLASS_COUNT = PAPI_PRESET_ENUM_FP - PAPI_PRESET_ENUM_MSC + 1 };

struct view {
    unsigned classes; /* 0 for all */
    bool only_available;
    bool in_detail;
    int listed, available, derived;
};

#define PRINT(...) text_print(stdout, STYLE_PLAIN, __VA_ARGS__)

static void explain_if_absent(int code)
{
    if (PAPI_query_event(code) != PAPI_OK)
        complain_of_papi();
}

static void print_preset(const PAPI_event_info_t *described)
{
    PAPI_event_info_t info = *described;
    PRINT("%-30s%s\n%-30s%#x\n", "Event name:", info.symbol, "Event Code:", info.event_code);
    PRINT("%-30s%u\n", "Number of Native Events:", info.count);
    PRINT("%-29s|%s|\n", "Short Description:", info.short_descr);
    PRINT("%-29s|%s|\n", "Long Description:", info.long_descr);
    PRINT("%-29s|%s|\n", "Developer's Notes:", info.note);
    PRINT("%-29s|%s|\n", "Derived Type:", info.derived);
    PRINT("%-29s|%s|\n", "Postfix Processing String:", info.postfix);
    for (unsigned i = 0; i < info.count; i++) {
        PRINT(" Native Code[%u]: %#x |%s|\n Number of Register Values: 0\n", i, info.code[i],
              info.name[i]);
        PRINT(" Native Event Description: |%s|\n\n", event_info((int)info.code[i])->long_descr);
    }
    PRINT("\nPRESET event %s is %savailable on this architecture%s\n\n", info.symbol,
          info.count ? "" : "NOT ", info.count ? "." : "!");
}

static int print_event(const char *name)
{
    int code;
    if (PAPI_event_name_to_code(name, &code) != PAPI_OK)
        return complain_of_papi();
    const PAPI_event_info_t *info = event_info(code);
    if (IS_NATIVE(code))
        PRINT("%-30s%s\n%-30s%#x\n%-30s0\n%-29s|%s|\n", "Event name:", info->symbol,
              "Event Code:", info->event_code,
              "Number of Register Values:", "Description:", info->long_descr);
    else
        print_preset(info);
    print_rule('-');
    explain_if_absent(code);
    return EXIT_SUCCESS;
}

static void print_detail(const PAPI_event_info_t *info)
{
    printf("%s\t%#x\t%u\t", info->symbol, info->event_code, info->count);
    PRINT("|%s|\n |%s|\n |%s|\n |%s|\n |%s|\n", info->short_descr, info->long_descr, info->note,
          info->derived, info->postfix);
    for (unsigned i = 0; i < info->count; i++)
        PRINT(" Native Code[%u]: %#x |%s|\n", i, info->code[i], info->name[i]);
}

static void print_table(struct view *view, const char *title, int code)
{
    if (PAPI_enum_event(&code, PAPI_ENUM_FIRST) != PAPI_OK)
        return;
    printf("%s", IS_PRESET(code) ? "" : "\n");
    print_rule('=');
    printf("  %s\n", title);
    print_rule('=');
    if (view->in_detail)
        puts("Symbol       Event Code Count   |Short Description|\n |Long Description|\n"
             " |Developer's Notes|\n |Derived|\n |PostFix|\n Native Code[n]: <hex> |name|");
    else
        print_preset_heading(!view->only_available);
    do {
        const PAPI_event_info_t *info = event_info(code);
        if ((view->classes && !(view->classes & info->event_type)) ||
            (view->only_available && !info->count))
            continue;
        view->listed++;
        view->available += info->count > 0;
        view->derived += is_derived(info);
        if (view->in_detail)
            print_detail(info);
        else
            print_preset_row(info, !view->only_available);
    } while (PAPI_enum_event(&code, PAPI_ENUM_EVENTS) == PAPI_OK);
}

static void print_summary(const struct view *view)
{
    const char *verb = view->derived == 1 ? "is" : "are";
    print_rule('-');
    if (view->only_available)
        printf("Of %d available events, %d %s derived.\n\n", view->available, view->derived, verb);
    else
        printf("Of %d possible events, %d are available, of which %d %s derived.\n\n", view->listed,
               view->available, view->derived, verb);
    const PAPI_component_info_t *component = PAPI_get_component_info(0);
    if (component->disabled)
        PRINT("%s: %s\n\n", component->name, component->disabled_reason);
    else if (!view->available)
        explain_if_absent(PAPI_TOT_INS);
}

static int run(struct invocation *call)
{
    int status = start_papi(call, false);
    if (status)
        return status;
    print_machine("Available PAPI preset and user defined events plus hardware information.");
    if (option_value(call, "event"))
        return print_event(option_value(call, "event"));

    struct view view = {
        .only_available = option_value(call, "avail") || option_value(call, "check"),
        .in_detail = option_value(call, "detail"),
    };
    for (int i = 0; i < CLASS_COUNT; i++)
        if (option_value(call, options[i].name))
            view.classes |= 1u << (PAPI_PRESET_ENUM_MSC + i);
    print_table(&view, "PAPI Preset Events", PAPI_PRESET_MASK);
    print_table(&view, "User Defined Events", PAPI_UE_MASK);
    print_summary(&view);
    return EXIT_SUCCESS;
}

const struct command tool = {
    .name = "papi_avail",
    .summary = "List the presets and user events, and whether each counts here",
    .options = options,
    .run = run,
};
