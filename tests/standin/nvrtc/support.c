#include "nvrtc/support.h"

#include <err.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void require(bool condition, const char *subject)
{
    if (!condition)
        err(EXIT_FAILURE, "stand-in: %s", subject);
}

void free_string(char **string)
{
    free(*string);
}

char *format(const char *pattern, ...)
{
    char *text = nullptr;
    va_list arguments;
    va_start(arguments, pattern);
    require(vasprintf(&text, pattern, arguments) >= 0, "format");
    va_end(arguments);
    return text;
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

void strings_add(Strings *strings, char *string)
{
    char **items = (char **)reallocarray((void *)strings->items, strings->count + 2, sizeof *items);
    require(items != nullptr, "list");
    items[strings->count++] = string;
    items[strings->count] = nullptr;
    strings->items = items;
}

void strings_free(Strings *strings)
{
    for (int i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free((void *)strings->items);
    *strings = (Strings){};
}

char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return nullptr;
    struct stat status;
    require(fstat(fileno(file), &status) == 0, path);
    size_t bytes = status.st_size;
    char *contents = calloc(1, bytes + 1);
    require(contents && fread(contents, 1, bytes, file) == bytes && fclose(file) == 0, path);
    if (size)
        *size = bytes;
    return contents;
}

void write_file(const char *folder, const char *name, const char *text)
{
    LOCAL *path = format("%s/%s", folder, name);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    FILE *file = fopen(path, "we");
    require(file && fputs(text, file) >= 0 && fclose(file) == 0, path);
}

static int remove_entry(const char *path, const struct stat *, [[maybe_unused]] int kind,
                        struct FTW *)
{
    return remove(path);
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
