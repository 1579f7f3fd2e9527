/* The base of `flatiter`, which reaches single elements. cudarray/_flat.py adds the rest. */
#include "python/create.h"
#include "python/index.h"
#include "python/topic.h"

#include <structmember.h>

typedef struct {
    PyObject_HEAD
    Array *base;
    Py_ssize_t index; /* of the next element */
} FlatElements;

static PyObject *no_axes; /* the key of the element of a 0-d array */

static PyObject *flat_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(kwargs))
{
    PyObject *object = nullptr;
    if (!PyArg_UnpackTuple(args, "flatiter", 1, 1, &object))
        return nullptr;
    FlatElements *self = (FlatElements *)type->tp_alloc(type, 0);
    if (!self)
        return nullptr;
    self->base = (Array *)array_from_object(object, DTYPE_COUNT, nullptr);
    if (!self->base)
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void flat_dealloc(FlatElements *self)
{
    PyTypeObject *type = Py_TYPE(self);
    Py_XDECREF(self->base);
    type->tp_free(self);
    Py_DECREF(type);
}

static Py_ssize_t flat_length(FlatElements *self)
{
    return layout_size(&self->base->view.layout);
}

/* A 0-d view of the element at `index` in row-major order. */
static Array *view_at(FlatElements *self, int64_t index)
{
    const View *view = &self->base->view;
    LOCAL_LAYOUT(element);
    element.offset = view->layout.offset;
    if (offset_of_flat_position(&view->layout, index, &element.offset) < 0)
        return nullptr;
    return (Array *)array_view(self->base, view->dtype, &element);
}

static Array *view_at_key(FlatElements *self, PyObject *key)
{
    int64_t index = PyNumber_AsSsize_t(key, PyExc_IndexError);
    return index == -1 && PyErr_Occurred() ? nullptr : view_at(self, index);
}

/* Takes over `element`, and passes on nullptr. */
static PyObject *value_of(Array *element)
{
    PyObject *value = element ? array_get(element, no_axes) : nullptr;
    Py_XDECREF(element);
    return value;
}

static PyObject *flat_next(FlatElements *self)
{
    return self->index < flat_length(self) ? value_of(view_at(self, self->index++)) : nullptr;
}

static PyObject *flat_get(FlatElements *self, PyObject *key)
{
    if (is_integer_key(key))
        return value_of(view_at_key(self, key));
    return PyObject_CallMethod((PyObject *)self, "_get_several", "(O)", key);
}

static int flat_set(FlatElements *self, PyObject *key, PyObject *value)
{
    if (!value) {
        PyErr_SetString(PyExc_TypeError, "cannot delete the elements of a flat iterator");
        return -1;
    }
    if (is_integer_key(key)) {
        Array *element = view_at_key(self, key);
        int status = element ? array_set(element, no_axes, value) : -1;
        Py_XDECREF(element);
        return status;
    }
    PyObject *result = PyObject_CallMethod((PyObject *)self, "_set_several", "OO", key, value);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

static int start(PyObject *module)
{
    static PyMemberDef members[] = {
        {"base", T_OBJECT_EX, offsetof(FlatElements, base), READONLY, "The array."},
        {"index", T_PYSSIZET, offsetof(FlatElements, index), READONLY,
         "The flat index of the next element."},
        {nullptr},
    };
    PyType_Slot slots[] = {
        {Py_tp_new, flat_new},
        {Py_tp_dealloc, flat_dealloc},
        {Py_tp_members, members},
        {Py_tp_iter, PyObject_SelfIter},
        {Py_tp_iternext, flat_next},
        {Py_mp_length, flat_length},
        {Py_mp_subscript, flat_get},
        {Py_mp_ass_subscript, flat_set},
        {0, nullptr},
    };
    PyType_Spec spec = {"cudarray._core.flat_elements", sizeof(FlatElements), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
    no_axes = PyTuple_New(0);
    PyObject *type = no_axes ? PyType_FromSpec(&spec) : nullptr;
    int status = PyModule_AddObjectRef(module, "flat_elements", type);
    Py_XDECREF(type);
    return status;
}

const Topic flat_topic = {.start = start};
