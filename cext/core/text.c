#include "core/text.h"

#include <stdarg.h>

void text_append(Text *text, const char *format, ...)
{
    while (!text->failed) {
        size_t room = text->capacity - text->length;
        va_list arguments;
        va_start(arguments, format);
        size_t needed =
            vsnprintf(room ? text->data + text->length : nullptr, room, format, arguments);
        va_end(arguments);
        if (needed < room) {
            text->length += needed;
            return;
        }
        size_t capacity = 2 * (text->length + needed) + KIB;
        char *grown = PyMem_RawRealloc(text->data, capacity);
        text->failed = !grown;
        if (grown) {
            text->data = grown;
            text->capacity = capacity;
        }
    }
}

void text_free(Text *text)
{
    PyMem_RawFree(text->data);
    *text = (Text){};
}

int text_check(const Text *text)
{
    if (!text->failed)
        return 0;
    PyErr_NoMemory();
    return -1;
}
