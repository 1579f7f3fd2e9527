#include "python/ufunc.h"

#include <structmember.h>

#include "cpu/loops.h"
#include "python/elementwise.h"
#include "python/hooks.h"
#include "python/topic.h"

PyTypeObject *ufunc_type;

static PyObject *call_hook(PyObject *self, Call call)
{
    PyObject *args = PyTuple_New(call.count);
    PyObject *keywords = PyDict_New();
    int status = args && keywords ? 0 : -1;
    for (Py_ssize_t i = 0; status == 0 && i < call.count; i++)
        PyTuple_SET_ITEM(args, i, Py_NewRef(call.args[i]));
    for (Py_ssize_t i = 0; status == 0 && call.keywords && i < PyTuple_GET_SIZE(call.keywords); i++)
        status =
            PyDict_SetItem(keywords, PyTuple_GET_ITEM(call.keywords, i), call.args[call.count + i]);
    PyObject *result =
        status == 0 ? hook_call(HOOK_call_ufunc, (PyObject *[]){self, args, keywords}, 3) : nullptr;
    Py_XDECREF(args);
    Py_XDECREF(keywords);
    return result;
}

/* False, with no exception, if the call has anything that only the hook can deal with. */
static bool parse_options(UfuncOptions *options, const char *name, Call after_operands)
{
    PyObject *values[4];
    if (parse_call(name, after_operands,
                   (const char *[]){"out", "where", "dtype", "casting", nullptr}, 0, values) < 0) {
        PyErr_Clear();
        return false;
    }
    PyObject *out = values[0];
    if (out && PyTuple_CheckExact(out) && PyTuple_GET_SIZE(out) == 1)
        out = PyTuple_GET_ITEM(out, 0);
    *options =
        (UfuncOptions){is_given(out) ? (Array *)out : nullptr, values[1], values[2], values[3]};
    return !is_given(out) || is_array(out);
}

static PyObject *call_ufunc(PyObject *self, PyObject *const *args, size_t flagged_count,
                            PyObject *keywords)
{
    Op op = ((Ufunc *)self)->op;
    int arity = ops[op].arity;
    Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
    if (count != arity && count != arity + 1)
        return PyErr_Format(PyExc_TypeError,
                            "%s() takes from %d to %d positional arguments but %zd were given",
                            ops[op].name, arity, arity + 1, count);
    UfuncOptions options = {};
    bool is_native =
        (count == arity && !keywords) ||
        parse_options(&options, ops[op].name, (Call){args + arity, count - arity, keywords});
    for (int i = 0; i < arity; i++)
        is_native = is_native && !overrides_numpy(args[i]);
    return is_native ? apply_ufunc(op, args, options)
                     : call_hook(self, (Call){args, count, keywords});
}

static PyObject *get_name(Ufunc *self, void *Py_UNUSED(closure))
{
    return PyUnicode_FromString(ops[self->op].name);
}

static PyObject *get_nin(Ufunc *self, void *Py_UNUSED(closure))
{
    return PyLong_FromLong(ops[self->op].arity);
}

static PyObject *get_numpy(Ufunc *self, void *Py_UNUSED(closure))
{
    return Py_NewRef(numpy_ufuncs[self->op]);
}

static PyObject *represent(Ufunc *self)
{
    return PyUnicode_FromFormat("<cudarray.ufunc '%s'>", ops[self->op].name);
}

static int create_type(void)
{
    static PyGetSetDef attributes[] = {
        {"__name__", (getter)get_name, nullptr, nullptr, nullptr},
        {"nin", (getter)get_nin, nullptr, "The number of operands.", nullptr},
        {"__dict__", PyObject_GenericGetDict, nullptr, nullptr, nullptr},
        {"_numpy", (getter)get_numpy, nullptr, nullptr, nullptr},
        {nullptr},
    };
    static PyMemberDef members[] = {
        {"__vectorcalloffset__", T_PYSSIZET, offsetof(Ufunc, call), READONLY, nullptr},
        {"__dictoffset__", T_PYSSIZET, offsetof(Ufunc, attributes), READONLY, nullptr},
        {nullptr},
    };
    PyType_Slot slots[] = {
        {Py_tp_doc, "An elementwise function, like NumPy's of the same name."},
        {Py_tp_repr, represent},
        {Py_tp_call, PyVectorcall_Call},
        {Py_tp_getset, attributes},
        {Py_tp_members, members},
        {0, nullptr},
    };
    PyType_Spec spec = {
        "cudarray.ufunc", sizeof(Ufunc), 0,
        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    ufunc_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return ufunc_type ? 0 : -1;
}

static int add_ufunc(PyObject *table, PyObject *numpy, Op op)
{
    numpy_ufuncs[op] = PyObject_GetAttrString(numpy, ops[op].name);
    Ufunc *ufunc = numpy_ufuncs[op] ? PyObject_New(Ufunc, ufunc_type) : nullptr;
    if (!ufunc)
        return -1;
    ufunc->call = call_ufunc;
    ufunc->op = op;
    ufunc->attributes = nullptr;
    int status = PyDict_SetItemString(table, ops[op].name, (PyObject *)ufunc);
    Py_DECREF(ufunc);
    return status;
}

static int start(PyObject *module)
{
    if (create_type() < 0 || PyModule_AddType(module, ufunc_type) < 0)
        return -1;
    PyObject *numpy = PyImport_ImportModule("numpy");
    PyObject *table = numpy ? PyDict_New() : nullptr;
    int status = PyModule_AddObjectRef(module, "ufuncs", table);
    for (int op = 0; status == 0 && op < UFUNC_COUNT; op++)
        status = add_ufunc(table, numpy, (Op)op);
    Py_XDECREF(table);
    Py_XDECREF(numpy);
    return status;
}

const Topic ufunc_topic = {.start = start};
