#include "io/replacement.h"

#include "io/number_text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NEW_FILE_MODE = 0666, PERMISSION_BITS = 0777, LARGE_WRITE_BYTES = 1 << 18 };

static void replacement_clear(void *self)
{
    replacement *file = self;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->temporary[0])
        unlink(file->temporary);
}

/* The path of `name` in the folder of `path`. Like a system call, it sets errno if it fails. */
static bool path_beside(const char *path, const char *name, char out[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    int folder = slash && name[0] != '/' ? (int)(slash + 1 - path) : 0;
    errno = ENAMETOOLONG;
    return snprintf(out, PATH_MAX, "%.*s%s", folder, path, name) < PATH_MAX;
}

/* The open descriptor that a path stands for, or -1. /dev/stdout is a link to such a path. */
static int descriptor_named(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    int64_t number;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (text_starts_with(text_of(path), folders[i]) &&
            parse_integer(text_of(path + strlen(folders[i])), &number) == NUMBER_OK)
            return (int)number;
    return -1;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet, and stops at a
 * descriptor. The caller's stat has ruled out a loop. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    char link[PATH_MAX], next[PATH_MAX];
    if (!path_beside("", path, target))
        return false;
    ssize_t size;
    while (descriptor_named(target) < 0 && (size = readlink(target, link, sizeof link - 1)) > 0) {
        link[size] = '\0';
        if (!path_beside(target, link, next))
            return false;
        memcpy(target, next, PATH_MAX);
    }
    return true;
}

static bool choose_temporary(const char *target, char out[PATH_MAX])
{
    uint64_t random;
    char name[48];
    if (getrandom(&random, sizeof random, 0) != sizeof random)
        return false;
    (void)snprintf(name, sizeof name, ".tensorops-%016" PRIx64 ".part", random);
    return path_beside(target, name, out);
}

/* A file without a name vanishes with a killed process. Not every file system has them, and naming
 * one later needs /proc. */
static bool create_beside_target(replacement *file, mode_t mode)
{
    char path[PATH_MAX];
    if (access("/proc/self/fd", X_OK) == 0 && path_beside(file->target, ".", path))
        file->descriptor = open(path, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (file->descriptor < 0 && choose_temporary(file->target, path)) {
        file->descriptor = open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
        if (file->descriptor >= 0)
            memcpy(file->temporary, path, PATH_MAX);
    }
    return file->descriptor >= 0;
}

/* Replacing the file behind a descriptor would lose what else is written to it. */
static bool share_descriptor(replacement *file, int descriptor)
{
    (void)fflush(stdout); /* what the program printed earlier comes first */
    file->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    return file->descriptor >= 0;
}

static bool open_destination(replacement *file, const char *path)
{
    if (path_is_standard(path))
        return share_descriptor(file, STDOUT_FILENO);
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT && path[0] && follow_links(path, file->target) &&
               create_beside_target(file, NEW_FILE_MODE);
    char target[PATH_MAX];
    if (!follow_links(path, target))
        return false;
    if (descriptor_named(target) >= 0)
        return share_descriptor(file, descriptor_named(target));
    if (!S_ISREG(old.st_mode)) {
        file->descriptor = open(path, O_WRONLY | O_CLOEXEC);
        return file->descriptor >= 0;
    }
    memcpy(file->target, target, PATH_MAX);
    mode_t mode = old.st_mode & PERMISSION_BITS;
    if (access(path, W_OK) != 0 || !create_beside_target(file, mode))
        return false;
    /* Only root may give a file away, and some file systems have no permissions: no matter. */
    (void)!fchown(file->descriptor, old.st_uid, old.st_gid);
    (void)fchmod(file->descriptor, mode);
    return true;
}

tops_status replacement_open(const char *path, replacement **out, tops_error *err)
{
    OWNED replacement *file = NULL;
    TRY(object_new(sizeof *file, replacement_clear, &file, err));
    file->descriptor = -1;
    if (!open_destination(file, path))
        return fail_system("create", err);
    return GIVE(out, file);
}

static tops_status write_all(void *self, const char *bytes, int64_t size, tops_error *err)
{
    replacement *file = self;
    /* Blocks set aside in one go are quicker to fill. If that fails, the write will say why. */
    if (size >= LARGE_WRITE_BYTES && file->target[0])
        (void)fallocate(file->descriptor, FALLOC_FL_KEEP_SIZE, file->written, size);
    for (int64_t at = 0, done; at < size; at += done) {
        done = TEMP_FAILURE_RETRY(write(file->descriptor, bytes + at, size - at));
        if (done < 0)
            return fail_system("write", err);
    }
    file->written += size;
    return TOPS_OK;
}

byte_sink replacement_sink(replacement *file)
{
    return (byte_sink){write_all, file};
}

static bool give_name(replacement *file)
{
    char self[48], path[PATH_MAX];
    (void)snprintf(self, sizeof self, "/proc/self/fd/%d", file->descriptor);
    if (!choose_temporary(file->target, path) ||
        linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) != 0)
        return false;
    memcpy(file->temporary, path, PATH_MAX);
    return true;
}

tops_status replacement_commit(replacement *file, tops_error *err)
{
    if (file->target[0] && !file->temporary[0] && !give_name(file))
        return fail_system("create", err);
    /* A network file system may report a full disk only now. */
    int closed = close(file->descriptor);
    file->descriptor = -1;
    if (closed != 0)
        return fail_system("write", err);
    if (file->target[0] && rename(file->temporary, file->target) != 0)
        return fail_system("replace", err);
    file->temporary[0] = '\0';
    return TOPS_OK;
}
