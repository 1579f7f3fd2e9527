/* Strings and files. Strings are malloc'ed, and running out of memory or disk ends the process. */
#pragma once

#include <stddef.h>

typedef struct {
    char **items; /* nullptr, or ends with nullptr */
    int count;
} Strings;

void free_string(char **string);

/* A string that is freed at the end of its scope. */
#define LOCAL [[gnu::cleanup(free_string)]] char

[[gnu::format(printf, 1, 2)]]
char *format(const char *pattern, ...);
bool starts_with(const char *text, const char *prefix);

/* Takes over `string`. */
void strings_add(Strings *strings, char *string);
void strings_free(Strings *strings);

/* nullptr if there is no such file. The contents are followed by a zero. */
char *read_file(const char *path, size_t *size);

/* Creates the folders on the way. */
void write_file(const char *folder, const char *name, const char *text);
void remove_tree(const char *path);
