/* What the extension needs from the Python package, which hands it down at start-up.
 * cudarray/_core.pyi says what each hook does. */
#pragma once

#include "core/base.h"

/* clang-format off */
#define HOOKS(X) \
    X(choose_device) \
    X(start_cuda) \
    X(library_path) \
    X(convert) \
    X(get_advanced) \
    X(set_advanced) \
    X(matmul) \
    X(whole_shifts) \
    X(call_ufunc) \
    X(fall_back)
/* clang-format on */

#define HOOK_ENUMERATOR(name) HOOK_##name,
typedef enum {
    HOOKS(HOOK_ENUMERATOR) HOOK_COUNT
} Hook;

PyObject *hook_call(Hook hook, PyObject *const *arguments, size_t count);
