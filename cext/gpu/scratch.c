#include "gpu/scratch.h"

#include "driver/driver.h"

int64_t *mailbox_open(void)
{
    static void *mailbox;
    if (driver_catch_up() < 0 || driver_enter() < 0)
        return nullptr;
    if (!mailbox && driver_check(driver.cuMemHostAlloc(&mailbox, MAILBOX_WORDS * sizeof(int64_t),
                                                       CU_MEMHOSTALLOC_DEVICEMAP),
                                 "allocate pinned memory") < 0)
        mailbox = nullptr;
    return mailbox;
}

Block *scratch_new(int64_t bytes)
{
    Block *block = block_new(DEVICE_CUDA, bytes);
    if (!block)
        return nullptr;
    /* The second reference is that of a use in flight. */
    int status = block_allocate(block_retain(block), SIDE_DEVICE, single_run(0, bytes));
    block_release(block);
    if (status == 0)
        return block;
    block_release(block);
    return nullptr;
}

Block *scratch_zeroed(int64_t bytes)
{
    Block *block = scratch_new(bytes);
    if (!block || driver_clear(block->data[SIDE_DEVICE], bytes) == 0)
        return block;
    block_release(block);
    return nullptr;
}

const char *moved_type(int item_bytes)
{
    DType dtype = item_bytes == itemsize(COMPLEX128) ? COMPLEX128 : dtype_find('u', item_bytes);
    return dtypes[dtype].device_name;
}
