/* Cuts a kernel whose arrays do not fit on the GPU together, though its operations would singly. */
#pragma once

#include "graph/lower.h"

/* A pending node to evaluate on its own first, so that the group needs less at once; or nullptr. */
Node *relief_for(const Group *group, LowerOptions options);
