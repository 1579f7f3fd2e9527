/* NumPy's protocols, which bring `np.f(a)` here. A plain call of a function whose native version is
 * known goes straight to that. cudarray/_dispatch.py routes all others, and fills `natives`. */
#include "python/array.h"
#include "python/hooks.h"
#include "python/topic.h"

static PyObject *natives;
static PyObject *not_given; /* numpy._NoValue */
static PyObject *function_router;
static PyObject *ufunc_router;

/* nullptr with no exception if no native version is known. */
static PyObject *call_native(PyObject *function, PyObject *const *args, Py_ssize_t count,
                             PyObject *kwargs)
{
    PyObject *native = Py_XNewRef(PyDict_GetItemWithError(natives, function));
    PyObject *result = native ? PyObject_VectorcallDict(native, args, count, kwargs) : nullptr;
    Py_XDECREF(native);
    return result;
}

/* Clears the exception if it says that only NumPy can make the call. */
static bool forgive_unsupported(void)
{
    bool is_unsupported = PyErr_ExceptionMatches(UnsupportedError);
    if (is_unsupported)
        PyErr_Clear();
    return is_unsupported;
}

/* Calls the package's method that `router` names, unless an exception is set. */
static PyObject *route(PyObject *self, PyObject *router, Call call)
{
    PyObject *method = PyErr_Occurred() ? nullptr : PyObject_GetAttr(self, router);
    PyObject *result =
        method ? PyObject_Vectorcall(method, call.args, call.count, call.keywords) : nullptr;
    Py_XDECREF(method);
    return result;
}

/* A NumPy array may be an `out`, which has to be filled by way of one of ours. */
static bool are_plain_keywords(PyObject *kwargs)
{
    bool are_plain = PyDict_CheckExact(kwargs);
    PyObject *value = nullptr;
    for (Py_ssize_t next = 0; are_plain && PyDict_Next(kwargs, &next, nullptr, &value);)
        are_plain = value != not_given && !PyArray_Check(value);
    return are_plain;
}

static bool are_our_types(PyObject *types)
{
    bool are_ours = PyTuple_CheckExact(types);
    for (Py_ssize_t i = 0; are_ours && i < PyTuple_GET_SIZE(types); i++) {
        const PyTypeObject *type = (PyTypeObject *)PyTuple_GET_ITEM(types, i);
        are_ours = type == array_type || type == scalar_type;
    }
    return are_ours;
}

static PyObject *array_function(PyObject *self, PyObject *const *args, Py_ssize_t count,
                                PyObject *keywords)
{
    bool is_plain = count == 4 && !keywords && are_our_types(args[1]) &&
                    PyTuple_CheckExact(args[2]) && are_plain_keywords(args[3]);
    PyObject *result = nullptr;
    if (is_plain)
        result = call_native(args[0], PySequence_Fast_ITEMS(args[2]), PyTuple_GET_SIZE(args[2]),
                             args[3]);
    if (result)
        return result;
    /* The router would try the native version again, and with it any callbacks. */
    if (forgive_unsupported())
        return hook_call(HOOK_fall_back, (PyObject *[]){args[0], args[2], args[3]}, 3);
    return route(self, function_router, (Call){args, count, keywords});
}

static PyObject *array_ufunc(PyObject *self, PyObject *const *args, Py_ssize_t count,
                             PyObject *keywords)
{
    bool is_plain = count > 2 && (!keywords || PyTuple_GET_SIZE(keywords) == 0) &&
                    PyUnicode_Check(args[1]) &&
                    PyUnicode_CompareWithASCIIString(args[1], "__call__") == 0;
    for (Py_ssize_t i = 2; is_plain && i < count; i++)
        is_plain = is_familiar(args[i]);
    PyObject *result = is_plain ? call_native(args[0], args + 2, count - 2, nullptr) : nullptr;
    if (result)
        return result;
    forgive_unsupported();
    return route(self, ufunc_router, (Call){args, count, keywords});
}

static int start(PyObject *module)
{
    not_given = import_attribute("numpy", "_NoValue");
    function_router = not_given ? PyUnicode_InternFromString("_route_function") : nullptr;
    ufunc_router = function_router ? PyUnicode_InternFromString("_route_ufunc") : nullptr;
    natives = ufunc_router ? PyDict_New() : nullptr;
    return PyModule_AddObjectRef(module, "natives", natives);
}

const Topic dispatch_topic = {
    .generic_methods =
        (PyMethodDef[]){
            {"__array_function__", FASTCALL(array_function),
             DOC("__array_function__($self, /, function, types, args, kwargs)",
                 "Runs a function of NumPy's natively, or else by the fallback.")},
            {"__array_ufunc__", FASTCALL(array_ufunc),
             DOC("__array_ufunc__($self, /, function, how, *inputs, **kwargs)",
                 "Runs a ufunc natively, or else by the fallback.")},
            {nullptr},
        },
    .start = start,
};
