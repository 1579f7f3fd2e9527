/* What compiled kernels and the runtime share. Read as C and as C++, with no includes. */
#pragma once

typedef struct {
    unsigned x, y, z;
} StandinIndex;

/* An image exports `standin_entries`, an array of these that ends with a null `function`. */
typedef struct {
    const char *expression; /* the kernel's name in C++ */
    void *function;
    void (*call)(void *function, void **arguments);
    int parameter_count;
    const unsigned *sizes;
    const unsigned *alignments;
} StandinEntry;

typedef enum {
    STANDIN_SHUFFLE, /* the value of lane `source` */
    STANDIN_BALLOT,  /* the lanes whose value is not 0 */
    STANDIN_MATCH,   /* the lanes whose value is this one's */
    STANDIN_ACTIVE   /* the lanes that reach the same value together, whatever the mask */
} StandinExchange;

extern StandinIndex standin_thread_index;
extern StandinIndex standin_block_index;
extern StandinIndex standin_block_size;
extern StandinIndex standin_grid_size;
extern int standin_lane;
extern char standin_dynamic_shared[];

/* Waits for the block's threads, and returns how many of them voted. */
int standin_barrier(int vote);

/* Waits for the lanes of `mask` that have not exited. */
unsigned long long standin_exchange(StandinExchange kind, unsigned mask, unsigned long long value,
                                    int source);

/* Lets the block's other threads run. */
void standin_yield(void);

/* Ends the calling thread. */
void standin_exit(void);

/* Ends the launch with a CUresult. */
[[noreturn]] void standin_abort(int error, const char *reason);

float standin_from_half(unsigned short bits);
unsigned short standin_to_half(double value);
