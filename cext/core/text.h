/* A growing string. A failed append is remembered, so that a writer checks once, at the end. */
#pragma once

#include "core/base.h"

typedef struct {
    char *data; /* NUL-terminated; nullptr while empty */
    size_t length;
    size_t capacity;
    bool failed;
} Text;

/* These two need no GIL. */
[[gnu::format(printf, 2, 3)]]
void text_append(Text *text, const char *format, ...);
void text_free(Text *text);

/* Raises MemoryError if an append failed. */
int text_check(const Text *text);
