/* Converts Python arguments. Any of these may run Python code. An argument that was left out is
 * nullptr, which leaves the result as it was. */
#pragma once

#include "core/dtype.h"
#include "core/layout.h"
#include "core/numpy.h"

typedef struct {
    PyObject *const *args;
    Py_ssize_t count;
    PyObject *keywords; /* a tuple of names, or nullptr */
} Call;

/* Sorts a call's arguments into `values`, borrowed, by `names`, which ends with nullptr. The first
 * `required` must be there. It costs a tenth of PyArg_ParseTupleAndKeywords. */
int parse_call(const char *function, Call call, const char *const *names, int required,
               PyObject **values);

static inline bool is_given(const PyObject *object)
{
    return object && object != Py_None;
}

/* NumPy's native dtype object. Borrowed. */
PyArray_Descr *descriptor_of(DType dtype);

/* Raises TypeError for a dtype that cudarray lacks. Byte order is ignored. */
int dtype_from_descriptor(PyArray_Descr *descriptor, DType *dtype);

/* The same for an operand's dtype. Its TypeError is UnsupportedError, on which a call of NumPy's
 * falls back. A dtype that was asked for does not, because Dask probes with those. */
int dtype_of_operand(PyArray_Descr *descriptor, DType *dtype);
extern PyObject *UnsupportedError;

/* None counts as left out. */
int parse_dtype(PyObject *object, DType *dtype);

int parse_flag(PyObject *object, bool *flag);

/* One of the letters of `allowed`. None counts as left out. */
int parse_order(PyObject *object, const char *allowed, char *order);

/* An integer or a sequence of at most MAX_DIMS. Returns how many. */
int parse_integers(PyObject *object, int64_t *values);

/* Raises NumPy's AxisError unless `axis` is in [-ndim, ndim), and returns it counted from 0. */
int normalise_axis(int64_t axis, int ndim);

/* Likewise for each of `axes`, in place, and gives them as a set. A repeated one is a ValueError.
 */
int normalise_axes(const char *function, int64_t *axes, int count, int ndim, uint64_t *set);

/* An axis or a tuple of them, as a set. None and nullptr mean all. */
int parse_axes(PyObject *object, int ndim, uint64_t *axes);

PyObject *tuple_of_integers(const int64_t *values, int count, int64_t factor);

/* A NumPy array with the shape and strides of `layout`: a read-only one whose first element is at
 * `first`, or with nullptr a new one, for which the layout is dense. */
PyObject *numpy_array_like(DType dtype, const Layout *layout, void *first);

/* A new reference. */
PyObject *import_attribute(const char *module_name, const char *name);
