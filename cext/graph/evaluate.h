/* Turns pending nodes into blocks. These queue work and do not wait for the GPU, but they may
 * release the GIL. If one fails, every node keeps its value. */
#pragma once

#include "graph/walk.h"

int evaluate(Node *node);

/* Everything that the user can still reach. */
int evaluate_all(void);

/* Likewise, but a value that is too large, or needs the GPU after a fork, just stays pending. */
int evaluate_all_that_can_be(void);

/* The reachable values that depend on `block`, other than `exempt`, which may be nullptr. */
int evaluate_readers(const Node *block, const Node *exempt);

/* The reachable values that keep orphans alive, and `also` unless nullptr; if they can be. */
int evaluate_readers_of_orphans(Node *also);
