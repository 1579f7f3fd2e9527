#include "cpu/multiply.h"

#include "core/gate.h"
#include "core/numpy.h"
#include "cpu/loops.h"

enum {
    RELEASE_GIL_FROM = 1 << 16 /* multiplications */
};

static Loop loops[DTYPE_COUNT];

int cpu_multiply_start(PyObject *numpy_matmul)
{
    const PyUFuncObject *ufunc = (PyUFuncObject *)numpy_matmul;
    for (DType dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        for (ptrdiff_t i = 0; i < ufunc->ntypes; i++) {
            if (ufunc->types[i * PRODUCT_PARTS] == dtypes[dtype].typenum)
                loops[dtype] = (Loop){ufunc->functions[i], ufunc->data ? ufunc->data[i] : nullptr};
        }
        if (!loops[dtype].function) {
            PyErr_Format(PyExc_ImportError, "numpy.matmul has no loop for %s", dtypes[dtype].name);
            return -1;
        }
    }
    return 0;
}

static int multiply_batch(const Product *product, BatchAxis axis, char **data,
                          void *Py_UNUSED(context))
{
    const Py_ssize_t extents[] = {axis.extent, product->rows, product->depth, product->columns};
    Py_ssize_t steps[3 * PRODUCT_PARTS];
    int size = itemsize(product->dtype);
    for (int part = 0; part < PRODUCT_PARTS; part++) {
        steps[part] = axis.strides[part] * size;
        steps[PRODUCT_PARTS + 2 * part] = product->matrices[part].row_stride * size;
        steps[PRODUCT_PARTS + 2 * part + 1] = product->matrices[part].column_stride * size;
    }
    Loop loop = loops[product->dtype];
    loop.function(data, extents, steps, loop.data);
    return 0;
}

int cpu_multiply(Product *product)
{
    PyThreadState *thread =
        product_work(product) >= RELEASE_GIL_FROM ? gate_release_gil() : nullptr;
    product_run(product, multiply_batch, nullptr);
    if (thread)
        gate_acquire_gil(thread);
    return PyErr_Occurred() ? -1 : 0; /* a loop may run out of memory for its copies */
}
