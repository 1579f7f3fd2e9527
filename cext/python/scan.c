/* Running folds along an axis, and folds of runs of rows. */
#include "cpu/indexing.h"
#include "gpu/indexing.h"
#include "graph/placement.h"
#include "python/create.h"
#include "python/libraries.h"
#include "python/promotion.h"
#include "python/topic.h"
#include "python/ufunc.h"

static bool may_scan(Op op)
{
    return op_is_foldable(op) || op == OP_logaddexp || op == OP_logaddexp2;
}

/* The two accesses are the source and the target, which lie alike. */
static int run_scan(Op op, int axis, Access *accesses)
{
    const Layout *layout = &accesses[1].view->layout;
    int64_t size = layout_size(layout);
    Side side = SIDE_HOST;
    if (accesses_begin_nearby(accesses, 2, size, &side) < 0)
        return -1;
    int64_t columns = layout->shape[axis] == 1 ? 1 : layout->strides[axis];
    Scan scan = {.op = op,
                 .source_dtype = accesses[0].view->dtype,
                 .dtype = accesses[1].view->dtype,
                 .source = accesses[0].data,
                 .target = accesses[1].data,
                 .rows = size / columns,
                 .columns = columns,
                 .length = layout->shape[axis]};
    return accesses_end(accesses, 2, side, (side == SIDE_HOST ? cpu_scan : gpu_scan)(&scan));
}

static PyObject *scan_dense(Op op, const View *source, int axis, DType dtype)
{
    Array *result =
        (Array *)array_from_node(node_for_result(dtype, view_device(source), &source->layout));
    if (!result || layout_size(&source->layout) == 0)
        return (PyObject *)result;
    Access accesses[] = {{.view = source, .mode = ACCESS_READ},
                         {.view = &result->view, .mode = ACCESS_OVERWRITE}};
    if (run_scan(op, axis, accesses) < 0)
        Py_CLEAR(result);
    return (PyObject *)result;
}

static PyObject *scan(PyObject *Py_UNUSED(module), PyObject *args)
{
    Ufunc *ufunc = nullptr;
    Array *array = nullptr;
    Py_ssize_t given_axis = 0;
    PyObject *given_dtype = nullptr;
    if (!PyArg_ParseTuple(args, "O!O&nO:scan", ufunc_type, &ufunc, array_converter, &array,
                          &given_axis, &given_dtype))
        return nullptr;
    if (!may_scan(ufunc->op))
        Py_RETURN_NOTIMPLEMENTED;
    const View *view = &array->view;
    DType dtype = view->dtype;
    int axis = normalise_axis(given_axis, view->layout.ndim);
    if (axis < 0 || parse_dtype(given_dtype, &dtype) < 0 || check_has_loop(ufunc->op, dtype) < 0 ||
        warn_of_cast(view->dtype, dtype) < 0)
        return nullptr;
    if (layout_is_dense(&view->layout))
        return scan_dense(ufunc->op, view, axis, dtype);
    Array *dense = (Array *)array_copy(array, view->dtype, 'K');
    PyObject *result = dense ? scan_dense(ufunc->op, &dense->view, axis, dtype) : nullptr;
    Py_XDECREF(dense);
    return result;
}

static int check_runs(const View *rows, const View *labels, const View *target)
{
    if (is_integer(labels->dtype) && rows->layout.ndim == 2 && target->layout.ndim == 2 &&
        rows->layout.shape[0] == layout_size(&labels->layout) &&
        rows->layout.shape[1] == target->layout.shape[1])
        return 0;
    PyErr_SetString(PyExc_ValueError,
                    "expected two matrices of one width, and a label for each row");
    return -1;
}

static PyObject *fold_runs(PyObject *Py_UNUSED(module), PyObject *args)
{
    Ufunc *ufunc = nullptr;
    Array *rows = nullptr;
    Array *labels = nullptr;
    PyObject *given_dtype = nullptr;
    Array *target = nullptr;
    int updates = 0;
    if (!PyArg_ParseTuple(args, "O!O&O&OO&p:fold_runs", ufunc_type, &ufunc, packed_array_converter,
                          &rows, packed_array_converter, &labels, &given_dtype,
                          packed_array_converter, &target, &updates))
        return nullptr;
    if (!may_scan(ufunc->op))
        Py_RETURN_FALSE;
    DType dtype = rows->view.dtype;
    Access accesses[] = {
        {.view = &rows->view, .mode = ACCESS_READ},
        {.view = &labels->view, .mode = ACCESS_READ},
        {.view = &target->view, .mode = updates ? ACCESS_UPDATE : ACCESS_OVERWRITE}};
    if (parse_dtype(given_dtype, &dtype) < 0 || check_has_loop(ufunc->op, dtype) < 0 ||
        warn_of_cast(rows->view.dtype, dtype) < 0 || array_check_writeable(target) < 0 ||
        check_runs(&rows->view, &labels->view, &target->view) < 0 ||
        accesses_begin(accesses, 3, SIDE_DEVICE) < 0)
        return nullptr;
    const int64_t *shape = rows->view.layout.shape;
    RunFold runs = {.scan = {.op = ufunc->op,
                             .source_dtype = rows->view.dtype,
                             .dtype = dtype,
                             .source = accesses[0].data,
                             .target = accesses[2].data,
                             .rows = shape[0],
                             .columns = shape[1],
                             .length = shape[0]},
                    .labels = accesses[1].data,
                    .label_dtype = labels->view.dtype,
                    .target_dtype = target->view.dtype,
                    .target_rows = target->view.layout.shape[0],
                    .updates = updates};
    int status = accesses_end(accesses, 3, SIDE_DEVICE, gpu_fold_runs(&runs));
    return status < 0 ? nullptr : Py_NewRef(Py_True);
}

const Topic scan_topic = {
    .functions =
        (PyMethodDef[]){
            {"scan", scan, METH_VARARGS,
             DOC("scan($module, function, a, axis, dtype, /)", "The running fold along an axis.")},
            {"fold_runs", fold_runs, METH_VARARGS,
             DOC("fold_runs($module, function, rows, labels, dtype, target, updates, /)",
                 "Folds the rows with each label into that row of `target`.")},
            {nullptr},
        },
};
