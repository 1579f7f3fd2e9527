/* New arrays, and copies. */
#pragma once

#include "python/array.h"

/* A copy in `dtype`, laid out by `order`: one of NumPy's "CFAK". */
PyObject *array_copy(Array *source, DType dtype, char order);

/* cudarray.asarray. DTYPE_COUNT and nullptr leave the dtype and the device open. */
PyObject *array_from_object(PyObject *object, DType dtype, PyObject *device_name);
