/* Reductions, as functions and as methods. */
#include "python/create.h"
#include "python/elementwise.h"
#include "python/reduction.h"
#include "python/topic.h"
#include "python/ufunc.h"

/* The arguments that any reduction may have, nullptr where one has not. */
typedef struct {
    PyObject *a;
    PyObject *axis;
    PyObject *dtype;
    PyObject *out;
    PyObject *keepdims;
    PyObject *initial;
    PyObject *where;
} Arguments;

typedef Node *(*Recorder)(Op op, Request *request);

static int open_request(Request *request, const Arguments *arguments)
{
    Operand *source = &request->source;
    if (operand_open(source, arguments->a, DTYPE_COUNT) < 0 ||
        operand_fix(source, operand_default_dtype(source)) < 0 ||
        parse_axes(arguments->axis, operand_ndim(source), &request->axes) < 0 ||
        parse_dtype(arguments->dtype, &request->dtype) < 0 ||
        parse_flag(arguments->keepdims, &request->keepdims) < 0 ||
        mask_open(&request->mask, arguments->where) < 0)
        return -1;
    if (is_given(arguments->out) && (!array_converter(arguments->out, (void *)&request->out) ||
                                     array_check_writeable(request->out) < 0))
        return -1;
    if (is_given(arguments->initial) &&
        operand_open(&request->initial, arguments->initial, DTYPE_COUNT) < 0)
        return -1;
    if (request->initial.object && operand_ndim(&request->initial) > 0) {
        PyErr_SetString(PyExc_ValueError, "'initial' must be a scalar");
        return -1;
    }
    Operand present[3] = {*source};
    int count = 1;
    if (request->mask.object)
        present[count++] = request->mask;
    if (request->initial.object)
        present[count++] = request->initial;
    return operands_device(present, count, request->out ? &request->out->view : nullptr,
                           &request->device);
}

static PyObject *deliver_reduction(Node *result, Array *out)
{
    if (!result || layout_same_shape(&result->layout, &out->view.layout))
        return deliver(result, out);
    PyErr_Format(PyExc_ValueError, "the result has shape %s, but out has shape %s",
                 shape_text(&result->layout).text, shape_text(&out->view.layout).text);
    node_release(result);
    return nullptr;
}

static PyObject *reduce_to_ours(Recorder record, Op op, const Arguments *arguments)
{
    Request request = {.dtype = DTYPE_COUNT};
    PyObject *result = nullptr;
    if (open_request(&request, arguments) == 0) {
        Node *node = record(op, &request);
        result = request.out ? deliver_reduction(node, request.out) : result_from_node(node);
    }
    operands_close(&request.source, 1);
    operands_close(&request.mask, 1);
    operands_close(&request.initial, 1);
    return result;
}

/* An `out` of NumPy's is filled by way of one of ours, on the device of the source. */
static PyObject *reduce(Recorder record, Op op, const Arguments *arguments)
{
    if (!arguments->out || !PyArray_Check(arguments->out))
        return reduce_to_ours(record, op, arguments);
    Arguments staged = *arguments;
    staged.a = array_from_object(arguments->a, DTYPE_COUNT, nullptr);
    PyObject *device = staged.a ? PyObject_GetAttrString(staged.a, "device") : nullptr;
    staged.out = device ? array_from_object(arguments->out, DTYPE_COUNT, device) : nullptr;
    PyObject *result = staged.out ? reduce_to_ours(record, op, &staged) : nullptr;
    if (result)
        Py_SETREF(result, PyObject_CallMethod(result, "to_numpy", "O", arguments->out));
    Py_XDECREF(staged.out);
    Py_XDECREF(device);
    Py_XDECREF(staged.a);
    return result;
}

enum {
    MOST_PARAMETERS = sizeof(Arguments) / sizeof(PyObject *)
};

typedef struct {
    const char *name;
    Recorder record;
    Op op;
    const char *parameters[MOST_PARAMETERS + 1];
} ReducingFunction;

static PyObject **argument_named(Arguments *arguments, const char *name)
{
    switch (name[0]) {
    case 'a':
        return name[1] ? &arguments->axis : &arguments->a;
    case 'd':
        return &arguments->dtype;
    case 'o':
        return &arguments->out;
    case 'k':
        return &arguments->keepdims;
    case 'i':
        return &arguments->initial;
    default:
        return &arguments->where;
    }
}

/* `self` is the source, or nullptr if that is the call's first argument. */
static int sort_arguments(Arguments *arguments, const ReducingFunction *function, PyObject *self,
                          Call call)
{
    const char *const *names = function->parameters + (self != nullptr);
    PyObject *values[MOST_PARAMETERS];
    if (parse_call(function->name, call, names, self == nullptr, values) < 0)
        return -1;
    *arguments = (Arguments){.a = self};
    for (int i = 0; names[i]; i++)
        *argument_named(arguments, names[i]) = values[i];
    return 0;
}

/* NumPy leaves the reduction to the array's own method, which may skip masked or missing values. */
static PyObject *call_numpys(const char *name, Call call)
{
    PyObject *function = import_attribute("numpy", name);
    PyObject *result =
        function ? PyObject_Vectorcall(function, call.args, call.count, call.keywords) : nullptr;
    Py_XDECREF(function);
    return result;
}

