#include "driver/cufft.h"

Cufft cufft;

int cufft_check(cufftResult result, const char *action)
{
    if (result == CUFFT_SUCCESS)
        return 0;
    PyErr_Format(result == CUFFT_ALLOC_FAILED ? PyExc_MemoryError : CudaError,
                 "cuFFT could not %s (cufftResult %d)", action, (int)result);
    return -1;
}

#define CUFFT_SYMBOL(name) {SYMBOL_NAME(name), (void *)&cufft.name},
static const Symbol symbols[] = {CUFFT_FUNCTIONS(CUFFT_SYMBOL)};

Library cufft_library = {"cufft", symbols, sizeof symbols / sizeof *symbols, nullptr, false};
