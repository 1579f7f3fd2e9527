#include "core/interrupt.h"

#include <signal.h>

static PyObject *get_handler;
static PyObject *default_handler;

int interrupt_start(void)
{
    PyObject *module = PyImport_ImportModule("_signal"); /* signal.getsignal is Python code */
    get_handler = module ? PyObject_GetAttrString(module, "getsignal") : nullptr;
    default_handler = get_handler ? PyObject_GetAttrString(module, "default_int_handler") : nullptr;
    Py_XDECREF(module);
    return default_handler ? 0 : -1;
}

int interrupt_check(void)
{
    PyObject *handler = PyObject_CallFunction(get_handler, "i", SIGINT);
    if (!handler)
        return -1;
    bool is_interrupted = handler == default_handler && PyOS_InterruptOccurred();
    Py_DECREF(handler);
    if (is_interrupted)
        PyErr_SetNone(PyExc_KeyboardInterrupt);
    return is_interrupted ? -1 : 0;
}
