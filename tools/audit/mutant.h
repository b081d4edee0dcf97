/* The switch that tools/mutate puts before each of its breaks. */
#ifndef TOPS_MUTANT_H
#define TOPS_MUTANT_H

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MUTANT_UNSEEN, MUTANT_OFF, MUTANT_ON };

/* Adds the number to the file MUTANTS_REACHED. It allocates nothing, since some specs make that
 * fail. */
__attribute__((cold, noinline, unused)) static int mutant_reach(int number)
{
    int error = errno;
    const char *chosen = getenv("MUTANT"), *path = getenv("MUTANTS_REACHED");
    int file = path ? open(path, O_WRONLY | O_APPEND) : -1;
    if (file >= 0) {
        char line[16];
        (void)!write(file, line, (size_t)snprintf(line, sizeof line, "%d\n", number));
        close(file);
    }
    errno = error;
    return chosen && atoi(chosen) == number ? MUTANT_ON : MUTANT_OFF;
}

static inline int mutant_is_on(int number)
{
    static int states[1000];
    if (states[number] == MUTANT_UNSEEN)
        states[number] = mutant_reach(number);
    return states[number] == MUTANT_ON;
}

#endif
