/* cudarray.Kernel. cudarray/_kernel.py constructs it; a call never leaves C. */
#include "python/kernel_arguments.h"

#include <structmember.h>

#include "core/gate.h"
#include "gpu/compile.h"
#include "graph/access.h"
#include "python/runtime.h"
#include "python/topic.h"

enum {
    DEFAULT_THREADS = 256
};

typedef struct {
    PyObject_HEAD
    vectorcallfunc call;
    PyObject *source;
    PyObject *name;
    PyObject *options;  /* a tuple of str */
    PyObject *labels;   /* a str for each parameter */
    int uses_grid_rows; /* it reads blockIdx.y or blockIdx.z */
    int64_t argument_bytes;
    UserKernel compiled;
} Kernel;

/* One call's arguments, in one allocation, which `accesses` heads. */
typedef struct {
    Access *accesses; /* for the arrays, in order */
    int access_count;
    void **values; /* by parameter */
} Arguments;

static PyTypeObject *kernel_type;

static Slot slot_of(const Kernel *self, int position)
{
    return (Slot){&self->compiled.parameters[position], PyTuple_GET_ITEM(self->labels, position)};
}

static int64_t padded_bytes(const Parameter *parameter)
{
    return round_up(parameter_bytes(parameter), sizeof(int64_t));
}

static bool passes_array(Slot slot, PyObject *argument)
{
    return slot.parameter->form != FORM_VALUE && is_array(argument);
}

static int convert_arguments(Arguments *arguments, const Kernel *self, PyObject *const *args)
{
    int count = self->compiled.parameter_count;
    arguments->accesses =
        allocate_zeroed(count * (sizeof(Access) + sizeof(void *)) + self->argument_bytes);
    if (!arguments->accesses)
        return -1;
    arguments->values = (void **)(arguments->accesses + count);
    char *bytes = (char *)(arguments->values + count);
    for (int i = 0; i < count; i++) {
        Slot slot = slot_of(self, i);
        if (slot_fill(slot, args[i], bytes) < 0)
            return -1;
        arguments->values[i] = bytes;
        bytes += padded_bytes(slot.parameter);
        if (passes_array(slot, args[i]))
            arguments->accesses[arguments->access_count++] = (Access){
                .view = &((Array *)args[i])->view,
                .mode = slot.parameter->writes ? ACCESS_UPDATE : ACCESS_READ,
            };
    }
    return 0;
}

/* Returns how many of x, y and z were given. */
static int parse_extents(PyObject *object, const char *what, int64_t least, int64_t *extents)
{
    int64_t values[MAX_DIMS];
    int count = parse_integers(object, values);
    if (count < 0)
        return -1;
    bool is_valid = count >= 1 && count <= 3;
    for (int axis = 0; is_valid && axis < count; axis++) {
        is_valid = values[axis] >= least;
        extents[axis] = values[axis];
    }
    if (is_valid)
        return count;
    PyErr_Format(PyExc_ValueError, "%s takes one to three extents of at least %lld, not %R", what,
                 (long long)least, object);
    return -1;
}

/* A thread for each element of the largest array. A block of several axes tiles its last axes. */
static int choose_grid(Geometry *geometry, int block_ndim, const Kernel *self,
                       const Arguments *arguments)
{
    const Layout *largest = &(Layout){};
    for (int i = 0; i < arguments->access_count; i++) {
        const Layout *layout = &arguments->accesses[i].view->layout;
        if (i == 0 || layout_size(layout) > layout_size(largest))
            largest = layout;
    }
    if (block_ndim == 1 && self->uses_grid_rows) {
        PyErr_Format(PyExc_TypeError,
                     "%U() uses a grid of several axes: give grid=, or a block= of as many axes",
                     self->name);
        return -1;
    }
    int64_t threads[] = {1, 1, 1};
    for (int from_end = 0; from_end < largest->ndim; from_end++)
        threads[Py_MIN(from_end, block_ndim - 1)] *= largest->shape[largest->ndim - 1 - from_end];
    for (int axis = 0; axis < block_ndim; axis++) {
        int64_t block = geometry->block[axis];
        geometry->grid[axis] = threads[axis] / block + (threads[axis] % block != 0);
    }
    return 0;
}

