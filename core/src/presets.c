/* Which preset files a scope reads, in what order, and which definition a name finds there. */
#include "presets.h"
#include "error.h"
#include "files.h"
#include "fork.h"

#include <stdlib.h>
#include <string.h>

static const char SHIPPED_DIRECTORY[] = "etc/tally/presets";
static const char TAG_PREFIX[] = "for-";

static bool is_for_a_tag(const char *path)
{
    return strncmp(path_base(path), TAG_PREFIX, strlen(TAG_PREFIX)) == 0 &&
           path_has_suffix(path, ".csv");
}

static bool is_for(const char *path, const char *tag)
{
    const char *name = path_base(path) + strlen(TAG_PREFIX);
    return is_for_a_tag(path) && name_matches(tag, name, strlen(name) - strlen(".csv"));
}

static bool is_owned(const struct tally_context *context, const char *path)
{
    for (size_t index = 0; index < context->components.count; index++) {
        const struct component *component = context->components.items[index];
        if (component->presets && strcmp(component->presets, path_base(path)) == 0)
            return true;
    }
    return false;
}

/* A file that is missing makes its component broken, and stops nothing else. */
static int read_owned_file(struct presets *presets, struct component *owner,
                           struct tally_error *error)
{
    char path[PATH_MAX];
    struct tally_error cause;
    int code = component_locate(owner, owner->presets, SHIPPED_DIRECTORY, path)
                   ? error_system(&cause, TALLY_ERROR_FILE, "find the presets", owner->presets)
                   : preset_file_read(presets, (struct preset_file){path, owner, true}, &cause);
    if (code && owner->info.state == TALLY_COMPONENT_NOT_LOADED)
        return component_give_up(owner, TALLY_COMPONENT_BROKEN, &cause, error);
    return code && (owner == presets->scope || error_is_shortage(code)) ? error_pass(error, &cause)
                                                                        : TALLY_OK;
}

/* A component overrides the shipped presets only if it was selected, or is made for this CPU. */
static int read_owned_files(struct presets *presets, bool overriding, struct tally_error *error)
{
    const struct list *components = &presets->context->components;
    int code = TALLY_OK;
    for (size_t index = components->count; !code && index-- > 0;) {
        struct component *owner = components->items[index];
        if (!owner->presets || (presets->scope && presets->scope != owner))
            continue;
        bool has_tag = false;
        for (size_t tag = 0; tag < presets->tags.count; tag++)
            has_tag |= is_for(owner->presets, presets->tags.items[tag]);
        if (has_tag && owner->info.state == TALLY_COMPONENT_DISABLED)
            continue;
        if (presets->scope || has_tag ? overriding : !overriding && !is_for_a_tag(owner->presets))
            code = read_owned_file(presets, owner, error);
    }
    return code;
}

static int read_shipped_files(struct presets *presets, struct tally_error *error)
{
    char directory[PATH_MAX];
    struct list paths = {0};
    if (path_join(directory, install_prefix(), SHIPPED_DIRECTORY) ||
        directory_collect(&presets->arena, directory, ".csv", &paths))
        return error_system(error, TALLY_ERROR_FILE, "read presets from", directory);

    /* First those for no tag, then from the least specific tag to the most. */
    int code = TALLY_OK;
    for (size_t tag = presets->tags.count + 1; tag-- > 0;) {
        for (size_t index = 0; !code && index < paths.count; index++) {
            const char *path = paths.items[index];
            bool is_next = tag == presets->tags.count ? !is_for_a_tag(path)
                                                      : is_for(path, presets->tags.items[tag]);
            if (is_next && !is_owned(presets->context, path))
                code = preset_file_read(presets, (struct preset_file){path, NULL, true}, error);
        }
    }
    return code;
}

static int gather_tags(struct presets *presets, struct tally_error *error)
{
    struct component *scope = presets->scope;
    if (scope) {
        struct tally_error cause;
        if (error_is_shortage(component_load(scope, &cause)))
            return error_pass(error, &cause);
        list_add(&presets->arena, &presets->tags, scope->info.name);
    }
    if (!scope || !(scope->info.flags & TALLY_COMPONENT_EMULATES))
        for (const char *const *tag = presets->context->machine.tags; *tag; tag++)
            list_add(&presets->arena, &presets->tags, *tag);
    return presets->arena.failed ? error_memory(error) : TALLY_OK;
}

static int read_files(struct presets *presets, struct tally_error *error)
{
    const struct settings *settings = &presets->context->settings;
    int code = gather_tags(presets, error);
    if (!code)
        code = read_owned_files(presets, false, error);
    if (!code)
        code = settings->base_presets
                   ? preset_file_read(
                         presets, (struct preset_file){settings->base_presets, NULL, true}, error)
                   : read_shipped_files(presets, error);
    if (!code)
        code = read_owned_files(presets, true, error);
    for (size_t index = settings->presets.count; !code && index-- > 0;)
        code = preset_file_read(
            presets, (struct preset_file){.path = settings->presets.items[index]}, error);
    return code;
}

