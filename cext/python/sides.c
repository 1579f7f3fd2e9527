#include "python/sides.h"

#include "core/gate.h"
#include "graph/host.h"
#include "graph/placement.h"
#include "graph/run.h"
#include "memory/coherence.h"
#include "memory/device.h"
#include "python/create.h"
#include "python/runtime.h"
#include "python/topic.h"

static int fill_numpy(const Array *array, PyArrayObject *target)
{
    /* Another thread could reshape the target while the GIL is released. */
    int64_t strides[MAX_DIMS];
    for (int axis = 0; axis < PyArray_NDIM(target); axis++)
        strides[axis] = PyArray_STRIDE(target, axis);
    return view_to_host(&array->view, (HostView){PyArray_DATA(target), strides});
}

PyObject *array_to_numpy(const Array *array)
{
    const Layout *model = &array->view.layout;
    LOCAL_LAYOUT(layout);
    layout_copy(&layout, model);
    layout_make_dense_like(&layout, &model, 1);
    PyObject *host = numpy_array_like(array->view.dtype, &layout, nullptr);
    if (host && fill_numpy(array, (PyArrayObject *)host) < 0)
        Py_CLEAR(host);
    return host;
}

static int copy_to_numpy(const Array *array, PyObject *object)
{
    if (!PyArray_Check(object)) {
        PyErr_Format(PyExc_TypeError, "out must be a NumPy array, not %s",
                     Py_TYPE(object)->tp_name);
        return -1;
    }
    PyArrayObject *out = (PyArrayObject *)object;
    PyArray_Descr *descriptor = descriptor_of(array->view.dtype);
    if (PyArray_FailUnlessWriteable(out, "out") < 0)
        return -1;
    Layout shape = {.ndim = PyArray_NDIM(out), .shape = PyArray_DIMS(out)};
    if (!layout_same_shape(&shape, &array->view.layout)) {
        PyErr_Format(PyExc_ValueError, "cannot copy shape %s into out of shape %s",
                     shape_text(&array->view.layout).text, shape_text(&shape).text);
        return -1;
    }
    if (!PyArray_CanCastTypeTo(descriptor, PyArray_DESCR(out), NPY_SAME_KIND_CASTING)) {
        PyErr_Format(PyExc_TypeError, "cannot copy %S into out of dtype %S", descriptor,
                     PyArray_DESCR(out));
        return -1;
    }
    /* If the array is exported, `out` may be a view of its own mirror. */
    if (PyArray_EquivTypes(descriptor, PyArray_DESCR(out)) &&
        !node_reads_shared(array->view.storage->value))
        return fill_numpy(array, out);
    PyObject *copy = array_to_numpy(array);
    int status = copy ? PyArray_CopyInto(out, (PyArrayObject *)copy) : -1;
    Py_XDECREF(copy);
    return status;
}

static PyObject *to_numpy(PyObject *self, PyObject *const *args, Py_ssize_t count,
                          PyObject *keywords)
{
    PyObject *out = nullptr;
    if (parse_call("to_numpy", (Call){args, count, keywords}, (const char *[]){"out", nullptr}, 0,
                   &out) < 0)
        return nullptr;
    Array *array = (Array *)array_from_object(self, DTYPE_COUNT, nullptr);
    if (!array)
        return nullptr;
    PyObject *result = nullptr;
    if (!is_given(out))
        result = array_to_numpy(array);
    else if (copy_to_numpy(array, out) == 0)
        result = Py_NewRef(out);
    Py_DECREF(array);
    return result;
}

/* False if the elements are not native, aligned and a whole number of items apart. */
static bool layout_of_numpy(Layout *layout, PyArrayObject *host)
{
    int64_t size = PyArray_ITEMSIZE(host);
    bool usable = PyArray_ISNOTSWAPPED(host) && PyArray_ISALIGNED(host);
    for (int axis = 0; axis < PyArray_NDIM(host); axis++) {
        usable &= PyArray_DIM(host, axis) <= 1 || PyArray_STRIDE(host, axis) % size == 0;
        layout_append(layout, PyArray_DIM(host, axis), PyArray_STRIDE(host, axis) / size);
    }
    return usable;
}

static PyObject *adopt(PyArrayObject *host, PyObject *device_name)
{
    DType dtype = BOOL;
    Device device = DEVICE_CPU;
    if (parse_device(device_name, &device) < 0 ||
        dtype_from_descriptor(PyArray_DESCR(host), &dtype) < 0)
        return nullptr;
    LOCAL_LAYOUT(layout);
    if (!layout_of_numpy(&layout, host))
        return PyErr_Format(PyExc_ValueError,
                            "memory that is unaligned or in the other byte order needs copy=True");
    return array_borrow(dtype, device, SIDE_HOST, PyArray_DATA(host), &layout, (PyObject *)host,
                        !PyArray_ISWRITEABLE(host));
}

static PyObject *from_numpy(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                            PyObject *keywords)
{
    PyObject *values[3];
    bool copies = true;
    if (parse_call("from_numpy", (Call){args, count, keywords},
                   (const char *[]){"array", "copy", "device", nullptr}, 1, values) < 0 ||
        parse_flag(values[1], &copies) < 0)
        return nullptr;
    if (!copies && !PyArray_Check(values[0]))
        return PyErr_Format(PyExc_TypeError, "copy=False needs a NumPy array, not %s",
                            Py_TYPE(values[0])->tp_name);
    if (!copies)
        return adopt((PyArrayObject *)values[0], values[2]);
    Array *array = (Array *)array_from_object(values[0], DTYPE_COUNT, values[2]);
    if (array && ((PyObject *)array == values[0] || array->base))
        Py_SETREF(array, (Array *)array_copy(array, array->view.dtype, 'K'));
    return (PyObject *)array;
}

