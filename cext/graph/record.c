#include "graph/record.h"

#include "core/cast.h"
#include "graph/bounds.h"
#include "graph/evaluate.h"

static Node *record(NodeKind kind, Op op, DType dtype, Device device, const Layout *layout,
                    Node *const *operands, int count)
{
    if (bounds_before_operation(kind, op, dtype) < 0)
        return nullptr;
    Node *node = node_new(kind, dtype, device, layout, operands, count);
    if (node)
        node->op = op;
    return node;
}

/* The operand whose layout all those with axes share, or NONE. It is then the result's. */
static int model_operand(Node *const *operands, int count)
{
    int model = 0;
    for (int i = 1; i < count; i++) {
        const Layout *layout = &operands[i]->layout;
        if (operands[model]->layout.ndim == 0)
            model = i;
        else if (layout->ndim > 0 && !layout_equal(&operands[model]->layout, layout))
            return NONE;
    }
    return model;
}

Node *record_map(Op op, DType dtype, Device device, Node *const *operands)
{
    int arity = ops[op].arity;
    int model = model_operand(operands, arity);
    if (model != NONE)
        return record(NODE_MAP, op, dtype, device, &operands[model]->layout, operands, arity);
    const Layout *orders[MAX_ARITY];
    for (int i = 0; i < arity; i++)
        orders[i] = node_order(operands[i]);
    LOCAL_LAYOUT(layout);
    if (layout_broadcast_shapes(&layout, orders, arity) < 0)
        return nullptr;
    layout_make_dense_like(&layout, orders, arity);
    return record(NODE_MAP, op, dtype, device, &layout, operands, arity);
}

Node *record_cast(Node *source, DType dtype)
{
    if (source->dtype == dtype)
        return node_retain(source);
    if (source->kind == NODE_CONSTANT)
        return node_constant(dtype, cast_item(dtype, source->dtype, &source->constant));
    return record_map(OP_cast, dtype, source->device, &source);
}

Node *map_and_release(Op op, DType dtype, Device device, Node *const *operands)
{
    bool complete = true;
    for (int i = 0; i < ops[op].arity; i++)
        complete &= operands[i] != nullptr;
    Node *result = complete ? record_map(op, dtype, device, operands) : nullptr;
    for (int i = 0; i < ops[op].arity; i++)
        node_release(operands[i]);
    return result;
}

Node *cast_and_release(Node *source, DType dtype)
{
    if (!source || source->dtype == dtype)
        return source;
    Node *cast = record_cast(source, dtype);
    node_release(source);
    return cast;
}

Node *record_copy_uncut(Node *source, Device device, const Layout *layout)
{
    Node *node = node_new(NODE_MAP, source->dtype, device, layout, &source, 1);
    if (node)
        node->op = OP_cast;
    return node;
}

Node *record_copy(Node *source, Device device, const Layout *layout)
{
    if (bounds_before_operation(NODE_MAP, OP_cast, source->dtype) < 0)
        return nullptr;
    return record_copy_uncut(source, device, layout);
}

Node *copy_in_c_order_and_release(Node *source)
{
    if (!source)
        return nullptr;
    LOCAL_LAYOUT(layout);
    layout_copy(&layout, &source->layout);
    layout_make_contiguous(&layout, 'C');
    Node *copy = record_copy(source, source->device, &layout);
    node_release(source);
    return copy;
}

Node *record_filled(DType dtype, Item item, Device device, const Layout *layout)
{
    Node *constant = node_constant(dtype, item);
    Node *filled = constant ? record_copy(constant, device, layout) : nullptr;
    node_release(constant);
    return filled;
}

static Node *new_view(Node *source, DType dtype, Device device, const Layout *view)
{
    Node *node = node_new(NODE_VIEW, dtype, device, view, &source, 1);
    if (!node)
        return nullptr;
    if (node->kind == NODE_VIEW)
        layout_copy(&node->view, view);
    layout_make_dense_like(&node->layout, &view, 1);
    return node;
}

/* The real or imaginary parts of a pending complex value, without storing it. */
RARE static Node *record_component(Node *source, const Layout *view)
{
    LOCAL_LAYOUT(pairs);
    layout_copy(&pairs, view);
    pairs.offset /= 2;
    for (int axis = 0; axis < view->ndim; axis++)
        pairs.strides[axis] /= 2;
    Node *numbers = record_view(source, source->dtype, &pairs);
    if (!numbers)
        return nullptr;
    Op op = view->offset % 2 ? OP_imag : OP_real;
    Node *node = record_map(op, component_dtype(source->dtype), source->device, &numbers);
    node_release(numbers);
    return node;
}

static bool is_one_component(const Node *source, DType dtype, const Layout *view)
{
    bool is_one = is_complex(source->dtype) && dtype == component_dtype(source->dtype);
    for (int axis = 0; axis < view->ndim; axis++)
        is_one &= view->shape[axis] == 1 || view->strides[axis] % 2 == 0;
    return is_one;
}