static int parse_geometry(Geometry *geometry, const Kernel *self, Call keywords,
                          const Arguments *arguments)
{
    *geometry = (Geometry){
        .grid = {1, 1, 1},
        .block = {min64(DEFAULT_THREADS, self->compiled.most_threads), 1, 1},
    };
    PyObject *values[3];
    if (parse_call("Kernel", keywords, (const char *[]){"grid", "block", "shared_memory", nullptr},
                   0, values) < 0)
        return -1;
    int block_ndim =
        is_given(values[1]) ? parse_extents(values[1], "block", 1, geometry->block) : 1;
    if (block_ndim < 0 ||
        (is_given(values[0]) ? parse_extents(values[0], "grid", 0, geometry->grid)
                             : choose_grid(geometry, block_ndim, self, arguments)) < 0)
        return -1;
    geometry->shared_bytes = is_given(values[2]) ? PyNumber_AsSsize_t(values[2], nullptr) : 0;
    if (geometry->shared_bytes >= 0)
        return 0;
    if (!PyErr_Occurred())
        PyErr_Format(PyExc_ValueError, "shared_memory cannot be negative: %R", values[2]);
    return -1;
}

static int place_arrays(const Kernel *self, PyObject *const *args, const Arguments *arguments)
{
    const Access *access = arguments->accesses;
    for (int i = 0; i < self->compiled.parameter_count; i++) {
        Slot slot = slot_of(self, i);
        if (passes_array(slot, args[i]) &&
            slot_place(slot, (access++)->data, arguments->values[i]) < 0)
            return -1;
    }
    return 0;
}

static int launch(Kernel *self, PyObject *const *args, const Arguments *arguments,
                  const Geometry *geometry)
{
    gate_pass();
    if (user_kernel_configure(&self->compiled, geometry) < 0)
        return -1;
    if (geometry->grid[0] * geometry->grid[1] * geometry->grid[2] == 0)
        return 0;
    if (accesses_begin(arguments->accesses, arguments->access_count, SIDE_DEVICE) < 0)
        return -1;
    int status = place_arrays(self, args, arguments);
    if (status == 0)
        status = user_kernel_launch(&self->compiled, geometry, arguments->values);
    /* What the other threads wrote counts, even if one failed an index check. */
    if (accesses_end(arguments->accesses, arguments->access_count, SIDE_DEVICE, status) < 0 ||
        user_kernel_check_indices(&self->compiled, self->name) < 0)
        return -1;
    return warn_of_forced_uploads();
}

static PyObject *call_kernel(PyObject *object, PyObject *const *args, size_t flagged_count,
                             PyObject *keywords)
{
    Kernel *self = (Kernel *)object;
    Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
    int wanted = self->compiled.parameter_count;
    if (count < wanted)
        return PyErr_Format(PyExc_TypeError, "%U is missing: %d arguments are needed, not %zd",
                            slot_of(self, (int)count).label, wanted, count);
    if (count > wanted && wanted > 0)
        return PyErr_Format(PyExc_TypeError, "%U is the last: %d arguments are needed, not %zd",
                            slot_of(self, wanted - 1).label, wanted, count);
    if (count > wanted)
        return PyErr_Format(PyExc_TypeError, "%U() takes no arguments", self->name);
    Arguments arguments = {};
    Geometry geometry;
    bool has_run =
        convert_arguments(&arguments, self, args) == 0 &&
        parse_geometry(&geometry, self, (Call){args + count, 0, keywords}, &arguments) == 0 &&
        launch(self, args, &arguments, &geometry) == 0;
    PyMem_Free(arguments.accesses);
    return has_run ? Py_NewRef(Py_None) : nullptr;
}

static void kernel_dealloc(Kernel *self)
{
    user_kernel_free(&self->compiled);
    Py_XDECREF(self->source);
    Py_XDECREF(self->name);
    Py_XDECREF(self->options);
    Py_XDECREF(self->labels);
    PyObject_Free(self);
    Py_DECREF(kernel_type);
}

