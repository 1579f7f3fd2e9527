/* Our own loops take adjacent elements only; the evaluator never gives them a step of 0. */
#include "cpu/loops.h"

#include "core/cast.h"
#include "core/copy.h"
#include "core/numpy.h"
#include "cpu/formulas.h"
#include "cpu/remainder.h"
#include "cpu/sine.h"
#include "cpu/where.h"

PyObject *numpy_ufuncs[UFUNC_COUNT];

/* Small integers travel in a loop's data pointer. */
static void *pack(DType first, DType second)
{
    return (void *)(intptr_t)(first * DTYPE_COUNT + second);
}

static DType first_of(void *data)
{
    return (DType)((intptr_t)data / DTYPE_COUNT);
}

static DType second_of(void *data)
{
    return (DType)((intptr_t)data % DTYPE_COUNT);
}

static void cast_loop(char **arguments, const Py_ssize_t *count, const Py_ssize_t *Py_UNUSED(steps),
                      void *data)
{
    cast_elements(second_of(data), arguments[1], first_of(data), arguments[0], *count);
}

static void real_loop(char **arguments, const Py_ssize_t *count, const Py_ssize_t *steps,
                      void *Py_UNUSED(data))
{
    copy_run(arguments[1], steps[1], arguments[0], steps[0], *count, (int)steps[1]);
}

static void imag_loop(char **arguments, const Py_ssize_t *count, const Py_ssize_t *steps,
                      void *data)
{
    real_loop((char *[]){arguments[0] + steps[1], arguments[1]}, count, steps, data);
}

static void make_complex_loop(char **arguments, const Py_ssize_t *count, const Py_ssize_t *steps,
                              void *Py_UNUSED(data))
{
    int size = (int)steps[2] / 2;
    copy_run(arguments[2], steps[2], arguments[0], steps[0], *count, size);
    copy_run(arguments[2] + size, steps[2], arguments[1], steps[1], *count, size);
}

static LoopFunction own_loop(Op op, const DType *signature)
{
    switch (op) {
    case OP_cast:
        return cast_loop;
    case OP_where:
        return where_loop;
    case OP_real:
        return real_loop;
    case OP_imag:
        return imag_loop;
    case OP_make_complex:
        return make_complex_loop;
    case OP_sin:
        return signature[0] == FLOAT64 ? sin_loop : nullptr;
    case OP_cos:
        return signature[0] == FLOAT64 ? cos_loop : nullptr;
    case OP_expm1:
        return is_complex(signature[0]) ? formula_find(op, signature[0])->function : nullptr;
    default: {
        const Formula *formula = formula_find(op, signature[0]);
        return formula ? formula->function : nullptr;
    }
    }
}

/* NumPy lists some int64 loops only under long long. */
static bool typenum_is(int typenum, DType dtype)
{
    return typenum == dtypes[dtype].typenum || (typenum == NPY_LONGLONG && dtype == INT64) ||
           (typenum == NPY_ULONGLONG && dtype == UINT64);
}

int loop_find(Loop *loop, Op op, const DType *signature)
{
    *loop = (Loop){own_loop(op, signature), pack(signature[0], signature[1])};
    if (loop->function)
        return 0;
    /* NumPy's signed loop raises on a negative exponent, which a discarded element may hold. */
    if (op == OP_power && is_signed(signature[0])) {
        DType same_bits = dtype_find('u', itemsize(signature[0]));
        return loop_find(loop, op, (DType[]){same_bits, same_bits, same_bits});
    }
    const PyUFuncObject *ufunc = (PyUFuncObject *)numpy_ufuncs[op];
    for (int i = 0; i < ufunc->ntypes; i++) {
        bool matches = ufunc->functions[i] != nullptr;
        for (int k = 0; k < ufunc->nargs; k++)
            matches &= typenum_is(ufunc->types[i * ufunc->nargs + k], signature[k]);
        if (matches) {
            Loop numpys = {ufunc->functions[i], ufunc->data ? ufunc->data[i] : nullptr};
            *loop = remainder_loop(op, signature[0], numpys);
            return 0;
        }
    }
    PyErr_Format(PyExc_TypeError, "NumPy has no loop of %s for %s", ops[op].name,
                 dtypes[signature[0]].name);
    return -1;
}

FindFunction loop_find_extreme(Reduction reduction, DType dtype)
{
    PyArray_Descr *descriptor = PyArray_DescrFromType(dtypes[dtype].typenum);
    const PyArray_ArrFuncs *functions = PyDataType_GetArrFuncs(descriptor);
    Py_DECREF(descriptor);
    return reduction == REDUCE_ARGMAX ? functions->argmax : functions->argmin;
}
