/* The calls beneath cudarray.linalg. */
#include "driver/cublas.h"
#include "driver/cusolver.h"
#include "gpu/eliminate.h"
#include "gpu/solver.h"
#include "graph/access.h"
#include "python/libraries.h"
#include "python/topic.h"

enum {
    FIRST_OUTPUT = PART_GIVEN + 1
};

static int describe(Problem *problem, const Array *matrices, const Array *given)
{
    const Layout *layout = &matrices->view.layout;
    if (layout->ndim < 2 || (given && given->view.dtype != matrices->view.dtype)) {
        PyErr_SetString(PyExc_ValueError, "factorize() takes matrices of one dtype");
        return -1;
    }
    problem->dtype = matrices->view.dtype;
    problem->rows = layout->shape[layout->ndim - 1];
    problem->columns = layout->shape[layout->ndim - 2];
    problem->count = layout_size(layout) / problem->rows / problem->columns;
    problem->given_length = given ? layout_size(&given->view.layout) / problem->count : 0;
    return 0;
}

/* Fills in the outputs among `arrays`, and returns the list that owns them. */
static PyObject *create_outputs(const Routine *routine, const Problem *problem, Array **arrays)
{
    PyObject *outputs = PyList_New(0);
    for (Part part = (Part)FIRST_OUTPUT; outputs && part < PART_COUNT; part++) {
        if (!solver_uses(routine, part))
            continue;
        Share share = solver_share(problem, part);
        Layout layout = {2, 0, (int64_t[]){problem->count, share.length}, (int64_t[]){0, 0}};
        arrays[part] = library_result(share.dtype, DEVICE_CUDA, &layout);
        if (!arrays[part] || PyList_Append(outputs, (PyObject *)arrays[part]) < 0)
            Py_CLEAR(outputs);
        Py_XDECREF(arrays[part]);
    }
    return outputs;
}

static int run(const Routine *routine, Problem *problem, Array **arrays)
{
    Access accesses[PART_COUNT];
    int count = 0;
    for (int part = 0; part < PART_COUNT; part++) {
        if (arrays[part])
            accesses[count++] =
                (Access){.view = &arrays[part]->view,
                         .mode = part < FIRST_OUTPUT ? ACCESS_UPDATE : ACCESS_OVERWRITE};
    }
    if (accesses_begin(accesses, count, SIDE_DEVICE) < 0)
        return -1;
    const Access *next = accesses;
    for (int part = 0; part < PART_COUNT; part++)
        problem->data[part] = arrays[part] ? (next++)->data : nullptr;
    int status = solver_run(routine, problem);
    stats.kernels += status == 0;
    return accesses_end(accesses, count, SIDE_DEVICE, status);
}

static PyObject *factorize(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *name = nullptr;
    const char *vectors = nullptr;
    Array *arrays[PART_COUNT] = {nullptr};
    if (!PyArg_ParseTuple(args, "ssO&|O&:factorize", &name, &vectors, packed_array_converter,
                          &arrays[PART_MATRIX], packed_array_converter, &arrays[PART_GIVEN]))
        return nullptr;
    Problem problem = {.vectors = vectors[0]};
    if (describe(&problem, arrays[PART_MATRIX], arrays[PART_GIVEN]) < 0)
        return nullptr;
    const Routine *routine = solver_find(name, &problem);
    if (!routine || library_require(&cublas_library) < 0 || library_require(&cusolver_library) < 0)
        return nullptr;
    PyObject *outputs = create_outputs(routine, &problem, arrays);
    if (outputs && run(routine, &problem, arrays) < 0)
        Py_CLEAR(outputs);
    return outputs;
}

/* The extent of the axis that is `place` from the end, or 0 if there is none. */
static int64_t extent_from_end(const Array *array, int place)
{
    const Layout *layout = &array->view.layout;
    return place <= layout->ndim ? layout->shape[layout->ndim - place] : 0;
}

/* Sets all but the addresses. False if the arrays do not fit together. */
static bool describe_systems(Systems *systems, const Array *matrices, const Array *sides)
{
    DType dtype = matrices->view.dtype;
    int64_t order = extent_from_end(matrices, 1);
    if (!is_inexact(dtype) || sides->view.dtype != dtype || order < 1 ||
        order > LARGEST_ELIMINATED || extent_from_end(matrices, 2) != order ||
        extent_from_end(sides, 2) != order)
        return false;
    systems->columns = extent_from_end(sides, 1);
    int64_t matrix_count = layout_size(&matrices->view.layout) / (order * order);
    int64_t sides_count = layout_size(&sides->view.layout) / (order * systems->columns);
    systems->count = max64(matrix_count, sides_count);
    systems->matrix_step = matrix_count > 1 ? order * order : 0;
    systems->sides_step = sides_count > 1 ? order * systems->columns : 0;
    return matrix_count == sides_count || min64(matrix_count, sides_count) == 1;
}

/* Returns whether a matrix is singular, or -1. `sides` may be nullptr. */
static int run_elimination(Systems *systems, Array *matrices, Array *sides, Array *solutions)
{
    Access accesses[] = {{.view = &solutions->view, .mode = ACCESS_OVERWRITE},
                         {.view = &matrices->view, .mode = ACCESS_READ},
                         {.view = sides ? &sides->view : nullptr, .mode = ACCESS_READ}};
    int count = sides ? 3 : 2;
    if (accesses_begin(accesses, count, SIDE_DEVICE) < 0)
        return -1;
    systems->solutions = accesses[0].data;
    systems->matrices = accesses[1].data;
    systems->sides = accesses[2].data;
    int status = gpu_eliminate(systems, matrices->view.dtype, (int)extent_from_end(matrices, 1));
    return accesses_end(accesses, count, SIDE_DEVICE, status) < 0 ? -1 : status;
}

static PyObject *eliminate(PyObject *Py_UNUSED(module), PyObject *args)
{
    Array *matrices = nullptr;
    Array *sides = nullptr;
    if (!PyArg_ParseTuple(args, "O&|O&:eliminate", packed_array_converter, &matrices,
                          packed_array_converter, &sides))
        return nullptr;
    Systems systems = {};
    if (!describe_systems(&systems, matrices, sides ? sides : matrices))
        return PyErr_Format(PyExc_ValueError, "eliminate() takes small systems of one dtype");
    Layout layout = {3, 0,
                     (int64_t[]){systems.count, extent_from_end(matrices, 1), systems.columns},
                     (int64_t[]){0, 0, 0}};
    Array *solutions = library_result(matrices->view.dtype, DEVICE_CUDA, &layout);
    int status = solutions ? run_elimination(&systems, matrices, sides, solutions) : -1;
    if (status == 0)
        return (PyObject *)solutions;
    Py_XDECREF(solutions);
    return status < 0 ? nullptr : Py_NewRef(Py_None);
}

const Topic linalg_topic = {
    .functions =
        (PyMethodDef[]){
            {"factorize", factorize, METH_VARARGS,
             DOC("factorize($module, routine, vectors, a, b=..., /)",
                 "Runs one of LAPACK's routines in place on a stack of matrices.")},
            {"eliminate", eliminate, METH_VARARGS,
             DOC("eliminate($module, a, b=..., /)",
                 "Solves or inverts a stack of small matrices. None if one is singular.")},
            {nullptr},
        },
};
