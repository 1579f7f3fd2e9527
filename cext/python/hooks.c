#include "python/hooks.h"

#include "python/topic.h"

#define HOOK_NAME(name) #name,
static const char *const names[HOOK_COUNT] = {HOOKS(HOOK_NAME)};
static PyObject *functions[HOOK_COUNT];

PyObject *hook_call(Hook hook, PyObject *const *arguments, size_t count)
{
    if (!functions[hook])
        return PyErr_Format(PyExc_RuntimeError, "cudarray's %s hook is not set", names[hook]);
    return PyObject_Vectorcall(functions[hook], arguments, count, nullptr);
}

static PyObject *set_hook(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *name = nullptr;
    PyObject *function = nullptr;
    if (!PyArg_ParseTuple(args, "sO:set_hook", &name, &function))
        return nullptr;
    for (int hook = 0; hook < HOOK_COUNT; hook++) {
        if (strcmp(name, names[hook]) == 0) {
            Py_XSETREF(functions[hook], Py_NewRef(function));
            Py_RETURN_NONE;
        }
    }
    return PyErr_Format(PyExc_ValueError, "there is no hook named '%s'", name);
}

const Topic hooks_topic = {
    .functions =
        (PyMethodDef[]){
            {"set_hook", set_hook, METH_VARARGS,
             DOC("set_hook($module, name, function, /)",
                 "Hands a function down to the extension.")},
            {nullptr},
        },
};
