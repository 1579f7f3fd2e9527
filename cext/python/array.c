#include "python/array.h"

#include <structmember.h>

#include "core/gate.h"
#include "core/recycle.h"
#include "graph/record.h"
#include "python/buffer.h"
#include "python/index.h"
#include "python/number.h"
#include "python/runtime.h"

PyTypeObject *array_type;
static Recycler recycler; /* by rank */

static Array *allocate_array(DType dtype, const Layout *layout)
{
    size_t bytes = sizeof(Array) + 2 * sizeof(int64_t) * layout->ndim;
    Array *array = recycler_take(&recycler, layout->ndim, bytes);
    if (!array)
        return nullptr;
    PyObject_InitVar((PyVarObject *)array, array_type, layout->ndim);
    array->view.storage = &array->own;
    array->view.dtype = dtype;
    array->view.layout.shape = array->dimensions;
    array->view.layout.strides = array->dimensions + layout->ndim;
    layout_copy(&array->view.layout, layout);
    array->own.value = nullptr;
    array->base = nullptr;
    array->mirrors = nullptr;
    array->weak_references = nullptr;
    array->writeable = true;
    array->is_immutable = false;
    return array;
}

Node *node_for_handle(Node *node)
{
    /* A view would keep all of its operand alive, and exported memory belongs to one storage. */
    if (!node ||
        (node->kind != NODE_VIEW && (node->kind != NODE_BLOCK || !node_reads_shared(node))))
        return node;
    Node *copy = record_copy(node, node->device, &node->layout);
    node_release(node);
    return copy;
}

PyObject *array_from_node(Node *node)
{
    node = node_for_handle(node);
    if (!node)
        return nullptr;
    bool reads_shared = node_reads_shared(node);
    Array *array = allocate_array(node->dtype, &node->layout);
    int status = array ? handle_settle(&array->own.value, node) : -1;
    node_release(node);
    if (status < 0 || (reads_shared && warn_of_forced_uploads() < 0))
        Py_CLEAR(array);
    return (PyObject *)array;
}

PyObject *result_from_node(Node *node)
{
    return node && node->layout.ndim == 0 ? scalar_from_node(node) : array_from_node(node);
}

FLATTENED PyObject *array_view(Array *source, DType dtype, const Layout *layout)
{
    Array *array = allocate_array(dtype, layout);
    if (!array)
        return nullptr;
    array->view.storage = source->view.storage;
    array->base = Py_NewRef(source->own.value ? (PyObject *)source : source->base);
    array->writeable = source->writeable;
    array->is_immutable = source->is_immutable;
    return (PyObject *)array;
}

PyObject *array_borrow(DType dtype, Device device, Side side, char *first, const Layout *layout,
                       PyObject *owner, bool is_immutable)
{
    Array *array = allocate_array(dtype, layout);
    if (!array)
        return nullptr;
    array->view.layout.offset = 0;
    Range span = layout_size(layout) > 0 ? layout_span(&array->view.layout) : (Range){0, 0};
    /* A device block starts where the widest dtype could, so that offsets tell what is aligned. */
    if (side == SIDE_DEVICE)
        span.start -= ((intptr_t)first / itemsize(dtype) + span.start) %
                      (itemsize(COMPLEX128) / itemsize(dtype));
    array->view.layout.offset = -span.start;
    int64_t count = span.end - span.start;
    gate_pass();
    Block *block =
        block_borrow(device, side, first + span.start * itemsize(dtype), count * itemsize(dtype));
    Node *node = node_from_block(block, dtype, &(Layout){1, 0, &count, (int64_t[]){1}});
    if (!node) {
        Py_DECREF(array);
        return nullptr;
    }
    handle_set(&array->own.value, node);
    node_release(node);
    array->base = Py_NewRef(owner);
    array->writeable = !is_immutable;
    array->is_immutable = is_immutable;
    return (PyObject *)array;
}

int array_check_writeable(const Array *array)
{
    if (array->writeable)
        return 0;
    PyErr_SetString(PyExc_ValueError, "assignment destination is read-only");
    return -1;
}

