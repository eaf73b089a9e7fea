#include "trust.h"
#include "context.h"
#include "error.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool owns(uid_t user, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_uid == user;
}

/* In a user namespace root has another number, but still owns "/". */
static bool is_trusted_user(uid_t user)
{
    return user == 0 || user == geteuid() || owns(user, install_library()) || owns(user, "/");
}

/* A group that is named after the file's owner, and has nobody else in it. */
static bool is_private_group(const struct stat *status)
{
    char user_text[2048];
    char group_text[2048];
    struct passwd user;
    struct group group;
    struct passwd *found_user = NULL;
    struct group *found_group = NULL;
    (void)getpwuid_r(status->st_uid, &user, user_text, sizeof user_text, &found_user);
    (void)getgrgid_r(status->st_gid, &group, group_text, sizeof group_text, &found_group);
    if (!found_user || !found_group || user.pw_gid != status->st_gid ||
        strcmp(user.pw_name, group.gr_name) != 0)
        return false;
    for (char **member = group.gr_mem; *member; member++)
        if (strcmp(*member, user.pw_name) != 0)
            return false;
    return true;
}

static int check(const char *path, const struct stat *status, struct tally_error *error)
{
    if (!is_trusted_user(status->st_uid)) {
        tally_describe(error, TALLY_ERROR_COMPONENT, "untrusted: %s belongs to user %u", path,
                       status->st_uid);
        tally_advise(error, "give it to root, to yourself or to the owner of libtally");
        return TALLY_ERROR_COMPONENT;
    }
    if (S_ISDIR(status->st_mode) && (status->st_mode & S_ISVTX))
        return TALLY_OK;
    bool by_all = status->st_mode & S_IWOTH;
    if (!by_all && (!(status->st_mode & S_IWGRP) || is_private_group(status)))
        return TALLY_OK;
    tally_describe(error, TALLY_ERROR_COMPONENT, "untrusted: %s is writable by %s", path,
                   by_all ? "everyone" : "its group");
    tally_advise(error, "chmod go-w %s", path);
    return TALLY_ERROR_COMPONENT;
}

int trust_path(const char *path, char resolved[PATH_MAX], struct tally_error *error)
{
    if (!realpath(path, resolved))
        return error_system(error, TALLY_ERROR_COMPONENT, "find", path);
    char ancestor[PATH_MAX];
    memcpy(ancestor, resolved, strlen(resolved) + 1);
    for (;;) {
        struct stat status;
        if (stat(ancestor, &status) != 0)
            return error_system(error, TALLY_ERROR_COMPONENT, "examine", ancestor);
        int code = check(ancestor, &status, error);
        if (code || !ancestor[1])
            return code;
        char *slash = strrchr(ancestor, '/');
        slash[slash == ancestor] = '\0';
    }
}

int trust_entry(const char *path, struct tally_error *error)
{
    char resolved[PATH_MAX];
    struct stat status;
    if (lstat(path, &status) != 0)
        return error_system(error, TALLY_ERROR_COMPONENT, "examine", path);
    return S_ISLNK(status.st_mode) ? trust_path(path, resolved, error)
                                   : check(path, &status, error);
}
