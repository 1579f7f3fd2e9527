#include "graph/run.h"

#include "core/interrupt.h"
#include "cpu/cpu.h"
#include "memory/coherence.h"
#include "memory/device.h"
#include "memory/mirror.h"

enum {
    HOST_WORK_FACTOR = 12,   /* elements times cost, for each element that `host_below` allows */
    HOST_TRAFFIC_FACTOR = 6, /* likewise, elements times buffers */
    ELEMENTS_FOR_A_RUN = 8,
    INTERRUPTED_FROM = 1 << 15 /* elements, beside which looking for Ctrl-C costs nothing */
};

int64_t host_below = 4096;

static Footprint access_footprint(const Program *program, const Instruction *access)
{
    const Index *index = &program->indexes[access->index];
    int size = itemsize((DType)access->dtype);
    if (is_gather(access))
        return (Footprint){single_run(0, index->limit * size), false};
    LOCAL_LAYOUT(layout);
    if (index_layout(program, index, &layout))
        return footprint_of(&layout, size);
    Range range = index_range(program, index);
    int64_t last = buffer_node(program, access)->block->size / size - 1;
    int64_t start = clamp64(range.start, 0, last);
    int64_t end = clamp64(range.end - 1, 0, last) + 1;
    return (Footprint){single_run(start * size, (end - start) * size), false};
}

static bool needs_no_transfer_on_host(const Program *program, const Instruction *access,
                                      uint64_t assumed_pass)
{
    const Node *node = buffer_node(program, access);
    if (node->kind != NODE_BLOCK)
        return node->assumed.pass != assumed_pass || !assumed_pass ||
               node->assumed.value == SIDE_HOST;
    if (node->block->stale[SIDE_HOST].count == 0)
        return true;
    Footprint footprint = access_footprint(program, access);
    if (access->action == DO_STORE && footprint.exact)
        return !(node->block->exports > 0 && node->block->truth == SIDE_DEVICE);
    return block_is_fresh(node->block, SIDE_HOST, footprint.runs);
}

/* Each run of a store costs the host a cache miss and a range to remember. */
static bool scatters_over_device_memory(const Program *program, const Instruction *store)
{
    const Node *node = buffer_node(program, store);
    return node->kind == NODE_BLOCK && node->block->data[SIDE_DEVICE] &&
           access_footprint(program, store).runs.count * ELEMENTS_FOR_A_RUN > host_below;
}

static bool has_inputs_on_device(const Program *program)
{
    for (int slot = 0; slot < program->buffer_count; slot++) {
        const Node *node = program->buffers[slot].owner;
        if (node->kind == NODE_BLOCK && !block_is_on_device(node->block))
            return false;
    }
    return true;
}

static bool suits_host(const Program *program, uint64_t assumed_pass)
{
    int64_t elements = program_extent(program, 0, program->axis_count);
    if (elements >= host_below || elements * program_cost(program) / HOST_WORK_FACTOR > host_below)
        return false;
    /* Many arrays outgrow the host's caches, and share the cost of one launch. */
    if (elements * program->buffer_count / HOST_TRAFFIC_FACTOR > host_below &&
        has_inputs_on_device(program))
        return false;
    for (int i = 0; i < program->instruction_count; i++) {
        const Instruction *instruction = &program->instructions[i];
        if (instruction->action == DO_MAP &&
            !op_is_exact((Op)instruction->op, operand_dtype(program, instruction, 0)))
            return false;
        if (is_access(instruction) &&
            !needs_no_transfer_on_host(program, instruction, assumed_pass))
            return false;
        if (instruction->action == DO_STORE && elements * ELEMENTS_FOR_A_RUN > host_below &&
            scatters_over_device_memory(program, instruction))
            return false;
    }
    return true;
}

Side choose_side(const Program *program, Device device, uint64_t assumed_pass)
{
    return device == DEVICE_CPU || suits_host(program, assumed_pass) ? SIDE_HOST : SIDE_DEVICE;
}