Node *record_view(Node *source, DType dtype, const Layout *view)
{
    if (dtype == source->dtype && layout_equal(view, &source->layout))
        return node_retain(source);
    if (dtype == source->dtype || !node_is_pending(source))
        return new_view(source, dtype, source->device, view);
    if (is_one_component(source, dtype, view))
        return record_component(source, view);
    return evaluate(source) < 0 ? nullptr : new_view(source, dtype, source->device, view);
}

Node *record_broadcast(Node *source, Device device, const Layout *target)
{
    if (layout_same_shape(&source->layout, target))
        return node_retain(source);
    LOCAL_LAYOUT(view);
    if (layout_broadcast_to(&view, &source->layout, target))
        return new_view(source, source->dtype, device, &view);
    PyErr_Format(PyExc_ValueError, "could not broadcast input array from shape %s into shape %s",
                 shape_text(&source->layout).text, shape_text(target).text);
    return nullptr;
}

Node *record_positions(Device device, int64_t count)
{
    Layout layout = {1, 0, &count, (int64_t[]){1}};
    return record(NODE_POSITION, OP_cast, INT64, device, &layout, nullptr, 0);
}

int64_t reduced_length(const Layout *layout, uint64_t axes)
{
    int64_t length = 1;
    for (int axis = 0; axis < layout->ndim; axis++)
        length *= axes & bit(axis) ? layout->shape[axis] : 1;
    return length;
}

void reduced_layout(Layout *result, const Layout *source, uint64_t axes, bool keepdims)
{
    result->ndim = 0;
    for (int axis = 0; axis < source->ndim; axis++) {
        if (!(axes & bit(axis)))
            layout_append(result, source->shape[axis], source->strides[axis]);
        else if (keepdims)
            layout_append(result, 1, 0);
    }
    const Layout *order = result;
    layout_make_dense_like(result, &order, 1);
}

Node *record_reduce(Reduction reduction, Op op, Node *source, uint64_t axes, bool keepdims)
{
    LOCAL_LAYOUT(layout);
    reduced_layout(&layout, node_order(source), axes, keepdims);
    DType dtype = reduction == REDUCE_DEVIANCE ? FLOAT64 : INT64;
    if (reduction == REDUCE_FOLD)
        dtype = source->dtype;
    Node *node = record(NODE_REDUCE, op, dtype, source->device, &layout, &source, 1);
    if (node && node->kind == NODE_REDUCE) {
        node->reduction = reduction;
        node->axes = axes;
    }
    return node;
}

Node *record_fold(Op op, Node *source, uint64_t axes, bool keepdims)
{
    int64_t length = reduced_length(&source->layout, axes);
    if (length > 1)
        return record_reduce(REDUCE_FOLD, op, source, axes, keepdims);
    LOCAL_LAYOUT(layout);
    reduced_layout(&layout, &source->layout, axes, keepdims);
    if (length == 1)
        return record_view(source, source->dtype, &layout);
    return record_filled(source->dtype, op_identity(op, source->dtype), source->device, &layout);
}

static Node *record_shifted(NodeKind kind, Node *const *operands, int count, const int64_t *shifts)
{
    const Node *base = operands[0];
    Node *node = record(kind, OP_cast, base->dtype, base->device, &base->layout, operands, count);
    if (node && node->kind == kind)
        /* NOLINTNEXTLINE(clang-analyzer-unix.cstring.UninitializedRead): no axes, no bytes */
        memcpy(node->shifts, shifts, base->layout.ndim * sizeof *shifts);
    return node;
}

Node *record_roll(Node *source, const int64_t *shifts)
{
    /* Each shifted axis takes one of a program's carries, so one node shifts only so many. */
    int64_t now[MAX_DIMS];
    int64_t later[MAX_DIMS];
    int count = 0;
    for (int axis = 0; axis < source->layout.ndim; axis++) {
        count += shifts[axis] != 0;
        now[axis] = count <= MAX_CARRIES ? shifts[axis] : 0;
        later[axis] = shifts[axis] - now[axis];
    }
    Node *node = record_shifted(NODE_ROLL, &source, 1, now);
    if (!node || count <= MAX_CARRIES)
        return node;
    Node *whole = record_roll(node, later);
    node_release(node);
    return whole;
}

Node *record_update(Node *base, Node *box, const int64_t *starts)
{
    if (box->size == 0)
        return node_retain(base);
    return record_shifted(NODE_UPDATE, (Node *[]){base, box}, 2, starts);
}

Node *record_gather(Node *source, DType dtype, int64_t origin, Node *offsets)
{
    Node *node = record(NODE_GATHER, OP_cast, dtype, source->device, &offsets->layout,
                        (Node *[]){offsets, source}, 2);
    if (node && node->kind == NODE_GATHER)
        node->origin = origin;
    return node;
}

Node *record_deferred(const Deferred *deferred, DType dtype, const Layout *layout,
                      Node *const *operands, int count)
{
    Node *node =
        record(NODE_DEFERRED, OP_cast, dtype, operands[0]->device, layout, operands, count);
    if (node && node->kind == NODE_DEFERRED)
        node->deferred = deferred;
    return node;
}
