#include "python/runtime.h"

#include <pthread.h>

#include "core/gate.h"
#include "core/interrupt.h"
#include "core/pool.h"
#include "driver/nvrtc.h"
#include "gpu/disk_cache.h"
#include "graph/evaluate.h"
#include "graph/run.h"
#include "memory/coherence.h"
#include "memory/device.h"
#include "python/hooks.h"
#include "python/operand.h"
#include "python/topic.h"

enum {
    TOLERATED_UPLOADS = 3
};

static int default_choice = NONE;
static PyObject *PerformanceWarning;

const char *device_name(Device device)
{
    return device == DEVICE_CPU ? "cpu" : "cuda";
}

static int parse_named_device(PyObject *name, Device *device)
{
    bool is_text = PyUnicode_Check(name);
    *device =
        is_text && PyUnicode_CompareWithASCIIString(name, "cpu") == 0 ? DEVICE_CPU : DEVICE_CUDA;
    if (!is_text || PyUnicode_CompareWithASCIIString(name, device_name(*device)) != 0) {
        PyErr_Format(PyExc_ValueError, "device must be 'cpu' or 'cuda', not %R", name);
        return -1;
    }
    if (*device == DEVICE_CPU || nvrtc.major != 0)
        return 0;
    PyObject *result = hook_call(HOOK_start_cuda, nullptr, 0);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

int parse_device(PyObject *object, Device *device)
{
    if (is_given(object))
        return parse_named_device(object, device);
    if (default_choice == NONE) {
        PyObject *name = hook_call(HOOK_choose_device, nullptr, 0);
        int status = name ? parse_named_device(name, device) : -1;
        Py_XDECREF(name);
        if (status < 0)
            return -1;
        default_choice = *device;
    }
    *device = (Device)default_choice;
    return 0;
}

int warn_of_forced_uploads(void)
{
    static bool has_warned;
    if (uploads_forced_by_exports <= TOLERATED_UPLOADS || has_warned)
        return 0;
    has_warned = true;
    return PyErr_WarnEx(
        PerformanceWarning,
        "an array is uploaded again at every use, because a NumPy array or "
        "memoryview shares its memory: drop that view, or use to_numpy() for a copy",
        1);
}

static PyObject *default_device(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    Device device = DEVICE_CPU;
    return parse_device(nullptr, &device) < 0 ? nullptr : PyUnicode_FromString(device_name(device));
}

static PyObject *configure(PyObject *Py_UNUSED(module), PyObject *args, PyObject *keywords)
{
    static char *names[] = {"device", "host_below", "threads", nullptr};
    PyObject *name = nullptr;
    long long elements = host_below;
    int threads = pool_size;
    Device device = DEVICE_CPU;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|$OLi:configure", names, &name, &elements,
                                     &threads) ||
        (is_given(name) && parse_named_device(name, &device) < 0))
        return nullptr;
    gate_pass();
    if (name)
        default_choice = name == Py_None ? NONE : (int)device;
    host_below = clamp64(elements, 0, INT32_MAX);
    pool_size = (int)clamp64(threads, 1, MAX_WORKERS);
    Py_RETURN_NONE;
}

static PyObject *get_host_below(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    return PyLong_FromLongLong(host_below);
}

static PyObject *start_driver(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    gate_pass();
    int found = driver_start();
    if (found <= 0)
        return found < 0 ? nullptr : Py_NewRef(Py_None);
    char name[256];
    size_t unused = 0;
    size_t total = 0;
    const char *action = "query the GPU";
    if (driver_enter() < 0 ||
        driver_check(driver.cuDeviceGetName(name, sizeof name, driver.device), action) < 0 ||
        driver_check(driver.cuMemGetInfo(&unused, &total), action) < 0)
        return nullptr;
    return Py_BuildValue("sin", name, driver.architecture, (Py_ssize_t)total);
}

static PyObject *start_compiler(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *path = nullptr;
    PyObject *directory = nullptr;
    PyObject *encoded = nullptr;
    if (!PyArg_ParseTuple(args, "O&O:start_compiler", PyUnicode_FSConverter, &path, &directory))
        return nullptr;
    int status =
        directory == Py_None || PyUnicode_FSConverter(directory, (void *)&encoded) ? 0 : -1;
    gate_pass();
    if (status == 0) {
        free(disk_cache_directory);
        disk_cache_directory = encoded ? strdup(PyBytes_AS_STRING(encoded)) : nullptr;
        status = nvrtc_load(PyBytes_AS_STRING(path));
    }
    Py_DECREF(path);
    Py_XDECREF(encoded);
    return status < 0 ? nullptr : Py_BuildValue("ii", nvrtc.major, nvrtc.minor);
}

static PyObject *synchronize(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    if (evaluate_all() < 0)
        return nullptr;
    if (!driver.context || driver.forked)
        Py_RETURN_NONE;
    device_review_reserve();
    return driver_catch_up() < 0 || driver_wait() < 0 ? nullptr : Py_NewRef(Py_None);
}