/* `options` has room for MAX_OPTIONS, and is zeroed. */
static int read_options(const char **options, PyObject *tuple)
{
    if (PyTuple_GET_SIZE(tuple) >= MAX_OPTIONS) {
        PyErr_Format(PyExc_ValueError, "NVRTC can be given at most %d options", MAX_OPTIONS - 1);
        return -1;
    }
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple); i++) {
        if (!PyArg_Parse(PyTuple_GET_ITEM(tuple, i), "s", &options[i]))
            return -1;
    }
    return 0;
}

static int describe_parameters(Kernel *self, PyObject *make_labels)
{
    int count = self->compiled.parameter_count;
    self->labels = PyObject_CallFunction(make_labels, "i", count);
    if (!self->labels)
        return -1;
    assert(PyTuple_Check(self->labels) && PyTuple_GET_SIZE(self->labels) == count);
    for (int i = 0; i < count; i++) {
        if (slot_check(slot_of(self, i)) < 0)
            return -1;
        self->argument_bytes += padded_bytes(&self->compiled.parameters[i]);
    }
    return 0;
}

static PyObject *compile_kernel(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *options[MAX_OPTIONS] = {};
    Recipe recipe = {.options = options};
    PyObject *own_options = nullptr;
    PyObject *all_options = nullptr;
    PyObject *make_labels = nullptr;
    int skips_cache = 0;
    int uses_grid_rows = 0;
    if (!PyArg_ParseTuple(args, "ssO!O!ppO:Kernel", &recipe.source, &recipe.name, &PyTuple_Type,
                          &own_options, &PyTuple_Type, &all_options, &skips_cache, &uses_grid_rows,
                          &make_labels) ||
        read_options(options, all_options) < 0)
        return nullptr;
    recipe.skips_cache = skips_cache;
    Kernel *self = (Kernel *)PyType_GenericAlloc(kernel_type, 0);
    if (!self)
        return nullptr;
    self->call = call_kernel;
    self->source = Py_NewRef(PyTuple_GET_ITEM(args, 0));
    self->name = Py_NewRef(PyTuple_GET_ITEM(args, 1));
    self->options = Py_NewRef(own_options);
    self->uses_grid_rows = uses_grid_rows;
    gate_pass();
    if (user_kernel_compile(&self->compiled, recipe) < 0 ||
        describe_parameters(self, make_labels) < 0)
        Py_CLEAR(self);
    return (PyObject *)self;
}

static int start(PyObject *module)
{
    static PyMemberDef members[] = {
        {"__vectorcalloffset__", T_PYSSIZET, offsetof(Kernel, call), READONLY, nullptr},
        {"source", T_OBJECT, offsetof(Kernel, source), READONLY, nullptr},
        {"name", T_OBJECT, offsetof(Kernel, name), READONLY, nullptr},
        {"options", T_OBJECT, offsetof(Kernel, options), READONLY, nullptr},
        {nullptr},
    };
    PyType_Slot slots[] = {
        {Py_tp_doc,
         DOC("Kernel(source, name=None, *, options=())",
             "A __global__ function of CUDA C++ `source`, compiled with NVRTC's `options`.\n\n"
             "`name` picks one of several, or an instance of a template. Launch it with\n"
             "kernel(*arguments, grid=None, block=None, shared_memory=0).")},
        {Py_tp_call, PyVectorcall_Call},
        {Py_tp_dealloc, kernel_dealloc},
        {Py_tp_members, members},
        {0, nullptr},
    };
    PyType_Spec spec = {
        "cudarray.Kernel", sizeof(Kernel), 0,
        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    kernel_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return kernel_type ? PyModule_AddType(module, kernel_type) : -1;
}

const Topic kernel_topic = {
    .functions =
        (PyMethodDef[]){
            {"compile_kernel", compile_kernel, METH_VARARGS,
             DOC("compile_kernel($module, source, name, options, all_options, skips_cache, "
                 "uses_grid_rows, make_labels, /)",
                 "A new Kernel. The GPU has started.")},
            {nullptr},
        },
    .start = start,
};
