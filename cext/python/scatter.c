/* Stores rows at computed offsets, or at indices along the first axis. */
#include "cpu/indexing.h"
#include "gpu/indexing.h"
#include "graph/placement.h"
#include "python/create.h"
#include "python/topic.h"

static int parse_mode(const char *name, DType dtype, ScatterMode *mode)
{
    if (strcmp(name, "distinct") == 0) {
        *mode = SCATTER_DISTINCT;
    } else if (strcmp(name, "last") == 0) {
        *mode = SCATTER_LAST_WINS;
    } else if (strcmp(name, "add") == 0 && is_integer(dtype) &&
               itemsize(dtype) >= itemsize(INT32)) {
        *mode = SCATTER_ADD;
    } else {
        PyErr_Format(PyExc_ValueError, "cannot scatter %s by '%s'", dtypes[dtype].name, name);
        return -1;
    }
    return 0;
}

static int check_operands(const View *target, const View *keys, const View *values)
{
    if (keys->dtype == INT64 && layout_is_contiguous(&keys->layout, 'C') &&
        values->dtype == target->dtype && values->layout.ndim == 2 &&
        values->layout.shape[0] == layout_size(&keys->layout) &&
        view_device(keys) == view_device(target) && view_device(values) == view_device(target))
        return 0;
    PyErr_SetString(PyExc_ValueError, "scatter needs a row of values for each int64 key");
    return -1;
}

/* The offsets from which a whole row stays within the memory of `target`. */
static Range allowed_offsets(const Layout *target, int64_t columns, int64_t stride)
{
    Range span = layout_span(target);
    int64_t reach = (columns - 1) * stride;
    int64_t start = span.start - target->offset - min64(reach, 0);
    return (Range){start, max64(start, span.end - target->offset - max64(reach, 0))};
}

/* Says what the keys mean: offsets if there is a `stride`, and otherwise indices. */
static int address_rows(Scatter *scatter, const Layout *target, PyObject *stride)
{
    if (stride != Py_None) {
        scatter->stride = PyLong_AsLongLong(stride);
        scatter->key_stride = 1;
        scatter->allowed = allowed_offsets(target, scatter->columns, scatter->stride);
        return PyErr_Occurred() ? -1 : 0;
    }
    if (target->ndim != 2 || target->shape[1] != scatter->columns) {
        PyErr_Format(PyExc_ValueError, "shape %s does not have rows of %lld",
                     shape_text(target).text, (long long)scatter->columns);
        return -1;
    }
    scatter->stride = target->strides[1];
    scatter->key_stride = target->strides[0];
    scatter->wrap = target->shape[0];
    scatter->allowed = (Range){0, target->shape[0]};
    return 0;
}

static int run_scatter(Scatter *scatter, const View *target, const View *keys, const View *values)
{
    Access accesses[] = {{.view = keys, .mode = ACCESS_READ},
                         {.view = values, .mode = ACCESS_READ},
                         {.view = target, .mode = ACCESS_UPDATE}};
    Side side = SIDE_HOST;
    if (accesses_begin_nearby(accesses, 3, layout_size(&values->layout), &side) < 0)
        return -1;
    scatter->keys = (int64_t *)accesses[0].data;
    scatter->values = accesses[1].data;
    scatter->target = accesses[2].data;
    memcpy(scatter->value_strides, values->layout.strides, sizeof scatter->value_strides);
    int status = 0;
    if (side == SIDE_HOST)
        cpu_scatter(scatter);
    else
        status = gpu_scatter(scatter);
    return accesses_end(accesses, 3, side, status);
}

/* `operand` itself, or a copy if writing to `target` might change it. */
static Array *apart_from(Array *operand, const View *target)
{
    const Storage *storage = operand->view.storage;
    if (storage == target->storage ||
        (node_reads_shared(storage->value) && node_reads_shared(target->storage->value)))
        return (Array *)array_copy(operand, operand->view.dtype, 'C');
    return (Array *)Py_NewRef(operand);
}

static PyObject *scatter_rows(PyObject *Py_UNUSED(module), PyObject *args)
{
    Array *array = nullptr;
    Array *keys = nullptr;
    Array *values = nullptr;
    PyObject *stride = nullptr;
    const char *mode = nullptr;
    Scatter scatter = {};
    if (!PyArg_ParseTuple(args, "O&O&O&Os:scatter", array_converter, &array, array_converter, &keys,
                          array_converter, &values, &stride, &mode) ||
        array_check_writeable(array) < 0 ||
        parse_mode(mode, array->view.dtype, &scatter.mode) < 0 ||
        check_operands(&array->view, &keys->view, &values->view) < 0)
        return nullptr;
    if (layout_size(&values->view.layout) == 0 || layout_size(&array->view.layout) == 0)
        Py_RETURN_NONE;
    scatter.item_bytes = itemsize(array->view.dtype);
    scatter.rows = values->view.layout.shape[0];
    scatter.columns = values->view.layout.shape[1];
    if (address_rows(&scatter, &array->view.layout, stride) < 0)
        return nullptr;
    keys = apart_from(keys, &array->view);
    values = keys ? apart_from(values, &array->view) : nullptr;
    int status = values ? run_scatter(&scatter, &array->view, &keys->view, &values->view) : -1;
    Py_XDECREF(keys);
    Py_XDECREF(values);
    return status < 0 ? nullptr : Py_NewRef(Py_None);
}

const Topic scatter_topic = {
    .functions =
        (PyMethodDef[]){
            {"scatter", scatter_rows, METH_VARARGS,
             DOC("scatter($module, a, keys, values, stride, mode, /)",
                 "Stores each row of `values` where its key says.")},
            {nullptr},
        },
};