int fits_on_device(const Program *program)
{
    int64_t bytes = 0;
    for (int slot = 0; slot < program->buffer_count; slot++)
        bytes += node_bytes(program->buffers[slot].owner);
    int64_t room = device_room(bytes);
    return room < 0 ? -1 : bytes <= room;
}

static bool same_elements(const Instruction *a, const Instruction *b)
{
    return a->index == b->index && itemsize((DType)a->dtype) == itemsize((DType)b->dtype);
}

/* Two blocks that were borrowed separately may be the same memory. */
static bool blocks_overlap(const Block *a, const Block *b)
{
    for (Side side = SIDE_HOST; side <= SIDE_DEVICE; side++) {
        uintptr_t first = (uintptr_t)a->data[side];
        uintptr_t second = (uintptr_t)b->data[side];
        if (first && second && first < second + b->size && second < first + a->size)
            return true;
    }
    return false;
}

static bool load_conflicts(const Program *program, const Instruction *load,
                           const Instruction *store)
{
    if (load->slot != store->slot) {
        const Node *source = buffer_node(program, load);
        return source->kind == NODE_BLOCK &&
               blocks_overlap(source->block, buffer_node(program, store)->block);
    }
    if (same_elements(load, store))
        return false;
    LOCAL_LAYOUT(loaded);
    LOCAL_LAYOUT(stored);
    index_layout(program, &program->indexes[store->index], &stored);
    return itemsize((DType)load->dtype) != itemsize((DType)store->dtype) ||
           !index_layout(program, &program->indexes[load->index], &loaded) ||
           !layout_disjoint(&stored, &loaded);
}

bool has_hazard(const Program *program)
{
    const Instruction *store = &program->instructions[program->instruction_count - 1];
    for (const Instruction *load = program->instructions; load < store; load++) {
        if (load->action == DO_LOAD && load_conflicts(program, load, store))
            return true;
    }
    return false;
}

/* Counts in each node's mark the references that will go when `node` lets go of its operands. */
static void count_lost_references(const Node *node, uint64_t pass)
{
    for (Node *const *operand = node->operands; *operand; operand++) {
        Mark *lost = &(*operand)->counted;
        *lost = (Mark){pass, lost->pass == pass ? lost->value + 1 : 1};
        if (lost->value == (*operand)->references)
            count_lost_references(*operand, pass);
    }
}

/* The block of an input that dies with this program and is read only where `store` writes. */
static Block *find_donor(const Program *program, const Instruction *store, uint64_t pass)
{
    const Node *output = buffer_node(program, store);
    if (output->size != program_extent(program, 0, program->axis_count))
        return nullptr;
    for (int slot = 0; slot < program->buffer_count; slot++) {
        Node *input = program->buffers[slot].owner;
        bool donates = node_is_orphan(input) && input->counted.pass == pass &&
                       input->counted.value == input->references &&
                       input->block->size == node_bytes(output) && input->block->exports == 0;
        for (const Instruction *load = program->instructions; donates && load < store; load++)
            donates = load->action != DO_LOAD || load->slot != slot || same_elements(load, store);
        if (donates) {
            input->counted.pass = 0;
            return input->block;
        }
    }
    return nullptr;
}

/* Fills `blocks` with a reference for each buffer, which keeps it from spilling. */
static int gather_blocks(const Program *program, Block **blocks)
{
    bool has_orphans = false;
    for (int slot = 0; slot < program->buffer_count; slot++) {
        const Node *node = program->buffers[slot].owner;
        blocks[slot] = node->kind == NODE_BLOCK ? block_retain(node->block) : nullptr;
        has_orphans |= node_is_orphan(node);
    }
    const Instruction *stores = program->instructions + first_store(program);
    const Instruction *end = program->instructions + program->instruction_count;
    uint64_t pass = new_pass();
    for (const Instruction *store = stores; has_orphans && store < end; store++)
        count_lost_references(buffer_node(program, store), pass);
    for (const Instruction *store = stores; store < end; store++) {
        const Node *output = buffer_node(program, store);
        if (blocks[store->slot])
            continue;
        Block *donor = has_orphans ? find_donor(program, store, pass) : nullptr;
        blocks[store->slot] =
            donor ? block_retain(donor) : block_new(output->device, node_bytes(output));
        if (!blocks[store->slot])
            return -1;
    }
    return 0;
}

