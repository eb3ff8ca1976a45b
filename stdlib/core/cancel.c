#include "core/cancel.h"

volatile sig_atomic_t cs_cancel_requested;