static PyObject *take_over(PyObject *Py_UNUSED(module), PyObject *object)
{
    DType dtype = BOOL;
    if (!PyArray_CheckExact(object))
        return PyErr_Format(PyExc_TypeError, "expected a NumPy array, not %s",
                            Py_TYPE(object)->tp_name);
    PyArrayObject *host = (PyArrayObject *)object;
    if (dtype_from_descriptor(PyArray_DESCR(host), &dtype) < 0)
        return nullptr;
    LOCAL_LAYOUT(layout);
    if (!PyArray_CHKFLAGS(host, NPY_ARRAY_OWNDATA | NPY_ARRAY_WRITEABLE) ||
        !layout_of_numpy(&layout, host) || !layout_is_dense(&layout))
        Py_RETURN_NONE;
    gate_pass();
    return array_from_node(node_from_block(
        block_adopt(object, PyArray_DATA(host), PyArray_NBYTES(host)), dtype, &layout));
}

static PyObject *make_valid(const Array *self, Side side)
{
    Block *block = storage_block(self->view.storage);
    if (!block)
        return nullptr;
    if (block->device == DEVICE_CUDA && layout_size(&self->view.layout) > 0 &&
        block_read(block, side, fine_runs_of(&self->view.layout, itemsize(self->view.dtype))) < 0)
        return nullptr;
    Py_RETURN_NONE;
}

static PyObject *upload(Array *self, PyObject *Py_UNUSED(unused))
{
    return make_valid(self, SIDE_DEVICE);
}

static PyObject *download(Array *self, PyObject *Py_UNUSED(unused))
{
    return make_valid(self, SIDE_HOST);
}

static PyObject *release(Array *self, PyObject *name)
{
    bool is_host = PyUnicode_Check(name) && PyUnicode_CompareWithASCIIString(name, "host") == 0;
    if (!is_host &&
        !(PyUnicode_Check(name) && PyUnicode_CompareWithASCIIString(name, "device") == 0))
        return PyErr_Format(PyExc_ValueError, "the side to release is 'host' or 'device', not %R",
                            name);
    Block *block = storage_block(self->view.storage);
    if (!block)
        return nullptr;
    Side side = is_host ? SIDE_HOST : SIDE_DEVICE;
    const Layout *layout = &self->view.layout;
    if (layout_size(layout) == 0)
        Py_RETURN_NONE;
    Runs runs = fine_runs_of(layout, itemsize(self->view.dtype));
    block_retain(block);
    int status =
        runs.length == block->size ? block_evict(block, side) : block_evict_part(block, side, runs);
    block_release(block);
    if (status < 0 || (!is_host && block->device == DEVICE_CUDA && device_trim() < 0))
        return nullptr;
    Py_RETURN_NONE;
}

static long long valid_bytes(const View *view, Side side)
{
    const Node *value = view->storage->value;
    int64_t bytes = layout_size(&view->layout) * itemsize(view->dtype);
    if (node_is_pending(value) || bytes == 0 || !value->block->data[side])
        return 0;
    return bytes -
           ranges_overlap_view(&value->block->stale[side], &view->layout, itemsize(view->dtype));
}

static PyObject *residency(Array *self, PyObject *Py_UNUSED(unused))
{
    gate_pass();
    return Py_BuildValue("LL", valid_bytes(&self->view, SIDE_HOST),
                         valid_bytes(&self->view, SIDE_DEVICE));
}

static PyObject *suits_host(PyObject *Py_UNUSED(module), PyObject *object)
{
    Array *array = nullptr;
    if (!array_converter(object, (void *)&array))
        return nullptr;
    const View *view = &array->view;
    if (view_device(view) == DEVICE_CPU || layout_size(&view->layout) == 0)
        Py_RETURN_TRUE;
    if (layout_size(&view->layout) >= host_below)
        Py_RETURN_FALSE;
    return storage_block(view->storage) ? PyBool_FromLong(view_is_fresh(view, SIDE_HOST)) : nullptr;
}

const Topic sides_topic = {
    .functions =
        (PyMethodDef[]){
            {"take_over", take_over, METH_O,
             DOC("take_over($module, array, /)", "A CPU array in the memory of a NumPy array that "
                                                 "nothing else will use, or None.")},
            {"suits_host", suits_host, METH_O,
             DOC("suits_host($module, a, /)",
                 "Whether `a` is on the CPU, is empty, or is small and valid in its mirror.")},
            {"from_numpy", FASTCALL(from_numpy),
             DOC("from_numpy($module, array, copy=True, device=None)",
                 "A copy of a NumPy array. With copy=False, its memory becomes the host mirror and "
                 "stays shared.")},
            {nullptr},
        },
    .generic_methods =
        (PyMethodDef[]){
            {"to_numpy", FASTCALL(to_numpy),
             DOC("to_numpy($self, /, out=None)",
                 "An independent NumPy array of the values, or `out` filled with them.")},
            {nullptr},
        },
    .array_methods =
        (PyMethodDef[]){
            {"upload", (PyCFunction)upload, METH_NOARGS,
             DOC("upload($self, /)", "Makes this view's bytes valid on the device now.")},
            {"download", (PyCFunction)download, METH_NOARGS,
             DOC("download($self, /)", "Makes this view's bytes valid on the host now.")},
            {"release", (PyCFunction)release, METH_O,
             DOC("release($self, side, /)",
                 "Gives back the array's 'host' or 'device' memory; of a large mirror, only this "
                 "view's pages. The values survive.")},
            {"_residency", (PyCFunction)residency, METH_NOARGS, nullptr},
            {nullptr},
        },
};
