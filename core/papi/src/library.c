#include "library.h"

#include "components.h"
#include "events.h"
#include "eventset.h"
#include "overflow.h"
#include "threads.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DISABLED = 64, NEWEST_VERSION = PAPI_VERSION_NUMBER(7, 1, 0, 0) };

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static atomic_int levels;
static struct tally_context *context;
static struct tally_context *kept_context;
static char *user_events_file;

void papi_lock(void)
{
    pthread_mutex_lock(&mutex);
}

void papi_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

void papi_copy(char *array, size_t capacity, const char *text)
{
    size_t length = text ? strnlen(text, capacity - 1) : 0;
    memcpy(array, text ? text : "", length);
    array[length] = '\0';
}

static void after_fork_in_child(void)
{
    /* A recursive mutex knows its owner by a thread id, which has changed. */
    mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    papi_disown_sets();
    papi_forget_other_threads();
}

static int print_warning(const char *message, void *data)
{
    (void)data;
    fprintf(stderr, "PAPI Warning: %s\n", message);
    return 0;
}

static void print_log(const char *message, void *data)
{
    print_warning(message, data);
}

static const char *setting(const char *variable)
{
    const char *value = secure_getenv(variable);
    return value && *value ? value : NULL;
}

static struct tally_context *create_context(void)
{
    const char *listed = setting("PAPI_DISABLE_COMPONENTS");
    char words[PAPI_HUGE_STR_LEN], *rest = NULL;
    PAPI_COPY(words, listed);
    const char *disabled[MAX_DISABLED + 1] = {0};
    size_t count = papi_list_disabled_components(disabled, MAX_DISABLED);
    for (char *word = strtok_r(words, ",: ", &rest); word && count < MAX_DISABLED;
         word = strtok_r(NULL, ",: ", &rest))
        disabled[count++] = papi_tally_component_name(word);

    const char *presets[] = {user_events_file ? user_events_file : setting("PAPI_USER_EVENTS_FILE"),
                             NULL};
    struct tally_config config = {
        .size = sizeof config,
        .presets = presets,
        .base_presets = setting("PAPI_CSV_EVENT_FILE"),
        .disabled = disabled,
        .log = papi_is_verbose() ? print_log : NULL,
    };
    struct tally_error error;
    struct tally_context *created = tally_context_create(&config, &error);
    if (!created)
        papi_fail_with(&error);
    return created;
}

static void drop_context(void)
{
    if (context && context != kept_context)
        tally_context_destroy(context);
    context = NULL;
}

struct tally_context *papi_context(void)
{
    papi_lock();
    if (!context)
        context = create_context();
    struct tally_context *current = context;
    papi_unlock();
    return current;
}

void papi_keep_context(void)
{
    kept_context = papi_context();
}

int papi_set_user_events_file(const char *path)
{
    if (!path)
        return papi_fail_null("events_file");
    if (levels)
        return papi_fail(PAPI_ENOSUPP, "give the user events file before PAPI_library_init()");
    char *copy = strdup(path);
    if (!copy)
        return papi_fail_memory();
    free(user_events_file);
    user_events_file = copy;
    return PAPI_OK;
}

static int print_fault(const char *fault, void *data)
{
    return papi_is_verbose() ? print_warning(fault, data) : 0;
}

/* Tally reads them at the first name, but a user who names a file should hear of it now. */
static int check_preset_files(void)
{
    struct tally_error error;
    if (!papi_is_verbose() && !user_events_file && !setting("PAPI_USER_EVENTS_FILE") &&
        !setting("PAPI_CSV_EVENT_FILE"))
        return PAPI_OK;
    return tally_list_faults(context, NULL, print_fault, NULL, &error) ? papi_fail_with(&error)
                                                                       : PAPI_OK;
}

static int initialise(void)
{
    static bool follows_forks;

    /* One made earlier knows nothing of the components and files that were named since. */
    if (context)
        papi_release_events();
    drop_context();
    if (!papi_context())
        return PAPI_ESYS;
    if (!follows_forks && pthread_atfork(papi_lock, papi_unlock, after_fork_in_child) != 0)
        return papi_fail_memory();
    follows_forks = true;
    int result = check_preset_files();
    if (result == PAPI_OK)
        result = papi_register_thread();
    if (result == PAPI_OK)
        levels = PAPI_LOW_LEVEL_INITED;
    return result;
}

int papi_ensure_init(int level)
{
    if ((levels & level) == level)
        return PAPI_OK;
    papi_lock();
    int result = levels ? PAPI_OK : initialise();
    if (result == PAPI_OK)
        levels |= level;
    papi_unlock();
    return result;
}

int papi_require_init(void)
{
    return levels ? PAPI_OK : papi_fail(PAPI_ENOINIT, "call PAPI_library_init() first");
}

int PAPI_library_init(int version)
{
    if (version != PAPI_VERSION && version != NEWEST_VERSION)
        return papi_fail(PAPI_EINVAL,
                         "the program was compiled for PAPI %d.%d; compile it with Tally's papi.h",
                         PAPI_VERSION_MAJOR(version), PAPI_VERSION_MINOR(version));
    papi_release_sets(true);
    int result = papi_ensure_init(PAPI_LOW_LEVEL_INITED);
    return result == PAPI_OK ? version : result;
}

int PAPI_is_initialized(void)
{
    return levels;
}

void PAPI_shutdown(void)
{
    papi_lock();
    levels = PAPI_NOT_INITED;
    papi_release_sets(false);
    papi_release_timer_signal();
    papi_release_threads();
    papi_release_events();
    papi_release_components();
    drop_context();
    free(user_events_file);
    user_events_file = NULL;
    papi_unlock();
}
