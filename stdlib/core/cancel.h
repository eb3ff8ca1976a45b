/* Cooperative cancellation. A loop that can run for long polls it, and returns CS_ECANCELLED. */
#pragma once

#include <signal.h>

#include "core/status.h"

/* Set by the host's signal handler, and cleared by the host once it has reported the interruption. */
extern volatile sig_atomic_t cs_cancel_requested;

static inline cs_status cs_poll_cancel() { return cs_cancel_requested ? CS_ECANCELLED : CS_OK; }
