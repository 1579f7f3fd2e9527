/* cudarray.ndarray and cudarray.scalar.
 *
 * Python code may write to any array, and only values with handles are kept safe from that. So a
 * function first converts all its arguments, and only then reads nodes. */
#pragma once

#include "graph/storage.h"
#include "python/arguments.h"

/* The layout never changes. */
typedef struct {
    PyObject_VAR_HEAD
    View view;
    Storage own;       /* unless the array is a view of `base` */
    PyObject *base;    /* the array with the storage; in that one, the owner of borrowed memory */
    PyObject *mirrors; /* nullptr, or what memory/mirror.h keeps of the exports of `own` */
    PyObject *weak_references;
    bool writeable;
    bool is_immutable;    /* the memory is borrowed from an owner that forbids writing */
    int64_t dimensions[]; /* the shape, then the strides */
} Array;

typedef struct {
    PyObject_HEAD
    DType dtype;
    Device device;
    Node *value; /* a handle; nullptr once `item` is known */
    Item item;
} Scalar;

extern PyTypeObject *generic_type; /* the base of the two, which has their arithmetic */
extern PyTypeObject *array_type;
extern PyTypeObject *scalar_type;

static inline bool is_array(PyObject *object)
{
    return Py_IS_TYPE(object, array_type);
}

static inline bool is_scalar(PyObject *object)
{
    return Py_IS_TYPE(object, scalar_type);
}

/* One of ours, or a plain Python int or float. */
static inline bool is_familiar(PyObject *object)
{
    return is_array(object) || is_scalar(object) || PyFloat_CheckExact(object) ||
           PyLong_CheckExact(object);
}

/* These three take over `node`, and pass on nullptr. It is not a constant. */
PyObject *array_from_node(Node *node);
PyObject *scalar_from_node(Node *node);
PyObject *result_from_node(Node *node); /* a scalar if it has no axes */

/* Takes over `node`, and returns one that a handle may point at. */
Node *node_for_handle(Node *node);

/* Another view of the storage of `source`. */
PyObject *array_view(Array *source, DType dtype, const Layout *layout);

/* An array over memory that `owner` keeps alive, shared for good. `first` is the element at the
 * origin, on `side`; the offset of `layout` is ignored. */
PyObject *array_borrow(DType dtype, Device device, Side side, char *first, const Layout *layout,
                       PyObject *owner, bool is_immutable);

/* Raises ValueError if the array is read-only. */
int array_check_writeable(const Array *array);

/* For PyArg_ParseTuple's "O&": stores a borrowed Array *. */
int array_converter(PyObject *object, void *array);

PyObject *scalar_from_item(DType dtype, Device device, const Item *item);

/* Computes the scalar's item if it is not known yet. */
int scalar_resolve(Scalar *scalar);

/* A Python bool, int, float or complex. */
PyObject *item_to_python(DType dtype, const Item *item);

int generic_type_create(void);
int array_type_create(void);
int scalar_type_create(void);
