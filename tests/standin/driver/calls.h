/* One lock covers the whole driver. Queued work runs under it, on the thread that waits. */
#pragma once

#include <cuda.h>

#include "runtime/control.h"

/* Takes the lock, and returns the error with which a call that needs a context must fail. */
CUresult call_begin(Call kind);
void call_end(const CUresult *refusal);

/* Opens a function that needs a context. The lock is held until it returns. */
#define BEGIN(kind)                                                                                \
    [[gnu::cleanup(call_end)]] const CUresult refusal = call_begin(kind);                          \
    if (refusal)                                                                                   \
    return refusal

/* Reports a call that no correct program makes, since its caller may ignore the result. */
CUresult misuse(CUresult error, const char *reason);

/* Memory for the stand-in's own records, zeroed. */
void *allocate(size_t bytes);

CUcontext primary_context(void);