static PyObject *call_reduction(const ReducingFunction *function, PyObject *self, Call call)
{
    Arguments arguments;
    if (sort_arguments(&arguments, function, PyModule_CheckExact(self) ? nullptr : self, call) < 0)
        return nullptr;
    /* For an `out` or a `where` of ours, NumPy would hand the call back. */
    if (overrides_numpy(arguments.a) && !is_given(arguments.out) && !arguments.where)
        return call_numpys(function->name, call);
    if (function->record == reduce_search && arguments.axis && PyTuple_Check(arguments.axis))
        return PyErr_Format(PyExc_TypeError, "%s() takes one axis, not a tuple", function->name);
    return reduce(function->record, function->op, &arguments);
}

#define SUM_PARAMETERS "a", "axis", "dtype", "out", "keepdims", "initial", "where"
#define SUM_SIGNATURE "axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True"
#define MAX_PARAMETERS "a", "axis", "out", "keepdims", "initial", "where"
#define MAX_SIGNATURE "axis=None, out=None, keepdims=False, initial=None, where=True"
#define ANY_PARAMETERS "a", "axis", "out", "keepdims", "where"
#define ANY_SIGNATURE "axis=None, out=None, keepdims=False, where=True"
#define MEAN_PARAMETERS "a", "axis", "dtype", "out", "keepdims", "where"
#define MEAN_SIGNATURE "axis=None, dtype=None, out=None, keepdims=False, where=True"
#define SEARCH_PARAMETERS "a", "axis", "out", "keepdims"
#define SEARCH_SIGNATURE "axis=None, out=None, keepdims=False"

/* X(name, recorder, op, parameters, summary) */
#define REDUCTIONS(X)                                                                              \
    X(sum, reduce_fold, OP_add, SUM, "The sum over the given axes.")                               \
    X(prod, reduce_fold, OP_multiply, SUM, "The product over the given axes.")                     \
    X(max, reduce_fold, OP_maximum, MAX, "The largest element over the given axes.")               \
    X(min, reduce_fold, OP_minimum, MAX, "The smallest element over the given axes.")              \
    X(any, reduce_fold, OP_logical_or, ANY, "Whether any element over the given axes is true.")    \
    X(all, reduce_fold, OP_logical_and, ANY, "Whether all elements over the given axes are true.") \
    X(mean, reduce_mean, OP_add, MEAN, "The mean over the given axes.")                            \
    X(argmax, reduce_search, OP_maximum, SEARCH, "The position of the first largest element.")     \
    X(argmin, reduce_search, OP_minimum, SEARCH, "The position of the first smallest element.")

#define DEFINE_REDUCTION(name, recorder, op, parameters, summary)                                  \
    static PyObject *call_##name(PyObject *self, PyObject *const *args, Py_ssize_t count,          \
                                 PyObject *keywords)                                               \
    {                                                                                              \
        static const ReducingFunction function = {#name, recorder, op, {parameters##_PARAMETERS}}; \
        return call_reduction(&function, self, (Call){args, count, keywords});                     \
    }
REDUCTIONS(DEFINE_REDUCTION)

#define DEVIANCE_PARAMETERS "a", "axis", "keepdims"
DEFINE_REDUCTION(deviance, reduce_deviance, OP_add, DEVIANCE, "")

static PyObject *reduce_by_ufunc(PyObject *Py_UNUSED(module), PyObject *const *args,
                                 Py_ssize_t count, PyObject *keywords)
{
    static const ReducingFunction function = {"reduce", reduce_fold, OP_add, {SUM_PARAMETERS}};
    if (count == 0 || !Py_IS_TYPE(args[0], ufunc_type))
        return PyErr_Format(PyExc_TypeError, "reduce() takes a cudarray ufunc first");
    Op op = ((Ufunc *)args[0])->op;
    if (!op_is_foldable(op))
        Py_RETURN_NOTIMPLEMENTED;
    Arguments arguments;
    if (sort_arguments(&arguments, &function, nullptr, (Call){args + 1, count - 1, keywords}) < 0)
        return nullptr;
    PyObject *first_axis = PyLong_FromLong(0);
    arguments.axis = arguments.axis ? arguments.axis : first_axis;
    PyObject *result = reduce(reduce_fold, op, &arguments);
    Py_DECREF(first_axis);
    return result;
}

#define FUNCTION_ENTRY(name, recorder, op, parameters, summary)                                    \
    {#name, FASTCALL(call_##name), DOC(#name "($module, a, " parameters##_SIGNATURE ")", summary)},
#define METHOD_ENTRY(name, recorder, op, parameters, summary)                                      \
    {#name, FASTCALL(call_##name), DOC(#name "($self, /, " parameters##_SIGNATURE ")", summary)},

const Topic reduce_topic = {
    .functions =
        (PyMethodDef[]){
            {"reduce", FASTCALL(reduce_by_ufunc),
             DOC("reduce($module, function, a, /, axis=0, dtype=None, out=None, keepdims=False, "
                 "initial=None, where=True)",
                 "ufunc.reduce, or NotImplemented if the order of the operation matters.")},
            {"deviance", FASTCALL(call_deviance),
             DOC("deviance($module, a, /, axis=None, keepdims=False)",
                 "The sum of squared distances from the mean.")},
            REDUCTIONS(FUNCTION_ENTRY){nullptr},
        },
    .generic_methods = (PyMethodDef[]){REDUCTIONS(METHOD_ENTRY){nullptr}},
};