static Footprint store_footprint(const Program *program, const Instruction *store)
{
    const Node *output = buffer_node(program, store);
    return node_is_pending(output) ? exact_footprint(0, node_bytes(output))
                                   : access_footprint(program, store);
}

static int prepare_memory(Program *program, Block **blocks, Side side)
{
    const Block *wholly_valid = nullptr; /* a stencil loads one block many times in a row */
    for (int i = 0; i < program->instruction_count; i++) {
        const Instruction *access = &program->instructions[i];
        if (!is_access(access))
            continue;
        Block *block = blocks[access->slot];
        int status = 0;
        if (access->action == DO_STORE) {
            status = block_begin_write(block, side, store_footprint(program, access));
        } else if (block->stale[side].count > 0) {
            status = block_read(block, side, access_footprint(program, access).runs);
        } else if (block != wholly_valid) {
            status = block_allocate(block, side, single_run(0, 0));
            wholly_valid = block;
        }
        if (status < 0)
            return -1;
        program->buffers[access->slot].data = block->data[side];
    }
    return 0;
}

/* An unrolled program writes an output with several stores in a row. */
static bool continues_output(const Instruction *store)
{
    return store[-1].action == DO_STORE && store[-1].slot == store->slot;
}

static int commit_stores(const Program *program, Block **blocks, Side side)
{
    int status = 0;
    for (int i = first_store(program); i < program->instruction_count; i++) {
        const Instruction *store = &program->instructions[i];
        if (continues_output(store))
            continue;
        Node *output = buffer_node(program, store);
        status |= block_end_write(blocks[store->slot], side, store_footprint(program, store));
        if (node_is_pending(output))
            node_become_block(output, block_retain(blocks[store->slot]));
    }
    return status;
}

static bool writes_only_new_blocks(const Program *program, Block *const *blocks)
{
    for (int i = first_store(program); i < program->instruction_count; i++) {
        if (blocks[program->instructions[i].slot]->references > 1)
            return false;
    }
    return true;
}

/* Whether all that the program does is to make one new array of zero bytes. */
static bool makes_zeros(const Program *program)
{
    static const Item zero = {};
    const Instruction *value = program->instructions;
    return program->instruction_count == 2 && value->action == DO_CONSTANT &&
           node_is_pending(buffer_node(program, value + 1)) &&
           memcmp(&program->constants[value->slot], &zero, itemsize((DType)value->dtype)) == 0;
}

static int run_on_host(Program *program, Block *const *blocks)
{
    if (makes_zeros(program) && mirror_clear_lazily(blocks[program->instructions[1].slot]))
        return 0;
    return cpu_run(program, writes_only_new_blocks(program, blocks));
}

int run_program(Program *program, const Kernel *kernel)
{
    Side side = kernel ? SIDE_DEVICE : SIDE_HOST;
    if (!kernel && program_extent(program, 0, program->axis_count) >= INTERRUPTED_FROM &&
        interrupt_check() < 0)
        return -1;
    Block *blocks[MAX_BUFFERS];
    int block_count = program->buffer_count;
    int status = gather_blocks(program, blocks);
    if (status == 0)
        status = prepare_memory(program, blocks, side);
    if (status < 0 && kernel && PyErr_ExceptionMatches(PyExc_MemoryError))
        status = RUN_HAD_NO_ROOM;
    if (status == 0)
        status = kernel ? gpu_launch(kernel, program) : run_on_host(program, blocks);
    if (status == 0) {
        stats.kernels++;
        status = commit_stores(program, blocks, side);
    }
    for (int slot = 0; slot < block_count; slot++) {
        if (blocks[slot])
            block_release(blocks[slot]);
    }
    return status;
}

int run_deferred(Node *node)
{
    Block *block = node->deferred->run(node);
    if (block)
        node_become_block(node, block);
    return block ? 0 : -1;
}