static PyObject *explain_array(PyObject *Py_UNUSED(module), PyObject *object)
{
    if (!is_array(object) && !is_scalar(object))
        return PyErr_Format(PyExc_TypeError, "explain() takes a cudarray array or scalar, not %s",
                            Py_TYPE(object)->tp_name);
    gate_pass();
    Node *value =
        is_array(object) ? ((Array *)object)->view.storage->value : ((Scalar *)object)->value;
    Text text = {};
    PyObject *result = nullptr;
    if (!value || !node_is_pending(value))
        result = PyUnicode_FromString("already computed");
    else if (explain(&text, value) == 0 && text_check(&text) == 0)
        result = PyUnicode_FromStringAndSize(text.data, (Py_ssize_t)text.length - 1);
    text_free(&text);
    return result;
}

static PyObject *get_stats(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
#define FIGURE(name) #name, (long long)stats.name
    return Py_BuildValue("{sLsLsLsLsLsL}", FIGURE(kernels), FIGURE(compiles),
                         FIGURE(bytes_to_device), FIGURE(bytes_to_host), FIGURE(device_bytes),
                         FIGURE(host_bytes));
}

static PyObject *set_memory_limit(PyObject *Py_UNUSED(module), PyObject *object)
{
    Py_ssize_t limit = object == Py_None ? PY_SSIZE_T_MAX : PyNumber_AsSsize_t(object, nullptr);
    if (limit < 0)
        return PyErr_Occurred() ? nullptr
                                : PyErr_Format(PyExc_ValueError,
                                               "the memory limit cannot be negative: %R", object);
    gate_pass();
    return block_set_device_limit(limit) < 0 ? nullptr : Py_NewRef(Py_None);
}

static void reset_after_fork(void)
{
    gate_reset_after_fork();
    pool_reset_after_fork();
    driver_disable_after_fork();
}

static PyObject *prop_gate_open(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    gate_prop_open();
    Py_RETURN_NONE;
}

static PyObject *remove_gate_prop(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    gate_remove_prop();
    Py_RETURN_NONE;
}

static int start(PyObject *module)
{
    pthread_atfork(nullptr, nullptr, reset_after_fork);
    if (interrupt_start() < 0)
        return -1;
    CudaError = PyErr_NewExceptionWithDoc(
        "cudarray.CudaError", "The GPU, its driver or one of NVIDIA's libraries failed.",
        PyExc_RuntimeError, nullptr);
    if (PyModule_AddObjectRef(module, "CudaError", CudaError) < 0)
        return -1;
    UnsupportedError =
        PyErr_NewExceptionWithDoc("cudarray._core.UnsupportedError",
                                  "Only NumPy's arrays can hold this.", PyExc_TypeError, nullptr);
    if (PyModule_AddObjectRef(module, "UnsupportedError", UnsupportedError) < 0)
        return -1;
    PerformanceWarning = PyErr_NewExceptionWithDoc(
        "cudarray.PerformanceWarning",
        "The program gives the right results, but much more slowly than it could.",
        PyExc_RuntimeWarning, nullptr);
    return PyModule_AddObjectRef(module, "PerformanceWarning", PerformanceWarning);
}

const Topic runtime_topic = {
    .functions =
        (PyMethodDef[]){
            {"default_device", default_device, METH_NOARGS,
             DOC("default_device($module, /)",
                 "The device that new arrays go to: 'cpu' or 'cuda'.")},
            {"configure", (PyCFunction)(void (*)(void))configure, METH_VARARGS | METH_KEYWORDS,
             DOC("configure($module, /, *, device=..., host_below=..., threads=...)",
                 "Changes the settings that are given.")},
            {"host_below", get_host_below, METH_NOARGS,
             DOC("host_below($module, /)", "The size under which work may run on the host.")},
            {"start_driver", start_driver, METH_NOARGS,
             DOC("start_driver($module, /)",
                 "The GPU's name, architecture and memory, or None if there is none.")},
            {"start_compiler", start_compiler, METH_VARARGS,
             DOC("start_compiler($module, nvrtc_path, cache_directory, /)",
                 "Loads NVRTC and returns its version.")},
            {"prop_gate_open", prop_gate_open, METH_NOARGS,
             DOC("prop_gate_open($module, /)", "Waits until no thread is halfway through a call. "
                                               "From then on, calls keep the GIL.")},
            {"remove_gate_prop", remove_gate_prop, METH_NOARGS,
             DOC("remove_gate_prop($module, /)", "Undoes prop_gate_open.")},
            {"synchronize", synchronize, METH_NOARGS,
             DOC("synchronize($module, /)",
                 "Computes every array that is still reachable, and waits for the GPU.")},
            {"explain", explain_array, METH_O,
             DOC("explain($module, a, /)",
                 "Describes the kernels that computing `a` would run, and the bytes each moves.")},
            {"stats", get_stats, METH_NOARGS,
             DOC("stats($module, /)", "The extension's counters.")},
            {"set_memory_limit", set_memory_limit, METH_O,
             DOC("set_memory_limit($module, limit, /)",
                 "Caps the bytes of arrays on the GPU; None lifts the cap. Arrays beyond it move "
                 "to the host.")},
            {nullptr},
        },
    .start = start,
};
