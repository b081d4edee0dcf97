/* Jansson writes numbers, and libarchive names, by the locale. A file must not depend on that. */
#ifndef TOPS_IO_NEUTRAL_LOCALE_H
#define TOPS_IO_NEUTRAL_LOCALE_H

#include <locale.h>

static inline locale_t neutral_locale_enter(void)
{
    locale_t neutral = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return neutral ? uselocale(neutral) : (locale_t)0;
}

static inline void neutral_locale_leave(const locale_t *before)
{
    if (*before)
        freelocale(uselocale(*before));
}

/* Puts this thread in the locale C.UTF-8 until the end of the scope. */
#define USE_NEUTRAL_LOCALE                                                                         \
    __attribute__((cleanup(neutral_locale_leave), unused)) locale_t locale_before =                \
        neutral_locale_enter()

#endif