int presets_for(struct tally_context *context, struct component *scope, struct presets **found,
                struct tally_error *error)
{
    /* Those that ran out of memory are read anew, and kept only for the plans that point into them.
     */
    for (*found = context->presets; *found; *found = (*found)->next)
        if ((*found)->scope == scope && !(*found)->arena.failed)
            return TALLY_OK;
    struct presets *presets = calloc(1, sizeof *presets);
    if (!presets)
        return error_memory(error);
    presets->context = context;
    presets->scope = scope;
    int code = read_files(presets, error);
    if (code) {
        presets_free(presets);
        return code;
    }
    presets->next = context->presets;
    *found = context->presets = presets;
    return TALLY_OK;
}

void presets_free(struct presets *presets)
{
    while (presets) {
        struct presets *next = presets->next;
        arena_free(&presets->arena);
        free(presets);
        presets = next;
    }
}

static bool share_a_tag(const struct condition *one, const struct condition *others)
{
    for (; one; one = one->other)
        for (const struct condition *other = others; other; other = other->other)
            if (one == other || name_equals(one->tag, other->tag))
                return true;
    return false;
}

static bool applies(const struct presets *presets, const struct condition *condition,
                    const struct definition *user)
{
    if (!condition)
        return true;
    if (presets->is_lint)
        return user && share_a_tag(condition, user->condition);
    for (; condition; condition = condition->other) {
        struct component *component = condition->component;
        if ((!presets->scope || presets->scope == component) && !component_load(component, NULL) &&
            (strcmp(condition->tag, "*") == 0 || name_is_among(condition->tag, component->tags)))
            return true;
    }
    return false;
}

struct definition *presets_find(struct presets *presets, const char *name, const char **modifiers,
                                const struct definition *user)
{
    /* libpfm4's way to name this CPU, as in spr::L1D:REPLACEMENT. */
    const char *colons = strstr(name, "::");
    for (size_t tag = 0; colons && colons[2] != ':' && tag < presets->tags.count; tag++)
        if (name_matches(presets->tags.items[tag], name, (size_t)(colons - name)))
            return presets_find(presets, colons + 2, modifiers, user);

    for (size_t length = strlen(name); length; length = name_drop_modifier(name, length)) {
        struct definition *definition = name_table_find(&presets->names, name, length);
        while (definition && !applies(presets, definition->condition, user))
            definition = definition->older;
        if (definition && modifiers)
            *modifiers = name + length;
        if (definition)
            return definition;
    }
    return NULL;
}

int presets_follow_prefix(struct presets **presets, const char **name, struct tally_error *error)
{
    const char *colons = strstr(*name, ":::");
    if (!colons)
        return TALLY_OK;
    struct tally_context *context = (*presets)->context;
    struct component *scope = component_find(context, *name, (size_t)(colons - *name), error);
    *name = colons + strlen(":::");
    return scope ? presets_for(context, scope, presets, error) : TALLY_ERROR_COMPONENT;
}

const struct tally_definition *tally_find_definition(struct tally_context *context,
                                                     const char *name)
{
    context = context_or_default(context, NULL);
    if (!context)
        return NULL;
    struct presets *presets = NULL;
    struct definition *definition = NULL;
    library_lock();
    if (!presets_for(context, context->selected, &presets, NULL) &&
        !presets_follow_prefix(&presets, &name, NULL))
        definition = presets_find(presets, name, NULL, NULL);
    if (definition && definition_compile(presets, definition, NULL))
        definition = NULL;
    library_unlock();
    return definition ? &definition->compiled->shown : NULL;
}

int tally_list_definitions(struct tally_context *context, tally_definition_callback *callback,
                           void *data, struct tally_error *error)
{
    struct tally_error cause;
    context = context_or_default(context, &cause);
    if (!context)
        return error_pass(error, &cause);
    struct presets *presets = NULL;
    library_lock();
    int code = presets_for(context, context->selected, &presets, error);
    library_unlock();
    for (size_t index = 0; !code && index < presets->rows.count; index++) {
        const struct definition *row = presets->rows.items[index];
        if (!row->name || row->older)
            continue;
        library_lock();
        struct definition *definition = presets_find(presets, row->name, NULL, NULL);
        code = definition ? definition_compile(presets, definition, error) : TALLY_OK;
        library_unlock();
        if (!code && definition && callback(&definition->compiled->shown, data))
            break;
    }
    return code;
}
