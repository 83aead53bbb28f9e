/* Every signal that would end the process is caught, so that the file can be removed first. Signals
 * are delayed by a flag and not by a mask, since a driver's threads may receive them too. */
#include "temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_FILES = 2,
    MOST_NAMES = 1000 /* to try, since a killed process with the same number may have left some */
};

typedef struct {
    char name[PATH_MAX + 64];
    int descriptor;
    atomic_bool exists;
} temporary_file;

static temporary_file files[MOST_FILES];
static atomic_bool delaying;
static atomic_int delayed_signal;

const char *temporary_folder(void) {
    const char *named = getenv("TMPDIR");
    return named && *named ? named : "/tmp";
}

static temporary_file *find(int descriptor) {
    for (temporary_file *file = files; file < files + MOST_FILES; file++) {
        if (file->exists && file->descriptor == descriptor) {
            return file;
        }
    }
    return NULL;
}

void temporary_remove(int descriptor) {
    temporary_file *file = find(descriptor);
    if (file) {
        unlink(file->name);
        file->exists = false;
    }
}

void temporary_remove_all(void) {
    for (int i = 0; i < MOST_FILES; i++) {
        temporary_remove(files[i].descriptor);
    }
}

void temporary_handle_signal(int number) {
    if (delaying && atomic_exchange(&delayed_signal, number) == 0 && delaying) {
        return;
    }
    temporary_remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

void temporary_delay_signals(void) {
    delaying = true;
}

void temporary_resume_signals(void) {
    delaying = false;
    if (delayed_signal) {
        temporary_handle_signal(delayed_signal);
    }
}

static bool ends_the_process(int number) {
    return number != SIGCHLD && number != SIGCONT && number != SIGTSTP && number != SIGTTIN &&
           number != SIGTTOU && number != SIGURG && number != SIGWINCH;
}

/* A signal that is ignored, as under nohup, or that has a handler already, is left as it is. */
static void catch_signals(void) {
    const struct sigaction ours = {.sa_handler = temporary_handle_signal, .sa_flags = SA_RESTART};
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction before;
        if (ends_the_process(number) && sigaction(number, NULL, &before) == 0 &&
            before.sa_handler == SIG_DFL) {
            sigaction(number, &ours, NULL);
        }
    }
}

/* mkstemp takes no mode, and so would defeat a folder's default access control list. */
int temporary_create(const char *folder, mode_t mode) {
    catch_signals();
    temporary_delay_signals();
    temporary_file *file = &files[files[0].exists];
    int descriptor = -1;
    errno = EEXIST;
    for (int attempt = 0; descriptor < 0 && errno == EEXIST && attempt < MOST_NAMES; attempt++) {
        snprintf(file->name, sizeof file->name, "%s/.surefft-%d-%d", folder, (int)getpid(),
                 attempt);
        descriptor = open(file->name, O_RDWR | O_CREAT | O_EXCL, mode);
    }
    file->descriptor = descriptor;
    file->exists = descriptor >= 0;
    temporary_resume_signals();
    return descriptor;
}

bool temporary_rename(int descriptor, const char *path) {
    temporary_file *file = find(descriptor);
    if (rename(file->name, path) != 0) {
        return false;
    }
    file->exists = false;
    return true;
}