int array_converter(PyObject *object, void *array)
{
    if (!is_array(object)) {
        PyErr_Format(PyExc_TypeError, "expected a cudarray.ndarray, not %s",
                     Py_TYPE(object)->tp_name);
        return 0;
    }
    *(PyObject **)array = object;
    return 1;
}

static void array_dealloc(Array *self)
{
    if (self->weak_references)
        PyObject_ClearWeakRefs((PyObject *)self);
    Py_XDECREF(self->mirrors);
    handle_set(&self->own.value, nullptr);
    Py_XDECREF(self->base);
    recycler_give(&recycler, self->view.layout.ndim, self);
    Py_DECREF(array_type);
}

static PyObject *get_base(Array *self, void *Py_UNUSED(closure))
{
    return Py_NewRef(self->base ? self->base : Py_None);
}

static PyObject *get_offset(Array *self, void *Py_UNUSED(closure))
{
    return PyLong_FromLongLong(self->view.layout.offset * itemsize(self->view.dtype));
}

static PyObject *get_writeable(Array *self, void *Py_UNUSED(closure))
{
    return PyBool_FromLong(self->writeable);
}

static int set_writeable(Array *self, PyObject *value, void *Py_UNUSED(closure))
{
    bool writeable = self->writeable;
    if (parse_flag(value, &writeable) < 0)
        return -1;
    if (writeable && self->is_immutable) {
        PyErr_SetString(PyExc_ValueError,
                        "cannot make this array writeable: the owner of its memory forbids it");
        return -1;
    }
    self->writeable = writeable;
    return 0;
}

static PyObject *is_contiguous(Array *self, PyObject *name)
{
    char order = 'C';
    if (parse_order(name, "CF", &order) < 0)
        return nullptr;
    return PyBool_FromLong(layout_is_contiguous(&self->view.layout, order));
}

static PyObject *shares_storage(Array *self, PyObject *other)
{
    return PyBool_FromLong(is_array(other) && ((Array *)other)->view.storage == self->view.storage);
}

int array_type_create(void)
{
    static PyGetSetDef attributes[] = {
        {"base", (getter)get_base, nullptr, "The object whose memory this array shares, or None.",
         nullptr},
        {"_writeable", (getter)get_writeable, (setter)set_writeable, nullptr, nullptr},
        {"_offset", (getter)get_offset, nullptr, nullptr, nullptr},
        {nullptr},
    };
    static PyMemberDef members[] = {
        {"__weaklistoffset__", T_PYSSIZET, offsetof(Array, weak_references), READONLY, nullptr},
        {nullptr},
    };
    static PyMethodDef methods[] = {
        {"_is_contiguous", (PyCFunction)is_contiguous, METH_O, nullptr},
        {"_shares_storage", (PyCFunction)shares_storage, METH_O, nullptr},
        {nullptr},
    };
    PyType_Slot slots[] = {
        {Py_tp_doc, "An N-dimensional array with a device buffer and a host mirror."},
        {Py_tp_dealloc, array_dealloc},
        {Py_tp_getset, attributes},
        {Py_tp_members, members},
        {Py_tp_methods, methods},
        {Py_tp_iter, array_iterate},
        {Py_mp_length, array_length},
        {Py_mp_subscript, array_get},
        {Py_mp_ass_subscript, array_set},
        {Py_sq_length, array_length},
        {Py_sq_item, array_get_row},
        {Py_bf_getbuffer, array_get_buffer},
        {Py_bf_releasebuffer, array_release_buffer},
        {Py_nb_inplace_matrix_multiply, matmul_in_place},
        {Py_nb_inplace_power, power_in_place},
#define IN_PLACE_SLOT(slot, op) {Py_nb_inplace_##slot, slot##_in_place},
        OPERATORS(IN_PLACE_SLOT){0, nullptr},
    };
    PyType_Spec spec = {"cudarray.ndarray", sizeof(Array), 2 * sizeof(int64_t),
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    array_type = (PyTypeObject *)PyType_FromSpecWithBases(&spec, (PyObject *)generic_type);
    return array_type ? 0 : -1;
}
